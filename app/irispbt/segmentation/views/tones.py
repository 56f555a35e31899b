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
    counts, total = np.zeros(256, np.int64), 0
    for row in range(top, bottom):
        for column in range(left + row % 2, right, 2):
            counts[grey[np.uint64(row), np.uint64(column)]] += 1
            total += 1
    darkest = brightest = below = 0
    for level in range(256):
        darkest = level if below <= clip[0] * total else darkest
        brightest = level if below <= clip[1] * total else brightest
        below += counts[level]
    spread, below = max(float(brightest - darkest), least_range), 0
    tones = np.zeros(256, np.int8)
    for level in range(256):
        rank = (below + counts[level] / 2) / total
        stretched = min(max((level - darkest) / spread, 0.0), 1.0)
        tones[level] = int(TOP * (blend[0] * rank + blend[1] * stretched + blend[2] * level / 255) + 0.5)
        below += counts[level]
    return tones
