"""One tone curve per view, so that the trees see much the same contrast from any camera."""

import numpy as np

from irispbt.arrays import Grey, Planes
from irispbt.compiled import kernel
from irispbt.pbt.planes import TOP

# Equalising undoes gamma, stretching keeps strong edges stronger than faint ones,
# and a little of the raw grey keeps a glint brighter than the sclera.
_EQUALISED, _STRETCHED, _RAW = 0.4, 0.47, 0.13
_DARKEST, _BRIGHTEST = 0.02, 0.96
_LEAST_RANGE = 12  # grey levels; a flatter view is noise, not to be stretched further


@kernel
def tone_curve(grey: Grey, top: int, bottom: int, left: int, right: int) -> Planes:
    """A table from grey level to plane value, fitted to every other pixel of a box."""
    counts, total = np.zeros(256, np.int64), 0
    for row in range(top, bottom):
        for column in range(left + row % 2, right, 2):
            counts[grey[np.uint64(row), np.uint64(column)]] += 1
            total += 1
    darkest = brightest = below = 0
    for level in range(256):
        darkest = level if below <= _DARKEST * total else darkest
        brightest = level if below <= _BRIGHTEST * total else brightest
        below += counts[level]
    spread, below = max(brightest - darkest, _LEAST_RANGE), 0
    tones = np.zeros(256, np.int8)
    for level in range(256):
        rank = (below + counts[level] / 2) / total
        stretched = min(max((level - darkest) / spread, 0.0), 1.0)
        tones[level] = int(TOP * (_EQUALISED * rank + _STRETCHED * stretched + _RAW * level / 255) + 0.5)
        below += counts[level]
    return tones
