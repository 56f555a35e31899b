"""Asking a tree about the pixels of a stack of planes."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Indices, Mask, Planes, Scores
from irispbt.compiled import kernel
from irispbt.pbt.features import flat_offsets
from irispbt.pbt.lanes import sum_votes
from irispbt.pbt.tree import EPSILON, LANES, LEAF, VOTE_UNIT, Tree

Learners = tuple[NDArray[np.int32], NDArray[np.int8], NDArray[np.int8]]
Routing = tuple[NDArray[np.int32], Scores, Scores, bool]


def probabilities(tree: Tree, planes: Planes, wanted: Mask) -> Scores:
    """P(positive) at each wanted pixel, and 0 elsewhere. Wanted pixels keep their window's reach from the edges."""
    found = np.zeros(wanted.shape, np.float32)
    safe, learners, routing = _bind(tree, planes.shape)
    _ask_wanted(planes, wanted.ravel(), safe.start, safe.stop, found.ravel(), learners, routing)
    return found


def arrivals(tree: Tree, planes: Planes, positions: Indices) -> tuple[Scores, Scores]:
    """For the trainer: the weight and the margin with which flat positions reach nodes, each (nodes, positions)."""
    safe, learners, routing = _bind(tree, planes.shape)
    if not ((positions >= safe.start) & (positions < safe.stop)).all():
        raise IndexError("a position is too near the planes' edge")
    weights, margins = np.zeros((2, len(tree.nodes), len(positions)), np.float32)
    _trace(planes, positions, weights, margins, learners, routing)
    return weights, margins


@lru_cache(maxsize=32)
def _bind(tree: Tree, shape: tuple[int, int, int]) -> tuple[range, Learners, Routing]:
    """The kernels' arguments for planes of this shape, and the positions at which a run stays inside them."""
    offsets = flat_offsets(tree.boxes, shape)
    count, area = shape[0], shape[1] * shape[2]
    safe = range(-int(offsets.min(initial=0)), min(area, count * area - int(offsets.max(initial=0))) - LANES + 1)
    return safe, (offsets, tree.thresholds, tree.votes), (tree.nodes, tree.shares, tree.sure, tree.carries_margin)


@kernel
def _probability(margin: np.float32) -> np.float32:
    """e^2H / (1 + e^2H), with each exponential as (1 ± H/32)^32 so that it vectorises."""
    step = min(max(margin, np.float32(-16)), np.float32(16)) * np.float32(1 / 32)
    positive, negative = np.float32(1) + step, np.float32(1) - step
    for _ in range(5):
        positive, negative = positive * positive, negative * negative
    return positive / (positive + negative)


@kernel
def _descend(
    planes: Planes, position: int, state: Scores, sums: NDArray[np.int16], learners: Learners, routing: Routing
) -> None:
    """Take one run of pixels down the tree. Nodes that none of them reaches are skipped.

    state[0, node] is the weight with which each lane reaches a node, and state[1, node] its margin
    there. The caller sets the root's weights. The probabilities end up in state[0, -1].
    """
    nodes, shares, sure, carries_margin = routing
    zero, one, half, epsilon = np.float32(0), np.float32(1), np.float32(0.5), np.float32(EPSILON)
    carried, low, high = np.float32(carries_margin), sure[0], sure[1]
    answer = len(nodes)
    for node in range(1, answer + 1):
        for lane in range(LANES):
            state[0, node, lane] = 0
    for node in range(answer):
        reached = 0
        for lane in range(LANES):
            reached += state[0, node, lane] > 0
        if not reached:
            continue
        left, right = nodes[node, 2], nodes[node, 3]
        sum_votes(position, nodes[node, 0], nodes[node, 1], planes, learners[0], learners[1], learners[2], sums)
        is_leaf, share = left == LEAF, shares[node]
        if is_leaf:
            left = right = answer
        left_share, right_share = (share, share) if is_leaf else (shares[left], shares[right])
        for lane in range(LANES):
            weight = state[0, node, lane]
            margin = state[1, node, lane] + np.float32(sums[lane]) * np.float32(VOTE_UNIT)
            q = _probability(margin)
            skips_left, skips_right = q < half - epsilon, q > half + epsilon
            if carries_margin:
                stops = is_leaf | (q < low) | (q > high)
                settled = q if stops else zero
                to_left = zero if stops | skips_left else one if skips_right else q
                to_right = zero if stops else one - to_left
            else:
                # The paper's linear-time rule: a skipped child's stored share stands in for it.
                skips_left, skips_right = skips_left | is_leaf, skips_right | is_leaf
                settled = (q * left_share if skips_left else zero) + ((one - q) * right_share if skips_right else zero)
                to_left, to_right = zero if skips_left else q, zero if skips_right else one - q
            state[2, 0, lane], state[2, 1, lane] = weight * to_left, weight * to_right
            state[3, 0, lane], state[3, 1, lane] = weight * settled, margin * carried
        for lane in range(LANES):
            state[0, answer, lane] += state[3, 0, lane]
        for side in range(0 if is_leaf else 2):
            child = right if side else left
            for lane in range(LANES):
                state[0, child, lane] += state[2, side, lane]
                state[1, child, lane] = state[3, 1, lane]


@kernel
def _ask_wanted(
    planes: Planes, wanted: Mask, position: int, end: int, found: Scores, learners: Learners, routing: Routing
) -> None:
    state, sums = np.zeros((4, len(routing[0]) + 1, LANES), np.float32), np.zeros(LANES, np.int16)
    while position < end:
        if not wanted[np.uint64(position)]:
            position += 1
            continue
        for lane in range(LANES):
            state[0, 0, lane] = wanted[np.uint64(position + lane)]
        _descend(planes, position, state, sums, learners, routing)
        for lane in range(LANES):
            found[np.uint64(position + lane)] = state[0, -1, lane]
        position += LANES


@kernel
def _trace(
    planes: Planes, positions: Indices, weights: Scores, margins: Scores, learners: Learners, routing: Routing
) -> None:
    state, sums = np.zeros((4, len(routing[0]) + 1, LANES), np.float32), np.zeros(LANES, np.int16)
    state[0, 0, 0] = 1
    for index, position in enumerate(positions):
        _descend(planes, position, state, sums, learners, routing)
        for node in range(len(weights)):
            weights[node, index], margins[node, index] = state[0, node, 0], state[1, node, 0]
