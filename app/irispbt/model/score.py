"""The quality score's part of a model: one boosted node, whose questions are about named figures and not pixels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Floats, Indices
from irispbt.model.names import ScoreInput
from irispbt.pbt.tree import SPLITS, VOTE_UNIT

_ANSWER_BITS = 1 << np.arange(SPLITS)


@dataclass(frozen=True, eq=False)
class ScoreTree:
    inputs: tuple[ScoreInput, ...]
    usual: Floats
    """(inputs, 3): a low, the median and a high value of each, among captures that matched well."""
    features: Indices
    """(learners, SPLITS): which input each question is about."""
    thresholds: Floats
    """(learners, SPLITS): a question is whether its input is above this."""
    votes: NDArray[np.int8]
    """(learners, 2**SPLITS)"""

    def score(self, values: Mapping[ScoreInput, float]) -> float:
        """From 0 to 100."""
        answers = np.array([values[name] for name in self.inputs])[self.features] > self.thresholds
        votes = self.votes[np.arange(len(self.votes)), answers @ _ANSWER_BITS]
        return 50 * (1 + math.tanh(votes.sum() * VOTE_UNIT))


def check_score_tree(tree: ScoreTree) -> None:
    """Raise ValueError unless every capture gets a score from it."""
    learners = len(tree.votes)
    layouts = (
        (tree.usual, np.float64, (len(tree.inputs), 3)),
        (tree.features, np.int64, (learners, SPLITS)),
        (tree.thresholds, np.float64, (learners, SPLITS)),
        (tree.votes, np.int8, (learners, 2**SPLITS)),
    )
    if any(array.dtype != dtype or array.shape != shape for array, dtype, shape in layouts):
        raise ValueError("an array of the score has the wrong type or shape")
    if not np.isin(tree.features, np.arange(len(tree.inputs))).all():
        raise ValueError("the score asks about an input that it does not name")
