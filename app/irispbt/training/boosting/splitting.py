"""Choosing the questions of one weak learner."""

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Floats, Indices, Planes
from irispbt.compiled import kernel
from irispbt.training.boosting.binning import BINS


@kernel
def gather(bins: Planes, features: Indices, samples: Indices, drawn: Planes) -> None:
    for row in range(len(features)):
        source, target = bins[features[row]], drawn[row]
        for index in range(len(samples)):
            target[index] = source[np.uint64(samples[index])]


@kernel
def score_splits(drawn: Planes, groups: NDArray[np.uint16], leaves: int, costs: Floats, cuts: Indices) -> None:
    """For each feature, the cut with the least Real AdaBoost cost Z = Σ √(W₊·W₋), and that cost.

    groups[i] is (2 × leaf + label) × BINS. The samples were drawn by weight, so each counts as one.
    """
    counts, totals = np.zeros(2 * leaves * BINS, np.int32), np.zeros(BINS, np.float32)
    below, one = np.zeros((2, BINS), np.float32), np.float32(1)
    for feature in range(len(drawn)):
        row = drawn[feature]
        counts[:] = 0
        totals[:] = 0
        for index in range(len(groups)):
            counts[np.uint64(groups[index] + np.uint8(row[index]))] += 1
        for leaf in range(leaves):
            for label in range(2):
                running = 0
                for cut in range(BINS):
                    running += counts[np.uint64((2 * leaf + label) * BINS + cut)]
                    below[label, cut] = running
            negatives, positives = below[0, -1] + one, below[1, -1] + one
            for cut in range(BINS):
                low = (below[0, cut] + one) * (below[1, cut] + one)
                totals[cut] += np.sqrt(low) + np.sqrt((negatives - below[0, cut]) * (positives - below[1, cut]))
        cuts[feature] = totals.argmin()
        costs[feature] = totals[cuts[feature]]
