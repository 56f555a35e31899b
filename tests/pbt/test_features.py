import numpy as np
import pytest

from irispbt.pbt import planes as layout
from irispbt.pbt.features import POOL_SIZE, feature_pool, feature_values
from irispbt.pbt.planes import TOP, Window, build_planes

WINDOW = Window(reach=6, large_boxes=True, context=2)
INNER = np.s_[6:-6, 6:-6]


@pytest.fixture(scope="module")
def planes():
    grey = np.random.default_rng(0).integers(256, size=(30, 41)).astype(np.uint8)
    built = build_planes(grey, (np.arange(256) // 8).astype(np.int8), WINDOW)
    np.testing.assert_array_equal(built[layout.PIXEL], grey // 8)
    return built


def slow_box(image, height, width):
    shifts = [(dy - height // 2, dx - width // 2) for dy in range(height) for dx in range(width)]
    return np.mean([np.roll(image, shift, (0, 1)) for shift in shifts], axis=0)[INNER]


@pytest.mark.parametrize(
    ("plane", "size"),
    [(layout.BOX_3X3, (3, 3)), (layout.BOX_3X9, (3, 9)), (layout.BOX_9X3, (9, 3)), (layout.BOX_9X9, (9, 9))],
)
def test_box_planes_are_means(planes, plane, size):
    np.testing.assert_allclose(planes[plane][INNER], slow_box(planes[layout.PIXEL], *size), atol=1)


@pytest.mark.parametrize(("first", "size"), [(layout.SMALL_CELLS, 3), (layout.LARGE_CELLS, 9)])
def test_cell_planes_are_histograms_of_gradient_orientation(planes, first, size):
    dy, dx = 2 * np.array(np.gradient(planes[layout.PIXEL].astype(float)))
    strength = np.minimum(2 * (abs(dx) + abs(dy)), TOP)
    diagonal = np.where(dx * dy > 0, 1, 3)
    bins = np.where(5 * abs(dy) <= 2 * abs(dx), 0, np.where(5 * abs(dx) < 2 * abs(dy), 2, diagonal))
    for orientation in range(layout.ORIENTATIONS):
        expected = slow_box(strength * (bins == orientation), size, size)
        np.testing.assert_allclose(planes[first + orientation][INNER], expected, atol=1)


def test_the_pool_is_distinct_features_inside_the_window_on_every_plane():
    pool = feature_pool(WINDOW, np.random.default_rng(0))
    assert len(np.unique(pool, axis=0)) == POOL_SIZE
    assert abs(pool[..., 1:]).max() == WINDOW.reach
    assert set(pool[..., 0].ravel()) == set(range(WINDOW.plane_count))


def test_a_feature_is_one_box_less_another(planes):
    boxes = np.array([[(2, -1, 3), (1, 4, 0)], [(9, 0, -6), (0, 0, 0)]], np.int16)
    values = feature_values(boxes, planes, np.array([10 * 41 + 20]))
    assert values.tolist() == [[planes[2, 9, 23] - planes[1, 14, 20]], [planes[9, 10, 14]]]
