"""Edge points: where an edge detector and a tree agree."""

import numpy as np

from irispbt.arrays import Floats, Mask, Scores
from irispbt.compiled import kernel

LEAST_PROBABILITY = 0.08
"""Below the 99% threshold a point still votes, with its probability: lashes hide much of a lid's edge."""
_NUDGE = 2
"""Rows that a candidate may move, to where the tree scores highest."""


@kernel
def promising_rows(scores: Scores) -> Mask:
    rows = np.zeros(len(scores), np.bool_)
    for row in range(len(scores)):
        count = 0
        for column in range(scores.shape[1]):
            count += scores[row, column] > np.float32(LEAST_PROBABILITY)
        rows[row] = count > 0
    return rows


@kernel
def edge_points(
    scores: Scores, rows: Mask, candidates: Mask, across: Floats, down: Floats
) -> tuple[Floats, Floats, Floats]:
    """The place and probability of each peak down a column of scores that has a candidate near it.

    `across` and `down` give each column's and each row's coordinate.
    """
    points, count = np.empty((3, scores.size // _NUDGE)), 0
    for row in range(_NUDGE, len(scores) - _NUDGE):
        for column in range(scores.shape[1] if rows[row] else 0):
            peak = scores[row, column]
            if peak <= LEAST_PROBABILITY or peak <= scores[row - 1, column] or peak < scores[row + 1, column]:
                continue
            total, moment, is_edge, is_peak = 0.0, 0.0, False, True
            for near in range(row - _NUDGE, row + _NUDGE + 1):
                score = scores[near, column]
                total, moment, is_edge = total + score, moment + down[near] * score, is_edge or candidates[near, column]
                is_peak &= score < peak if near < row else score <= peak
            if is_edge and is_peak:
                points[0, count], points[1, count], points[2, count] = across[column], moment / total, peak
                count += 1
    return points[0, :count], points[1, :count], points[2, :count]
