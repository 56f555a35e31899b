"""Stage 5's local thresholds: Otsu's method on the pixels of one band."""

import numpy as np

from irispbt.arrays import Mask, Planes
from irispbt.compiled import kernel
from irispbt.pbt.planes import TOP

AT_THRESHOLD = TOP // 2


@kernel
def otsu_threshold(values: Planes, band: Mask) -> int:
    """The level that best splits the band's values into those at or below it and the rest. Arrays are flat."""
    counts, total, moment = np.zeros(TOP + 1, np.int64), 0, 0
    for index in range(len(values)):
        if band[index]:
            counts[np.uint8(values[index])] += 1
            total, moment = total + 1, moment + values[index]
    below = below_moment = first = last = 0
    best = 0.0
    for level in range(TOP):
        below, below_moment = below + counts[level], below_moment + level * counts[level]
        if 0 < below < total:
            between = float(moment * below - below_moment * total) ** 2 / (below * (total - below))
            first = level if between > best else first
            last = level if between >= best else last
            best = max(best, between)
    return (first + last) // 2


@kernel
def compare_to_band(values: Planes, band: Mask, allowance: int, plane: Planes) -> None:
    """Fill a plane with AT_THRESHOLD plus each value's excess over the band's raised threshold. Arrays are flat."""
    shift = np.int16(AT_THRESHOLD - otsu_threshold(values, band) - allowance)
    for index in range(len(values)):
        plane[index] = min(max(np.int16(values[index] + shift), np.int16(0)), np.int16(TOP))
