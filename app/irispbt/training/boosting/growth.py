"""Growing a tree one level at a time, each on freshly mined pixels."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Planes
from irispbt.pbt.features import Boxes, central_features, feature_pool
from irispbt.pbt.planes import Window
from irispbt.pbt.tree import LEAF, SPLITS, Tree
from irispbt.training.boosting.adaboost import BoostingParameters, Learners, boost
from irispbt.training.boosting.binning import BINS, bin_in_place
from irispbt.training.boosting.mining import Mined
from irispbt.training.boosting.splitting import gather

_PURE = 0.01  # the paper's rule: a node whose positive share is this near 0 or 1 is a leaf
_FEWEST_SAMPLES = 100
_FEATURES_PER_TASK = 128


@dataclass(frozen=True)
class Level:
    learners: int
    branches: bool = True
    """Whether its nodes split their samples by ε routing, or pass all the unsure ones to one child."""


def cascade(*learners: int) -> tuple[Level, ...]:
    return tuple(Level(count, branches=False) for count in learners)


@dataclass(frozen=True)
class TreeShape:
    """It sets what a tree costs to ask."""

    levels: tuple[Level, ...]
    sure: tuple[float, float] = (_PURE, 1 - _PURE)


class TreeGrower:
    """For each of `passes`, the caller asks which features to try, mines pixels with `tree`, and calls `grow`."""

    def __init__(
        self,
        window: Window,
        shape: TreeShape,
        carry_margin: bool,
        parameters: BoostingParameters,
        rng: np.random.Generator,
    ) -> None:
        self.tree = _empty_tree(shape.sure if carry_margin else (0, 1), carry_margin)
        # With a carried margin the last level's nodes answer for themselves. The plain rule needs leaves to do it.
        self.passes = len(shape.levels) + (not carry_margin)
        self._levels, self._leaves = list(shape.levels), range(1)
        self._window, self._parameters, self._rng = window, parameters, rng
        self._pool = feature_pool(window, rng)

    def features_to_try(self, count: int) -> Boxes:
        return (
            features_to_try(self.tree, self._window, self._pool, count, self._rng) if self._levels else self._pool[:1]
        )

    def grow(self, mined: Mined, boxes: Boxes, pool: Executor) -> None:
        for node in self._leaves:
            self.tree = _with_share(self.tree, node, mined)
        if not self._levels:
            return
        level, edges, grown = self._levels.pop(0), bin_features(mined.values, pool), len(self.tree.nodes)
        children = 2 if not self.tree.carries_margin else 0 if not self._levels else 2 if level.branches else 1
        for node in self._leaves:
            is_pure = node > 0 and not _PURE <= self.tree.shares[node] <= 1 - _PURE
            if not is_pure and (learners := boost_node(mined, node, level.learners, self._parameters, self._rng, pool)):
                self.tree = _with_learners(self.tree, node, learners, boxes, edges, children)
        self._leaves = range(grown, len(self.tree.nodes))


def features_to_try(tree: Tree, window: Window, every: Boxes, count: int, rng: np.random.Generator) -> Boxes:
    """A fresh draw from them all, beside some of those that have proved useful."""
    proven = rng.permutation(np.unique(tree.boxes.reshape(-1, 2, 3), axis=0))[: count // 4]
    return np.concatenate([central_features(window), proven, rng.choice(every, count - len(proven), replace=False)])


def boost_node(
    mined: Mined, node: int, rounds: int, parameters: BoostingParameters, rng: np.random.Generator, pool: Executor
) -> Learners | None:
    """On the binned samples that reach it. None if they are too few."""
    reached, bins = np.flatnonzero(mined.weights[node]), mined.values
    if len(reached) < _FEWEST_SAMPLES:
        return None
    if len(reached) < len(mined.labels):
        bins = np.empty((len(mined.values), len(reached)), np.int8)
        gather(mined.values, np.arange(len(bins)), reached, bins)
    weights, margins = mined.weights[node, reached], mined.margins[node, reached]
    return boost(bins, mined.labels[reached], weights, margins, rounds, parameters, rng, pool)


def _empty_tree(sure: tuple[float, float], carries_margin: bool) -> Tree:
    return Tree(
        boxes=np.zeros((0, SPLITS, 2, 3), np.int16),
        thresholds=np.zeros((0, SPLITS), np.int8),
        votes=np.zeros((0, 2**SPLITS), np.int8),
        nodes=np.array([[0, 0, LEAF, LEAF]], np.int32),
        shares=np.array([0.5], np.float32),
        sure=np.array(sure, np.float32),
        carries_margin=carries_margin,
    )


def bin_features(values: Planes, pool: Executor) -> Planes:
    """In place. Returns each feature's edges."""
    edges = np.zeros((len(values), BINS), np.int8)
    chunks = [slice(first, first + _FEATURES_PER_TASK) for first in range(0, len(values), _FEATURES_PER_TASK)]
    list(pool.map(lambda chunk: bin_in_place(values[chunk], edges[chunk]), chunks))
    return edges


def _with_share(tree: Tree, node: int, mined: Mined) -> Tree:
    weights, shares = mined.weights[node].astype(np.float64), tree.shares.copy()
    if weights.any():
        shares[node] = weights[mined.labels].sum() / weights.sum()
    return replace(tree, shares=shares)


def _with_learners(tree: Tree, node: int, learners: Learners, boxes: Boxes, edges: Planes, children: int) -> Tree:
    nodes = np.concatenate([tree.nodes, np.tile(np.array([0, 0, LEAF, LEAF], np.int32), (children, 1))])
    nodes[node, :2] = len(tree.votes), len(tree.votes) + len(learners.votes)
    if children:
        nodes[node, 2:] = len(tree.nodes), len(nodes) - 1
    return replace(
        tree,
        boxes=np.concatenate([tree.boxes, boxes[learners.features]]),
        thresholds=np.concatenate([tree.thresholds, edges[learners.features, learners.cuts]]),
        votes=np.concatenate([tree.votes, learners.votes]),
        nodes=nodes,
        shares=np.concatenate([tree.shares, np.full(children, tree.shares[node])]),
    )
