"""Asking a tree about the pixels of a stack of planes."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Indices, Mask, Planes, Scores
from irispbt.compiled import kernel, subroutine
from irispbt.pbt.features import flat_offsets
from irispbt.pbt.lanes import sum_votes
from irispbt.pbt.tree import EPSILON, LANES, LEAF, VOTE_UNIT, Tree

Learners = tuple[NDArray[np.int32], NDArray[np.int8], NDArray[np.int8]]
Workspace = tuple[Scores, NDArray[np.int16], Mask]
Routing = tuple[NDArray[np.int32], Scores, Scores, bool]

# The working state is one block of rows per node, a lane to a column. Offsets are unsigned constants, so
# that the compiler knows that rows do not overlap and that no index counts from the end.
_WEIGHT, _MARGIN, _SETTLED, _CARRIED, _TO_LEFT, _TO_RIGHT, _ANSWER, _BLOCK = LANES * np.arange(8, dtype=np.uint64)
_ZERO, _HALF, _ONE, _EPSILON, _VOTE_UNIT = np.array([0, 0.5, 1, EPSILON, VOTE_UNIT], np.float32)


def probabilities(tree: Tree, planes: Planes, wanted: Mask) -> Scores:
    """P(positive) at each wanted pixel, and 0 elsewhere. Wanted pixels keep their window's reach from the edges."""
    found = np.zeros(wanted.shape, np.float32)
    safe, learners, routing = _bind(tree, planes.shape)
    _ask_wanted(planes, wanted.ravel(), safe.start, safe.stop, found.ravel(), _workspace(tree), learners, routing)
    return found


def arrivals(tree: Tree, planes: Planes, positions: Indices) -> tuple[Scores, Scores]:
    """For the trainer: the weight with which flat positions reach each node, and the margin after its learners."""
    safe, learners, routing = _bind(tree, planes.shape)
    if not ((positions >= safe.start) & (positions < safe.stop)).all():
        raise IndexError("a position is too near the planes' edge")
    weights, margins = np.zeros((2, len(tree.nodes), len(positions)), np.float32)
    _trace(planes, positions, weights, margins, _workspace(tree), learners, routing)
    return weights, margins


def _workspace(tree: Tree) -> Workspace:
    nodes = len(tree.nodes)
    return np.zeros(nodes * int(_BLOCK), np.float32), np.empty(LANES, np.int16), np.empty(nodes, bool)


@lru_cache(maxsize=32)
def _bind(tree: Tree, shape: tuple[int, int, int]) -> tuple[range, Learners, Routing]:
    """The kernels' arguments for planes of this shape, and the positions at which a run stays inside them."""
    offsets = flat_offsets(tree.boxes, shape)
    count, area = shape[0], shape[1] * shape[2]
    safe = range(-int(offsets.min(initial=0)), min(area, count * area - int(offsets.max(initial=0))) - LANES + 1)
    return safe, (offsets, tree.thresholds, tree.votes), (tree.nodes, tree.shares, tree.sure, tree.carries_margin)


@subroutine
def _probability(margin: np.float32) -> np.float32:
    """e^2H / (1 + e^2H), with each exponential as (1 ± H/32)^32 so that it vectorises."""
    step = min(max(margin, np.float32(-16)), np.float32(16)) * np.float32(1 / 32)
    positive, negative = np.float32(1) + step, np.float32(1) - step
    for _ in range(5):
        positive, negative = positive * positive, negative * negative
    return positive / (positive + negative)


@subroutine
def _route(state: Scores, node: np.uint64, sums: NDArray[np.int16], low: np.float32, high: np.float32) -> None:
    """Our rule: a sample stops with its probability once that is sure, or goes on with its margin."""
    for lane in range(np.uint64(len(sums))):
        at = node + lane
        margin = state[at + _MARGIN] + np.float32(sums[lane]) * _VOTE_UNIT
        weight, q = state[at + _WEIGHT], _probability(margin)
        going = _ZERO if (q < low) | (q > high) else weight
        to_left = going * (_ZERO if q < _HALF - _EPSILON else _ONE if q > _HALF + _EPSILON else q)
        state[at + _SETTLED], state[at + _CARRIED] = (weight - going) * q, margin
        state[at + _TO_LEFT], state[at + _TO_RIGHT] = to_left, going - to_left


