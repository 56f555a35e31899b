from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import Window, build_planes
from irispbt.pbt.tree import SPLITS, check_tree
from irispbt.training.boosting.adaboost import BoostingParameters, Learners, draw_by_weight
from irispbt.training.boosting.binning import BINS, bin_in_place
from irispbt.training.boosting.extending import levels_of, with_more_learners
from irispbt.training.boosting.growth import Level, TreeGrower, TreeShape
from irispbt.training.boosting.mining import LabelledPlanes, merge, pick_pixels
from irispbt.training.boosting.splitting import score_splits
from irispbt.training.logistic import fit_logistic
from irispbt.training.precision import precise_threshold, precision_recall

WINDOW = Window(reach=4, large_boxes=True)


def test_bins_agree_with_their_edges():
    rng = np.random.default_rng(0)
    values = np.array([rng.normal(0, spread, 3000).clip(-127, 127) for spread in (0, 1, 8, 70)]).astype(np.int8)
    bins, edges = values.copy(), np.zeros((4, BINS), np.int8)
    bin_in_place(bins, edges)
    np.testing.assert_array_equal(bins[..., None] > np.arange(BINS), values[..., None] > edges[:, None])
    assert len(np.unique(bins[3])) > BINS - 4


def test_split_costs_match_a_slow_twin():
    rng = np.random.default_rng(1)
    drawn, leaves, labels = (
        rng.integers(BINS, size=(3, 400), dtype=np.int8),
        rng.integers(2, size=400),
        rng.random(400) < 0.4,
    )
    costs, cuts = np.zeros(3), np.zeros(3, np.int64)
    score_splits(drawn, ((2 * leaves + labels) * BINS).astype(np.uint16), 2, costs, cuts)

    def slow_cost(above):
        cells = [(leaves == leaf) & (above == side) for leaf in (0, 1) for side in (False, True)]
        return sum(np.sqrt(((cell & labels).sum() + 1) * ((cell & ~labels).sum() + 1)) for cell in cells)

    expected = np.array([[slow_cost(row > cut) for cut in range(BINS)] for row in drawn])
    np.testing.assert_allclose(costs, expected.min(axis=1), rtol=1e-5)
    np.testing.assert_array_equal(cuts, expected.argmin(axis=1))


def test_drawing_by_weight_is_proportional():
    drawn = draw_by_weight(np.array([0, 1, 3, 0, 6], np.float32), 100, np.random.default_rng(0))
    assert np.bincount(drawn).tolist() == [0, 10, 30, 0, 60]


def noisy_blocks(rng):
    """Positive where exactly one of a pixel's block and the block to its right is bright: no one split can tell."""
    bright = np.kron(rng.random((10, 12)) < 0.5, np.ones((4, 4), bool))
    grey = (80 + 90 * bright + rng.normal(0, 12, bright.shape)).clip(0, 255).astype(np.uint8)
    planes = build_planes(grey, (np.arange(256) // 2).astype(np.int8), WINDOW)
    return LabelledPlanes(planes, np.pad(np.ones((32, 40), bool), 4), bright ^ np.roll(bright, -4, 1))


def grown(carry_margin, threads):
    rng = np.random.default_rng(0)
    grower = TreeGrower(WINDOW, TreeShape((Level(4), Level(12))), carry_margin, BoostingParameters(300, 3000, 0.6), rng)
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(grower.passes):
            boxes = grower.features_to_try(600)
            picks = (pick_pixels(grower.tree, noisy_blocks(rng), boxes, 40, rng) for _ in range(80))
            grower.grow(merge(filter(None, picks), grower.tree, boxes, 80 * 40), boxes, pool)
    return grower.tree


@pytest.mark.parametrize("carry_margin", [True, False])
def test_either_rule_learns_and_the_thread_count_changes_nothing(carry_margin):
    trees = [grown(carry_margin, threads) for threads in (1, 3)]
    check_tree(trees[0], WINDOW.plane_count, WINDOW.reach)
    labelled = noisy_blocks(np.random.default_rng(1))
    first, second = (probabilities(tree, labelled.planes, labelled.known)[labelled.known] for tree in trees)
    np.testing.assert_array_equal(first, second)
    assert ((first > 0.5) == labelled.positive[labelled.known]).mean() > 0.9


def test_learners_that_are_added_to_a_node_leave_every_other_nodes_as_they_were():
    tree, boxes = grown(True, 1), np.zeros((1, 2, 3), np.int16)
    assert [level.tolist() for level in levels_of(tree)] == [[0], [1, 2]]
    added = Learners(*np.zeros((2, 3, SPLITS), int), np.full((3, 2**SPLITS), 7, np.int8))
    longer = with_more_learners(tree, 1, added, boxes, np.zeros((1, BINS), np.int8))
    check_tree(longer, WINDOW.plane_count, WINDOW.reach)
    before, after = ([one.votes[first:stop].tolist() for first, stop in one.nodes[:, :2]] for one in (tree, longer))
    assert after == [before[0], before[1] + added.votes.tolist(), before[2]]


def test_precision_and_recall_treat_equal_scores_together():
    scores, truth = np.array([0.9, 0.8, 0.8, 0.1], np.float32), np.array([True, True, False, True])
    np.testing.assert_allclose(precision_recall(scores, truth), [[0.9, 0.8, 0.1], [1, 2 / 3, 0.75], [1 / 3, 2 / 3, 1]])
    assert precise_threshold(scores, truth) == pytest.approx(0.9)
    assert precise_threshold(scores, ~truth) == 1


def test_regression_recovers_a_known_logistic_law():
    rng = np.random.default_rng(0)
    features = rng.normal([3, -1], [2, 0.5], (20_000, 2))
    right = rng.random(len(features)) < 1 / (1 + np.exp(4 - features @ [0.8, -2]))
    np.testing.assert_allclose(np.append(*fit_logistic(features, right)), [0.8, -2, -4], rtol=0.06)
