"""More learners for the nodes of a finished tree, one level at a time."""

from dataclasses import replace

import numpy as np

from irispbt.arrays import Indices, Planes
from irispbt.pbt.features import Boxes
from irispbt.pbt.tree import LEAF, Tree
from irispbt.training.boosting.adaboost import Learners


def levels_of(tree: Tree) -> list[Indices]:
    """The nodes that have learners, by depth."""
    depths = np.zeros(len(tree.nodes), int)
    for node, children in enumerate(tree.nodes[:, 2:]):
        depths[children[children != LEAF]] = depths[node] + 1
    has_learners = tree.nodes[:, 1] > tree.nodes[:, 0]
    return [np.flatnonzero(has_learners & (depths == depth)) for depth in np.unique(depths[has_learners])]


def ending_at(tree: Tree, level: Indices) -> Tree:
    nodes = tree.nodes.copy()
    nodes[level, 2:] = LEAF
    return replace(tree, nodes=nodes)


def with_more_learners(tree: Tree, node: int, learners: Learners, boxes: Boxes, edges: Planes) -> Tree:
    """After the node's own."""
    nodes, end = tree.nodes.copy(), int(tree.nodes[node, 1])
    nodes[nodes[:, 0] >= end, :2] += len(learners.votes)
    nodes[node] = tree.nodes[node] + (0, len(learners.votes), 0, 0)
    return replace(
        tree,
        boxes=np.insert(tree.boxes, end, boxes[learners.features], axis=0),
        thresholds=np.insert(tree.thresholds, end, edges[learners.features, learners.cuts], axis=0),
        votes=np.insert(tree.votes, end, learners.votes, axis=0),
        nodes=nodes,
    )
