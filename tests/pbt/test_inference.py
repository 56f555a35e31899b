from dataclasses import replace

import numpy as np
import pytest

from irispbt.pbt.inference import arrivals, probabilities
from irispbt.pbt.tree import EPSILON, LEAF, SPLITS, VOTE_UNIT, Tree, check_tree

PLANES, REACH = 4, 3
SHAPES = {
    "one node": [(LEAF, LEAF)],
    "tree": [(1, 2), (3, 4), (5, 6), *[(LEAF, LEAF)] * 4],
    "cascade": [(1, 1), (2, 2), (LEAF, LEAF)],
    "cascade into a tree": [(1, 1), (2, 3), (LEAF, LEAF), (LEAF, LEAF)],
}


def random_tree(children, carries_margin, rng, per_node=5):
    count = per_node * len(children)
    places = rng.integers(-REACH, REACH + 1, (count, SPLITS, 2, 2))
    return Tree(
        boxes=np.concatenate([rng.integers(PLANES, size=(count, SPLITS, 2, 1)), places], axis=-1).astype(np.int16),
        thresholds=rng.integers(-50, 50, (count, SPLITS)).astype(np.int8),
        votes=rng.integers(-50, 50, (count, 2**SPLITS)).astype(np.int8),
        nodes=np.array([(per_node * i, per_node * (i + 1), *pair) for i, pair in enumerate(children)], np.int32),
        shares=rng.random(len(children)).astype(np.float32),
        sure=np.array([0.12, 0.9], np.float32),
        carries_margin=carries_margin,
    )


def random_planes(rng):
    wanted = np.pad(rng.random((8, 45)) < 0.6, REACH)
    return rng.integers(128, size=(PLANES + 1, *wanted.shape)).astype(np.int8), wanted


def slow_margin(tree, planes, y, x, node):
    total = 0
    for learner in range(*tree.nodes[node, :2]):
        leaf = 0
        for depth, boxes in enumerate(tree.boxes[learner]):
            first, second = (int(planes[plane, y + dy, x + dx]) for plane, dy, dx in boxes)
            leaf += int(first - second > tree.thresholds[learner, depth]) << depth
        total += int(tree.votes[learner, leaf])
    return total * VOTE_UNIT


def slow_carried(tree, planes, y, x, node=0, margin=0.0):
    margin += slow_margin(tree, planes, y, x, node)
    q, (left, right) = 1 / (1 + np.exp(-2 * margin)), tree.nodes[node, 2:]
    if left == LEAF or not tree.sure[0] <= q <= tree.sure[1]:
        return q
    to_left = q if abs(q - 0.5) <= EPSILON else float(q > 0.5)
    answers = [slow_carried(tree, planes, y, x, child, margin) for child in (left, right)]
    return to_left * answers[0] + (1 - to_left) * answers[1]


def slow_plain(tree, planes, y, x, node=0):
    left, right = tree.nodes[node, 2:]
    if left == LEAF:
        return tree.shares[node]
    q = 1 / (1 + np.exp(-2 * slow_margin(tree, planes, y, x, node)))
    from_left = tree.shares[left] if q < 0.5 - EPSILON else slow_plain(tree, planes, y, x, left)
    from_right = tree.shares[right] if q > 0.5 + EPSILON else slow_plain(tree, planes, y, x, right)
    return q * from_left + (1 - q) * from_right


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("carries_margin", "twin"), [(True, slow_carried), (False, slow_plain)])
def test_probabilities_match_a_recursive_twin(shape, carries_margin, twin):
    rng = np.random.default_rng(1)
    tree, (planes, wanted) = random_tree(SHAPES[shape], carries_margin, rng), random_planes(rng)
    expected = np.zeros(wanted.shape)
    for y, x in np.argwhere(wanted):
        expected[y, x] = twin(tree, planes, y, x)
    np.testing.assert_allclose(probabilities(tree, planes, wanted), expected, atol=1e-3)


def test_samples_arrive_by_epsilon_routing_with_their_parents_margin():
    rng = np.random.default_rng(2)
    tree, (planes, wanted) = random_tree(SHAPES["tree"], True, rng), random_planes(rng)
    weights, margins = arrivals(tree, planes, np.flatnonzero(wanted))
    root = np.array([slow_margin(tree, planes, y, x, 0) for y, x in np.argwhere(wanted)])
    q = 1 / (1 + np.exp(-2 * root))
    going, to_left = (q >= 0.12) & (q <= 0.9), np.where(abs(q - 0.5) <= EPSILON, q, q > 0.5)
    np.testing.assert_allclose(weights[1:3], [going * to_left, going * (1 - to_left)], atol=1e-3)
    both = root + [slow_margin(tree, planes, y, x, 1) for y, x in np.argwhere(wanted)]
    np.testing.assert_allclose(margins[0], root)
    np.testing.assert_allclose(margins[1][weights[1] > 0], both[weights[1] > 0])


def test_pixels_whose_features_would_leave_the_planes_are_not_read():
    rng = np.random.default_rng(3)
    tree, (planes, wanted) = random_tree(SHAPES["tree"], True, rng), random_planes(rng)
    assert probabilities(tree, planes, np.ones_like(wanted))[0, 0] == 0
    with pytest.raises(IndexError):
        arrivals(tree, planes, np.array([0]))


@pytest.mark.parametrize(
    ("field", "index", "value"),
    [
        ("boxes", (0, 0, 0, 0), PLANES),
        ("boxes", (0, 0, 0, 0), -1),
        ("boxes", (0, 0, 1, 2), REACH + 1),
        ("nodes", (0, 1), 10_000),
        ("nodes", (0, 0), -1),
        ("nodes", (1, 2), 1),
        ("nodes", (1, 3), 7),
        ("nodes", (1, 3), LEAF),
        ("shares", 0, np.nan),
    ],
)
def test_a_tree_that_points_outside_its_arrays_is_refused(field, index, value):
    tree = random_tree(SHAPES["tree"], True, np.random.default_rng(4))
    check_tree(tree, PLANES, REACH)
    getattr(tree, field)[index] = value
    with pytest.raises(ValueError, match=r"outside|not"):
        check_tree(tree, PLANES, REACH)


def test_arrays_of_the_wrong_type_or_length_are_refused():
    tree = random_tree(SHAPES["tree"], True, np.random.default_rng(5))
    for wrong in (replace(tree, votes=tree.votes.astype(np.int16)), replace(tree, thresholds=tree.thresholds[1:])):
        with pytest.raises(ValueError, match="wrong type or shape"):
            check_tree(wrong, PLANES, REACH)
