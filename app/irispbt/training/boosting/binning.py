"""Feature values reduced to a few quantile bins, so that a split is found from a small histogram."""

import numpy as np

from irispbt.arrays import Planes
from irispbt.compiled import kernel

BINS = 32
_SAMPLES_READ = 20_000


@kernel
def bin_in_place(values: Planes, edges: Planes) -> None:
    """Replace each row by its bins, and set `edges` so that bin > b exactly when value > edges[row, b]."""
    stride = values.shape[1] // _SAMPLES_READ + 1
    for feature in range(len(values)):
        row, counts, bins = values[feature], np.zeros(256, np.int64), np.zeros(256, np.int8)
        for index in range(0, len(row), stride):
            counts[row[index] + 128] += 1
        left, current, filled = (len(row) + stride - 1) // stride, 0, 0
        edges[feature] = 127
        for level in range(256):
            bins[level] = current
            filled += counts[level]
            # The outermost bins are narrower, because rare values are often the telling ones.
            share = 0.25 if current < 2 else 0.6 if current > BINS - 6 else 1 / 0.9
            quota = left * share / (BINS - current) if current <= BINS - 6 else left * share
            if current < BINS - 1 and filled > 0 and filled >= quota:
                edges[feature, current] = level - 128
                left, current, filled = left - filled, current + 1, 0
        for index in range(len(row)):
            row[index] = bins[np.uint64(row[index] + 128)]
