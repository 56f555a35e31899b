from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import Window, build_planes
from irispbt.pbt.tree import check_tree
from irispbt.training.boosting.adaboost import Effort, draw_by_weight
from irispbt.training.boosting.binning import BINS, bin_in_place
from irispbt.training.boosting.growth import Budget, Design, Level, grow_tree
from irispbt.training.boosting.mining import Lesson
from irispbt.training.boosting.splitting import score_splits
from irispbt.training.calibration import fit_confidence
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
    return Lesson(planes, np.pad(np.ones((32, 40), bool), 4), bright ^ np.roll(bright, -4, 1))


@pytest.mark.parametrize("carry_margin", [True, False])
def test_either_rule_learns_and_the_thread_count_changes_nothing(carry_margin):
    design, budget = Design((Level(4), Level(12))), Budget(80, 600, Effort(300, 3000, 0.6), carry_margin)
    trees = []
    for threads in (1, 3):
        with ThreadPoolExecutor(threads) as pool:
            trees.append(grow_tree(WINDOW, design, budget, noisy_blocks, np.random.default_rng(0), pool, int))
    check_tree(trees[0], WINDOW.plane_count, WINDOW.reach)
    lesson = noisy_blocks(np.random.default_rng(1))
    first, second = (probabilities(tree, lesson.planes, lesson.known)[lesson.known] for tree in trees)
    np.testing.assert_array_equal(first, second)
    assert ((first > 0.5) == lesson.positive[lesson.known]).mean() > 0.9


def test_precision_and_recall_treat_equal_scores_together():
    scores, truth = np.array([0.9, 0.8, 0.8, 0.1], np.float32), np.array([True, True, False, True])
    np.testing.assert_allclose(precision_recall(scores, truth), [[0.9, 0.8, 0.1], [1, 2 / 3, 0.75], [1 / 3, 2 / 3, 1]])
    assert precise_threshold(scores, truth) == pytest.approx(0.9)
    assert precise_threshold(scores, ~truth) == 1


def test_confidence_recovers_a_known_logistic_law():
    rng = np.random.default_rng(0)
    signs, weights = np.column_stack([rng.normal([3, -1], [2, 0.5], (20_000, 2)), np.ones(20_000)]), [0.8, -2, -4]
    right = rng.random(len(signs)) < 1 / (1 + np.exp(-signs @ weights))
    np.testing.assert_allclose(fit_confidence(list(zip(signs, right, strict=True))), weights, rtol=0.06)
