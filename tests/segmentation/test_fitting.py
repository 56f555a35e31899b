from dataclasses import astuple

import cv2
import numpy as np
import pytest

from irispbt.geometry import Circle
from irispbt.segmentation import pupil
from irispbt.segmentation.fitting.least_squares import refine
from irispbt.segmentation.fitting.parabolas import fit_lids
from irispbt.segmentation.fitting.rings import RingPoints, fit_ring
from irispbt.segmentation.otsu import otsu_threshold

ORIGIN = Circle(100, 80, 50)
TURN = np.linspace(0, 2 * np.pi, 64, endpoint=False)


def fit(points):
    offsets = (points - complex(ORIGIN.x, ORIGIN.y)) / ORIGIN.radius
    return fit_ring(RingPoints(ORIGIN, np.angle(offsets), abs(offsets), np.ones(len(points))), pupil.RULES)


def test_a_circle_is_found_among_as_many_outliers():
    rng = np.random.default_rng(0)
    outliers = 100 + 80j + rng.uniform(5, 48, 64) * np.exp(1j * TURN)
    found = fit(np.concatenate([104 + 77j + 21 * np.exp(1j * TURN), outliers])).boundary
    assert (found.x, found.y, found.radius) == pytest.approx((104, 77, 21), abs=0.3)


@pytest.mark.parametrize("angle", [20, 90, 150])
def test_an_ellipse_turns_clockwise_on_screen(angle):
    points = 102 + 81j + (23 * np.cos(TURN) + 18j * np.sin(TURN)) * np.exp(1j * np.radians(angle))
    found = fit(points).boundary
    assert astuple(found.ellipse) == pytest.approx((102, 81, 23, 18, angle), abs=0.3)
    assert (found.x, found.y, found.radius) == pytest.approx((102, 81, 20.5), abs=0.5)


def test_too_few_points_give_no_ring():
    assert fit(np.array([110 + 80j, 100 + 90j])) is None


def test_refining_with_a_wide_tolerance_is_weighted_least_squares():
    rng = np.random.default_rng(1)
    system, weights, found = rng.normal(size=(30, 5)), rng.random(30), np.zeros(4)
    refine(system, weights, np.zeros((4, 2)), 1e6, found)
    scaled = system * np.sqrt(weights)[:, None]
    np.testing.assert_allclose(found, np.linalg.lstsq(scaled[:, :4], scaled[:, 4])[0], atol=1e-8)


def test_both_lids_are_found_and_open_toward_each_other():
    x = np.linspace(-0.8, 0.8, 40)
    clutter = np.random.default_rng(2).uniform(-0.9, 0.9, 40)
    y = np.concatenate([0.3 * (x - 0.1) ** 2 - 0.7, -0.2 * x**2 + 0.8, clutter])
    lids = fit_lids(ORIGIN, np.tile(x, 3), y, np.ones(120))
    for lid, (a, b, c) in ((lids.upper, (0.3 / 50, 105, 45)), (lids.lower, (-0.2 / 50, 100, 120))):
        assert lid.a == pytest.approx(a, rel=0.1)
        assert (lid.b, lid.c) == pytest.approx((b, c), abs=1)


def test_a_straight_lid_keeps_a_finite_vertex_and_an_unseen_one_is_none():
    x = np.linspace(-0.7, 0.7, 40)
    lids = fit_lids(ORIGIN, x, 0.2 * x - 0.6, np.ones(40))
    heights = lids.upper.a * (100 + 50 * x - lids.upper.b) ** 2 + lids.upper.c
    assert lids.lower is None
    assert lids.upper.a > 0
    np.testing.assert_allclose(heights, 80 + 50 * (0.2 * x - 0.6), atol=0.6)


@pytest.mark.parametrize("seed", range(5))
def test_otsu_splits_a_band_as_opencv_does(seed):
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(30, 12, 900), rng.normal(80, 15, 600)]).clip(0, 127).astype(np.int8)
    band = rng.random(len(values)) < 0.7
    expected, _ = cv2.threshold(values[band].view(np.uint8), 0, 255, cv2.THRESH_OTSU)
    np.testing.assert_array_equal(values[band] > otsu_threshold(values, band), values[band] > expected)
