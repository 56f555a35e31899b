"""Precision and recall of scored edge candidates."""

import numpy as np

from irispbt.arrays import Floats, Mask, Scores

PRECISION = 0.99


def precision_recall(scores: Scores, truth: Mask) -> tuple[Floats, Floats, Floats]:
    """Each distinct score from the highest down, with the precision and recall of keeping all at or above it."""
    order = np.argsort(-scores, kind="stable")
    ranked, hits = scores[order].astype(np.float64), np.cumsum(truth[order])
    ends = np.flatnonzero(np.diff(ranked, append=-np.inf))
    return ranked[ends], hits[ends] / (ends + 1), hits[ends] / max(1, int(truth.sum()))


def precise_threshold(scores: Scores, truth: Mask) -> float:
    """The lowest score that keeps PRECISION, or 1 if none does."""
    thresholds, precision, _ = precision_recall(scores, truth)
    return float(thresholds[precision >= PRECISION].min(initial=1))
