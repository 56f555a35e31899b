"""The sharpness measure of ISO/IEC 29794-6: the power that a band-pass filter finds in the whole image."""

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Grey
from irispbt.compiled import kernel

_SIZE = 9
_QUARTER = np.array(
    [(0, 1, 1, 2, 2), (1, 2, 4, 5, 5), (1, 4, 5, 3, 0), (2, 5, 3, -12, -24), (2, 5, 0, -24, -40)], np.int16
)
"""The filter's top left. It is symmetric."""
_STEP = 4
_HALF_SCORE_POWER = 1_800_000
# The mean settles long before a large photo ends, so only about this many of its pixels are read.
_ENOUGH_PIXELS = 1_200_000


def sharpness(grey: Grey) -> float | None:
    if min(grey.shape) < _SIZE:
        return None
    row_step = _STEP * max(1, grey.size // _ENOUGH_PIXELS)
    power = _mean_power(grey, row_step, *np.empty((2, len(_QUARTER), grey.shape[1]), np.int16))
    return 100 * power**2 / (power**2 + _HALF_SCORE_POWER**2)


@kernel
def _mean_power(grey: Grey, row_step: int, rows: NDArray[np.int16], columns: NDArray[np.int16]) -> float:
    """The mean squared response at every fourth column.

    Each of the quarter's columns is first applied down a whole row of positions, which vectorises.
    """
    height, width = grey.shape
    total, across = 0, (width - _SIZE) // _STEP + 1
    for y in range(0, height - _SIZE + 1, row_step):
        for row in range(_SIZE // 2):
            folded, above, below = rows[row], grey[y + row], grey[y + _SIZE - 1 - row]
            for x in range(width):
                folded[x] = above[x] + below[x]
        a, b, c, d, e = rows[0], rows[1], rows[2], rows[3], grey[y + _SIZE // 2]
        for column in range(len(_QUARTER)):
            weights, sums = _QUARTER[column], columns[column]
            wa, wb, wc, wd, we = weights[0], weights[1], weights[2], weights[3], weights[4]
            for x in range(width):
                sums[x] = np.int16(wa * a[x] + wb * b[x] + wc * c[x] + wd * d[x] + we * np.int16(e[x]))
        first, second, third, fourth, middle = columns[0], columns[1], columns[2], columns[3], columns[4]
        for place in range(across):
            x = _STEP * place
            left = first[x] + second[x + 1] + third[x + 2] + fourth[x + 3]
            right = fourth[x + 5] + third[x + 6] + second[x + 7] + first[x + 8]
            total += (left + middle[x + 4] + right) ** 2
    return float(total / (across * len(range(0, height - _SIZE + 1, row_step))))
