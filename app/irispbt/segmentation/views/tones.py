"""One tone curve per view, so that the trees see much the same contrast from any camera."""

import numpy as np

from irispbt.arrays import Grey, Planes
from irispbt.compiled import kernel
from irispbt.model.description import Tones
from irispbt.pbt.planes import TOP


def tone_curve(grey: Grey, box: tuple[int, int, int, int], tones: Tones) -> Planes:
    """A table from grey level to plane value, fitted to every other pixel of a box: top, bottom, left and right."""
    return _fit(
        grey, box, (tones.equalised, tones.stretched, tones.raw), (tones.darkest, tones.brightest), tones.least_range
    )


@kernel
def _fit(
    grey: Grey,
    box: tuple[int, int, int, int],
    blend: tuple[float, float, float],
    clip: tuple[float, float],
    least_range: float,
) -> Planes:
    top, bottom, left, right = box
    counts, total = np.zeros(256, np.int32), 0
    for row in range(top, bottom):
        for column in range(left + row % 2, right, 2):
            counts[grey[np.uint64(row), np.uint64(column)]] += 1
            total += 1
    darkest = brightest = 0
    belows, below = np.empty(256, np.int32), 0
    for level in range(256):
        darkest = level if below <= clip[0] * total else darkest
        brightest = level if below <= clip[1] * total else brightest
        belows[level], below = below, below + counts[level]
    spread, tones = max(float(brightest - darkest), least_range), np.empty(256, np.int8)
    for level in range(256):  # in 32 bits, which convert to floats by the vector
        rank = (belows[level] + counts[level] / 2) / total
        stretched = min(max(np.int32(level - darkest) / spread, 0.0), 1.0)
        blended = blend[0] * rank + blend[1] * stretched + blend[2] * np.int32(level) / 255
        tones[level] = np.int32(TOP * blended + 0.5)
    return tones
