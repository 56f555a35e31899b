"""Real AdaBoost for one node, with oblivious trees as weak learners and logistic sample weights."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Indices, Mask, Planes, Scores
from irispbt.pbt.tree import SPLITS, VOTE_UNIT
from irispbt.training.boosting.binning import BINS
from irispbt.training.boosting.splitting import gather, score_splits

_SMOOTHING = 12  # average samples added to each side of a leaf, so that a nearly empty one votes little
_CHUNKS = 2
_FAVOUR = 12  # how much likelier a feature is to be tried again for each time it came near the best
_RUNNERS_UP = 3


@dataclass(frozen=True)
class BoostingParameters:
    features_tried: int
    samples_drawn: int
    shrinkage: float


@dataclass(frozen=True, eq=False)
class Learners:
    features: Indices
    cuts: Indices
    votes: Planes


def boost(
    bins: Planes,
    labels: Mask,
    weights: Scores,
    margins: Scores,
    rounds: int,
    parameters: BoostingParameters,
    rng: np.random.Generator,
    pool: Executor,
) -> Learners:
    """Add `rounds` learners to the samples' margins. `bins` is (features, samples)."""
    features, cuts = np.zeros((2, rounds, SPLITS), np.int64)
    votes = np.zeros((rounds, 2**SPLITS), np.int8)
    margins, signs, promise = margins.copy(), np.where(labels, 1, -1).astype(np.float32), np.ones(len(bins))
    for learner in range(rounds):
        errors = weights * (1 - np.tanh(signs * margins))
        samples = draw_by_weight(errors, min(parameters.samples_drawn, len(errors)), rng)
        tried = rng.choice(
            len(bins), min(parameters.features_tried, len(bins)), replace=False, p=promise / promise.sum()
        )
        features[learner], cuts[learner], good = _choose_questions(bins, labels[samples], tried, samples, pool)
        promise = 1 + (promise - 1) * 0.97
        promise[good] += _FAVOUR
        leaves = np.zeros(len(labels), np.uint8)
        for depth in range(SPLITS):
            leaves += (bins[features[learner, depth]] > int(cuts[learner, depth])).view(np.uint8) * np.uint8(1 << depth)
        sums = np.bincount(2 * leaves + labels, errors, 2 << SPLITS) + _SMOOTHING * errors.mean()
        votes[learner] = np.clip(
            parameters.shrinkage * 0.5 * np.log(sums[1::2] / sums[::2]) / VOTE_UNIT, -127, 127
        ).round()
        margins += (votes[learner] * np.float32(VOTE_UNIT)).take(leaves)
    return Learners(features, cuts, votes)


def draw_by_weight(weights: Scores, count: int, rng: np.random.Generator) -> Indices:
    """Sorted indices, each as often as its share of the weight, give or take one."""
    running = np.cumsum(weights, dtype=np.float64)
    marks = np.linspace(0, running[-1], count, endpoint=False) + rng.uniform(0.001, 0.999) * running[-1] / count
    return np.asarray(np.searchsorted(running, marks))


def _choose_questions(
    bins: Planes, labels: Mask, tried: Indices, samples: Indices, pool: Executor
) -> tuple[Indices, Indices, Indices]:
    """The best feature and cut at each depth in turn, and the features that came close."""
    drawn = np.empty((len(tried), len(samples)), np.int8)
    costs, cuts = np.zeros(len(tried)), np.zeros(len(tried), np.int64)
    chunks = [slice(len(tried) * part // _CHUNKS, len(tried) * (part + 1) // _CHUNKS) for part in range(_CHUNKS)]
    groups = labels.astype(np.uint16) * np.uint16(BINS)
    chosen, good = np.zeros((2, SPLITS), np.int64), []

    def score(chunk: slice, depth: int) -> None:
        if depth == 0:
            gather(bins, tried[chunk], samples, drawn[chunk])
        score_splits(drawn[chunk], groups, 1 << depth, costs[chunk], cuts[chunk])

    for depth in range(SPLITS):
        list(pool.map(score, chunks, [depth] * _CHUNKS))
        best, *close = np.argsort(costs, kind="stable")[: 1 + _RUNNERS_UP]
        chosen[:, depth] = tried[best], cuts[best]
        good += [best, *close]
        groups += (drawn[best] > cuts[best]) * np.uint16(2 * BINS << depth)
    return chosen[0], chosen[1], tried[good]
