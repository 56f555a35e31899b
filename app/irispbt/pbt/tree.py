"""A probabilistic boosting tree, as fixed-width arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LANES = 32
"""Adjacent pixels that are evaluated together."""
SPLITS = 5
"""Questions per weak learner. Each is an oblivious tree: the answers index a table of votes."""
VOTE_UNIT = 1 / 128
"""The margin that a stored vote of 1 stands for."""
EPSILON = 0.1
"""The paper's ε: a node sends a sample both ways when its probability is within this of 0.5."""
LEAF = -1


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root, and children come after their parent.

    A node whose two children are the same node is a stage of a cascade.
    """

    boxes: NDArray[np.int16]
    """(learners, SPLITS, 2, 3): a feature is its first box less its second, each as plane, dy, dx."""
    thresholds: NDArray[np.int8]
    """(learners, SPLITS): a question is whether the feature is above its threshold."""
    votes: NDArray[np.int8]
    """(learners, 2**SPLITS)"""
    nodes: NDArray[np.int32]
    """(nodes, 4): first learner, one past the last, positive child, negative child."""
    shares: NDArray[np.float32]
    """(nodes,): the paper's q, the positive share of the training weight that reached the node."""
    sure: NDArray[np.float32]
    """(2,): with a carried margin, a sample stops once its probability is outside this range."""
    carries_margin: bool
    """Whether a child continues from its parent's margin, or starts afresh as in the paper."""


def check_tree(tree: Tree, plane_count: int, reach: int) -> None:
    """Raise ValueError unless evaluation stays inside its arrays, which kernels take on trust."""
    learners, nodes = len(tree.votes), len(tree.nodes)
    layouts = {
        "boxes": (np.int16, (learners, SPLITS, 2, 3)),
        "thresholds": (np.int8, (learners, SPLITS)),
        "votes": (np.int8, (learners, 2**SPLITS)),
        "nodes": (np.int32, (max(nodes, 1), 4)),
        "shares": (np.float32, (nodes,)),
        "sure": (np.float32, (2,)),
    }
    for name, (dtype, shape) in layouts.items():
        array = getattr(tree, name)
        if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
            raise ValueError(f"{name} has the wrong type or shape")
    if not (_within(tree.boxes[..., 0], 0, plane_count - 1) and _within(tree.boxes[..., 1:], -reach, reach)):
        raise ValueError("a feature lies outside its window")
    if not _within(tree.nodes[:, :2], 0, learners):
        raise ValueError("a node names learners that do not exist")
    children = tree.nodes[:, 2:]
    branches = ((children > np.arange(nodes)[:, None]) & (children < nodes)).all(axis=1)
    if not (branches | (children == LEAF).all(axis=1)).all():
        raise ValueError("a node names children that do not exist")
    if not (_within(tree.shares, 0, 1) and _within(tree.sure, 0, 1)):
        raise ValueError("a probability is not between 0 and 1")


def _within(values: NDArray[np.number], least: int, most: int) -> bool:
    return bool(((values >= least) & (values <= most)).all())