@subroutine
def _route_plainly(
    state: Scores, node: np.uint64, sums: NDArray[np.int16], left: np.float32, right: np.float32, band: np.float32
) -> None:
    """The paper's linear-time rule: where a node is sure, the other child's stored share stands in for it."""
    for lane in range(np.uint64(len(sums))):
        at = node + lane
        weight, q = state[at + _WEIGHT], _probability(np.float32(sums[lane]) * _VOTE_UNIT)
        to_left = _ZERO if q < _HALF - band else q
        to_right = _ZERO if q > _HALF + band else _ONE - q
        state[at + _SETTLED] = weight * ((q - to_left) * left + (_ONE - q - to_right) * right)
        state[at + _CARRIED], state[at + _TO_LEFT], state[at + _TO_RIGHT] = _ZERO, weight * to_left, weight * to_right


@subroutine
def _descend(
    planes: Planes,
    position: int,
    state: Scores,
    sums: NDArray[np.int16],
    reached: Mask,
    learners: Learners,
    routing: Routing,
) -> None:
    """Take one run of pixels down the tree, skipping the nodes that none of them reaches.

    The caller sets the root's weights, and finds the probabilities in the root's _ANSWER row.
    """
    nodes, shares, sure, carries_margin = routing
    for node in range(len(nodes)):
        reached[node] = node == 0
    for lane in range(np.uint64(len(sums))):
        state[_ANSWER + lane] = 0
    for node in range(len(nodes)):
        if not reached[node]:
            continue
        block, left, right = np.uint64(node) * _BLOCK, nodes[node, 2], nodes[node, 3]
        sum_votes(position, nodes[node, 0], nodes[node, 1], planes, learners[0], learners[1], learners[2], sums)
        if carries_margin:
            _route(state, block, sums, np.float32(2) if left == LEAF else sure[0], sure[1])
        elif left == LEAF:
            _route_plainly(state, block, sums, shares[node], shares[node], -_ONE)
        else:
            _route_plainly(state, block, sums, shares[left], shares[right], _EPSILON)
        for lane in range(np.uint64(len(sums))):
            state[_ANSWER + lane] += state[block + _SETTLED + lane]
        for side in range(0 if left == LEAF else 2):
            child, going = (right, block + _TO_RIGHT) if side else (left, block + _TO_LEFT)
            target, any_going = np.uint64(child) * _BLOCK, False
            kept = _ONE if reached[child] else _ZERO
            for lane in range(np.uint64(len(sums))):
                any_going |= state[going + lane] > 0
            if any_going:
                reached[child] = True
                for lane in range(np.uint64(len(sums))):
                    state[target + _WEIGHT + lane] = kept * state[target + _WEIGHT + lane] + state[going + lane]
                for lane in range(np.uint64(len(sums))):
                    state[target + _MARGIN + lane] = state[block + _CARRIED + lane]


@kernel
def _ask_wanted(
    planes: Planes,
    wanted: Mask,
    position: int,
    end: int,
    found: Scores,
    workspace: Workspace,
    learners: Learners,
    routing: Routing,
) -> None:
    state, sums, reached = workspace
    while position < end:
        start = np.uint64(position)
        if not wanted[start]:
            position += 1
            continue
        for lane in range(np.uint64(len(sums))):
            state[_WEIGHT + lane] = wanted[start + lane]
        _descend(planes, position, state, sums, reached, learners, routing)
        for lane in range(np.uint64(len(sums))):
            found[start + lane] = state[_ANSWER + lane]
        position += LANES


@kernel
def _trace(
    planes: Planes,
    positions: Indices,
    weights: Scores,
    margins: Scores,
    workspace: Workspace,
    learners: Learners,
    routing: Routing,
) -> None:
    state, sums, reached = workspace
    state[_WEIGHT] = 1
    for index, position in enumerate(positions):
        _descend(planes, position, state, sums, reached, learners, routing)
        for node in range(len(weights)):
            if reached[node]:
                block = np.uint64(node) * _BLOCK
                weights[node, index], margins[node, index] = state[block + _WEIGHT], state[block + _CARRIED]
