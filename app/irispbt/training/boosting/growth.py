"""Growing a tree one level at a time, each on freshly mined pixels."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Planes
from irispbt.pbt.features import Boxes, central_features, feature_pool
from irispbt.pbt.planes import Window
from irispbt.pbt.tree import LEAF, SPLITS, Tree
from irispbt.training.boosting.adaboost import Effort, boost
from irispbt.training.boosting.binning import BINS, bin_in_place
from irispbt.training.boosting.mining import Lesson, Mined, mine
from irispbt.training.boosting.splitting import gather

_PURE = 0.01  # the paper's rule: a node whose positive share is this near 0 or 1 is a leaf
_FEWEST_SAMPLES = 100
_FEATURES_PER_TASK = 128


@dataclass(frozen=True)
class Level:
    learners: int
    branches: bool = True
    """Whether its nodes split their samples by ε routing, or pass all the unsure ones to one child."""


@dataclass(frozen=True)
class Design:
    """A tree's shape, which sets what it costs to ask."""

    levels: tuple[Level, ...]
    sure: tuple[float, float] = (_PURE, 1 - _PURE)
    pixels_per_image: int = 40


@dataclass(frozen=True)
class Budget:
    """How hard to work on each level."""

    images: int
    features: int
    effort: Effort
    carry_margin: bool = True


def grow_tree(
    window: Window,
    design: Design,
    budget: Budget,
    teach: Callable[[np.random.Generator], Lesson | None],
    rng: np.random.Generator,
    pool: Executor,
    advance: Callable[[int], object],
) -> Tree:
    """`teach` makes one random lesson, and `advance` is told of each one used."""
    tree, leaves = _seedling(design.sure if budget.carry_margin else (0, 1), budget.carry_margin), [0]
    pool_boxes = feature_pool(window, rng)
    for depth, level in enumerate(design.levels):
        boxes = _features_to_try(window, pool_boxes, tree, budget.features, rng)
        mined = mine(tree, teach, boxes, budget.images, design.pixels_per_image, rng, pool, advance)
        edges = _bin(mined.values, pool)
        # With a carried margin the last level's nodes answer for themselves; the plain rule needs leaves to do it.
        is_last = budget.carry_margin and depth == len(design.levels) - 1
        children = 0 if is_last else 2 if level.branches or not budget.carry_margin else 1
        grown = len(tree.nodes)
        for node in leaves:
            tree = _grow_node(tree, node, mined, boxes, edges, level.learners, children, budget.effort, rng, pool)
        leaves = list(range(grown, len(tree.nodes)))
        del mined
    if not budget.carry_margin:
        mined = mine(tree, teach, boxes[:1], budget.images // 2, design.pixels_per_image, rng, pool, int)
        for node in leaves:
            tree = _with_share(tree, node, mined)
    return tree


def _seedling(sure: tuple[float, float], carries_margin: bool) -> Tree:
    return Tree(
        boxes=np.zeros((0, SPLITS, 2, 3), np.int16),
        thresholds=np.zeros((0, SPLITS), np.int8),
        votes=np.zeros((0, 2**SPLITS), np.int8),
        nodes=np.array([[0, 0, LEAF, LEAF]], np.int32),
        shares=np.array([0.5], np.float32),
        sure=np.array(sure, np.float32),
        carries_margin=carries_margin,
    )


def _features_to_try(window: Window, pool: Boxes, tree: Tree, count: int, rng: np.random.Generator) -> Boxes:
    """A fresh draw from the pool, beside some of the features that have proved useful."""
    proven = rng.permutation(np.unique(tree.boxes.reshape(-1, 2, 3), axis=0))[: count // 4]
    return np.concatenate([central_features(window), proven, rng.choice(pool, count - len(proven), replace=False)])


def _bin(values: Planes, pool: Executor) -> Planes:
    edges = np.zeros((len(values), BINS), np.int8)
    chunks = [slice(first, first + _FEATURES_PER_TASK) for first in range(0, len(values), _FEATURES_PER_TASK)]
    list(pool.map(lambda chunk: bin_in_place(values[chunk], edges[chunk]), chunks))
    return edges


def _with_share(tree: Tree, node: int, mined: Mined) -> Tree:
    weights, shares = mined.weights[node].astype(np.float64), tree.shares.copy()
    if weights.any():
        shares[node] = weights[mined.labels].sum() / weights.sum()
    return replace(tree, shares=shares)


def _grow_node(
    tree: Tree,
    node: int,
    mined: Mined,
    boxes: Boxes,
    edges: Planes,
    rounds: int,
    children: int,
    effort: Effort,
    rng: np.random.Generator,
    pool: Executor,
) -> Tree:
    tree, reached = _with_share(tree, node, mined), np.flatnonzero(mined.weights[node])
    if len(reached) < _FEWEST_SAMPLES or (node > 0 and not _PURE <= tree.shares[node] <= 1 - _PURE):
        return tree
    bins = mined.values
    if len(reached) < len(mined.labels):
        bins = np.empty((len(boxes), len(reached)), np.int8)
        gather(mined.values, np.arange(len(boxes)), reached, bins)
    weights, margins = mined.weights[node, reached], mined.margins[node, reached]
    learners = boost(bins, mined.labels[reached], weights, margins, rounds, effort, rng, pool)
    nodes = np.concatenate([tree.nodes, np.tile(np.array([0, 0, LEAF, LEAF], np.int32), (children, 1))])
    nodes[node, :2] = len(tree.votes), len(tree.votes) + rounds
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
