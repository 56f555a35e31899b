"""The sharpness measure of ISO/IEC 29794-6: the power that a band-pass filter finds in the whole image."""

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Grey
from irispbt.compiled import kernel

_SIZE = 9
_STEP = 4
_HALF_SCORE_POWER = 1_800_000
# The mean settles long before a large photo ends, so only about this many of its pixels are read.
_ENOUGH_PIXELS = 1_200_000


def sharpness(grey: Grey) -> float | None:
    if min(grey.shape) < _SIZE:
        return None
    row_step = _STEP * max(1, grey.size // _ENOUGH_PIXELS)
    power = _mean_power(grey, row_step, np.empty((5, grey.shape[1]), np.int16))
    return 100 * power**2 / (power**2 + _HALF_SCORE_POWER**2)


@kernel
def _mean_power(grey: Grey, row_step: int, columns: NDArray[np.int16]) -> float:
    """The mean squared response at every fourth column. The filter is symmetric, with this top-left quarter:

    0 1 1   2   2
    1 2 4   5   5
    1 4 5   3   0
    2 5 3 -12 -24
    2 5 0 -24 -40

    Each of those five columns is first applied down a whole row of positions, which vectorises.
    """
    height, width = grey.shape
    first, second, third, fourth, middle = columns[0], columns[1], columns[2], columns[3], columns[4]
    total = count = 0
    for y in range(0, height - _SIZE + 1, row_step):
        rows = grey[y : y + _SIZE]
        for x in range(width):
            a = np.int16(rows[0, x] + rows[8, x])
            b = np.int16(rows[1, x] + rows[7, x])
            c = np.int16(rows[2, x] + rows[6, x])
            d = np.int16(rows[3, x] + rows[5, x])
            e = np.int16(rows[4, x])
            first[x] = b + c + 2 * d + 2 * e
            second[x] = a + 2 * b + 4 * c + 5 * d + 5 * e
            third[x] = a + 4 * b + 5 * c + 3 * d
            fourth[x] = 2 * a + 5 * b + 3 * c - 12 * d - 24 * e
            middle[x] = 2 * a + 5 * b - 24 * d - 40 * e
        for x in range(0, width - _SIZE + 1, _STEP):
            left = first[x] + second[x + 1] + third[x + 2] + fourth[x + 3]
            right = fourth[x + 5] + third[x + 6] + second[x + 7] + first[x + 8]
            response = left + middle[x + 4] + right
            total += response * response
            count += 1
    return total / count
