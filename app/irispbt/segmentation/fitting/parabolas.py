"""Eyelid parabolas through weighted points, by voting and then least squares."""

from functools import lru_cache

import numpy as np

from irispbt.arrays import Floats
from irispbt.compiled import kernel
from irispbt.geometry import Circle, Eyelids, Parabola
from irispbt.segmentation.fitting.least_squares import refine, vote

# A lid is fitted as depth = bend·x² + slope·x + offset, in iris radii from the iris's centre, with
# depth running from that lid toward the other. The limits leave room for flat lids and a rolled camera.
_LEAST_BEND = 0.02
_PRIORS = np.array(
    [
        [(0.2, 0.05), (0.0, 0.02), (0.0, 1e-9)],
        [(_LEAST_BEND, 1e6), (0.0, 0.02), (0.0, 1e-9)],
        [(0.18, 0.6), (0.0, 0.15), (0.0, 1e-9)],
    ]
)
"""For refining; for refining at the least bend; and for voting, where a steep curve through both the lid's margin
and its lash line would otherwise win."""
_TOLERANCE = 0.08
_LEAST_SUPPORT = 2.5  # sure points
_OVERLAP = 0.6  # a drooping or rolled upper lid reaches this far below the centre
_SMALLEST_GAP = 0.15


def fit_lids(
    iris: Circle,
    x: Floats,
    y: Floats,
    weights: Floats,
    sure: float = 0.5,
    lowest: tuple[float, float] = (1.0, 1.0),
    highest: float = 0.3,
) -> Eyelids:
    """Both lids, from points in iris radii about the iris's centre.

    `lowest` is how far down the upper lid may come, left of the centre and right of it. `highest` is how near
    the centre the lower one may come.
    """
    curves = np.zeros((2, 3))
    _fit_both(x, y, weights, sure, lowest, _PRIORS, _limits(highest), curves)
    upper, lower = curves.tolist()
    return Eyelids(_in_image(iris, 1, *upper), _in_image(iris, -1, *lower))


@lru_cache(maxsize=4)
def _limits(highest: float) -> Floats:
    """On the upper lid's three coefficients, and on the lower's."""
    return np.array([[(-0.25, 1.0), (-0.9, 0.9), (-1.3, 0.35)], [(-0.1, 1.0), (-0.9, 0.9), (-1.3, -highest)]])


@kernel
def _fit_both(
    x: Floats,
    y: Floats,
    weights: Floats,
    sure: float,
    lowest: tuple[float, float],
    priors: Floats,
    limits: Floats,
    curves: Floats,
) -> None:
    """The lower lid first, and then the upper from the points well above it. A lid that is not found has no bend."""
    system, voters, lower = np.zeros((len(x), 4)), np.zeros(len(x)), curves[1]
    for lid in range(1, -1, -1):
        for point in range(len(x)):
            system[point, 0], system[point, 1], system[point, 2] = x[point] ** 2, x[point], 1.0
            system[point, 3] = -y[point] if lid else y[point]
            lower_y = -((lower[0] * x[point] + lower[1]) * x[point] + lower[2]) if lower[0] else np.inf
            side_limit = lowest[0] if x[point] < 0 else lowest[1]
            is_voter = y[point] > 0 if lid else y[point] < min(_OVERLAP, lower_y - _SMALLEST_GAP, side_limit)
            voters[point] = weights[point] * is_voter
        curve, support = curves[lid], 0.0
        if vote(system, voters, sure, priors[2], limits[lid], _TOLERANCE, curve):
            support = refine(system, voters, priors[0], _TOLERANCE, curve)
            if curve[0] < _LEAST_BEND:
                support = refine(system, voters, priors[1], _TOLERANCE, curve)
        curve[0] *= support >= _LEAST_SUPPORT


def _in_image(iris: Circle, sign: int, bend: float, slope: float, offset: float) -> Parabola | None:
    if not bend > 0:
        return None
    vertex_x, vertex_y = -slope / (2 * bend), sign * (offset - slope**2 / (4 * bend))
    return Parabola(sign * bend / iris.radius, iris.x + iris.radius * vertex_x, iris.y + iris.radius * vertex_y)
