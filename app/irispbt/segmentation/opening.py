"""Where the eye is open."""

import numpy as np
from numpy.typing import NDArray

from irispbt.geometry import Eyelids, Parabola


def opening(eyelids: Eyelids, x: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The y of the upper and of the lower lid at each x. A lid that was not found is infinitely far away."""
    return _heights(eyelids.upper, x, -np.inf), _heights(eyelids.lower, x, np.inf)


def _heights(lid: Parabola | None, x: NDArray[np.float32], absent: float) -> NDArray[np.float32]:
    if lid is None:
        return np.full_like(x, absent)
    # A nearly straight lid has a distant vertex, so this needs double precision.
    return (lid.a * (x.astype(np.float64) - lid.b) ** 2 + lid.c).astype(np.float32)
