"""The kernels that prepare what the trees see, each against plain NumPy."""

import cv2
import numpy as np
import pytest

from irispbt.geometry import Boundary, Circle, Ellipse, Eyelids, Parabola
from irispbt.pbt.planes import BOX_3X3, BOX_3X9, TOP
from irispbt.segmentation import frame as layout
from irispbt.segmentation import limbus, occluders, region
from irispbt.segmentation.canny import canny_edges
from irispbt.segmentation.peaks import edge_points, promising_rows
from irispbt.segmentation.polar import PAD, POSITION_PLANES, RAYS
from irispbt.segmentation.pyramid import Grid, Pyramid
from irispbt.segmentation.rings import Ring, RingPoints
from irispbt.segmentation.tones import tone_curve

PUPIL = Boundary(322, 238, 40, Ellipse(322, 238, 40, 40, 0))
IRIS = Boundary(320, 240, 110, Ellipse(320, 240, 110, 110, 0))
# Sure points low on the right and high on the left, a doubtful one beside the first, and one that is off the ring.
POINTS = np.radians([30, 225, 30, 100]), np.array([1, 1, 1, 0.7]), np.array([1, 1, 0.5, 1])
LIMBUS = Ring(IRIS, 2.5, 1, RingPoints(IRIS, *POINTS))
LID = Parabola(0.003, 330, 160)


@pytest.mark.parametrize("step", [0.7, 1.9, 5.3, 13])
def test_every_halving_keeps_the_images_coordinates(step):
    y, x = np.indices((121, 135))
    grid = Grid.centred(66.2, 61.7, step, (5, 5))
    rows, columns = np.indices(grid.shape) * step
    sampled = Pyramid((x + y).astype(np.uint8)).sample(grid)
    np.testing.assert_allclose(sampled, grid.left + columns + grid.top + rows, atol=1)


def test_a_pattern_is_sampled_as_opencv_samples_it_on_and_off_the_image():
    rng = np.random.default_rng(0)
    grey, pattern = rng.integers(256, size=(20, 30), dtype=np.uint8), rng.normal(0, 12, (2, 9, 40)).astype(np.float32)
    maps = 14.2 + 1.3 * pattern[0], 9.9 + 1.3 * pattern[1]
    expected = cv2.remap(grey, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(Pyramid(grey).sample_pattern(14.2, 9.9, 1.3, tuple(pattern)), expected, atol=2)


def test_tones_rise_and_give_a_dark_capture_the_contrast_of_a_bright_one(eye):
    bright, dark = (tone_curve(grey, 0, 480, 0, 640) for grey in (eye.grey, eye.grey // 4))
    assert (np.diff(bright) >= 0).all()
    assert np.ptp(dark[eye.grey // 4]) > 0.85 * np.ptp(bright[eye.grey])


def test_a_strip_shows_the_mirrored_ray_and_the_step_operators_peaks(eye):
    strip = limbus.limbus_strip(Pyramid(eye.grey), Circle(320, 240, 40), 110)
    planes, inside = strip.planes, strip.layout.inside
    angles = strip.layout.angles[PAD:-PAD]
    twins = [np.argmin(abs(np.exp(1j * angles) - np.exp(1j * (np.pi - angle)))) for angle in angles]
    mirrored = planes[limbus.WINDOW.first_context + POSITION_PLANES]
    np.testing.assert_array_equal(mirrored[:, PAD : PAD + RAYS], planes[BOX_3X9][:, PAD + np.array(twins)])
    step = np.roll(planes[BOX_3X3], -2, 0) - np.roll(planes[BOX_3X3], 2, 0)
    peaks = (step > np.roll(step, 1, 0)) & (step >= np.roll(step, -1, 0))
    np.testing.assert_array_equal(strip.find_candidates(planes, inside.any(axis=1))[inside], peaks[inside])


def test_canny_on_some_rows_finds_the_strong_edges_that_it_finds_on_all():
    planes = np.zeros((BOX_3X3 + 1, 90, 60), np.int8)
    cv2.circle(planes[BOX_3X3].view(np.uint8), (30, 45), 25, 80, -1)
    scores = np.zeros((90, 60), np.float32)
    scores[[20, 21, 30, 60, 70], 7] = 0.5
    rows = promising_rows(scores)
    everywhere = canny_edges(planes, np.ones(90, bool))
    assert np.flatnonzero(rows).tolist() == [20, 21, 30, 60, 70]
    assert everywhere[rows].any()
    np.testing.assert_array_equal(canny_edges(planes, rows)[rows], everywhere[rows])


def test_an_edge_point_is_a_peak_of_the_scores_beside_a_candidate():
    scores, candidates = np.zeros((20, 3), np.float32), np.zeros((20, 3), bool)
    scores[8:11] = [[0.3, 0.3, 0.01], [0.9, 0.9, 0.05], [0.8, 0.8, 0.01]]
    candidates[[11, 14, 9], [0, 1, 2]] = True
    points = edge_points(scores, promising_rows(scores), candidates, np.arange(3.0), np.arange(20.0))
    np.testing.assert_allclose(points, [[0], [9.25], [0.9]], rtol=1e-6)


def test_context_planes_hold_how_much_limbus_was_seen_beyond_each_row(eye):
    planes = layout.build_frame(Pyramid(eye.grey), PUPIL, LIMBUS).planes
    rows = np.searchsorted(layout.OFFSETS, [-0.9, 0, 0.9])
    assert planes[layout.SEEN_ABOVE][np.ix_(rows, [20, -20])].tolist() == [[0, 0], [8, 0], [8, 12]]
    assert planes[layout.SEEN_BELOW][np.ix_(rows, [20, -20])].tolist() == [[8, 12], [0, 12], [0, 0]]


def test_context_planes_hold_distances_to_the_curves(eye):
    pyramid = Pyramid(eye.grey)
    frame = layout.build_frame(pyramid, PUPIL, LIMBUS)
    region.add_context(frame, Eyelids(LID, None))
    y, x = np.indices(frame.grid.shape) * frame.grid.step + np.array([frame.grid.top, frame.grid.left])[:, None, None]
    distances = {
        layout.PAST_PUPIL: np.hypot(x - 322, y - 238) - 40,
        layout.INSIDE_LIMBUS: 110 - np.hypot(x - 320, y - 240),
        layout.UNDER_UPPER: y - LID.a * (x - LID.b) ** 2 - LID.c,
    }
    distances[layout.INSIDE_ALL] = np.min(list(distances.values()), axis=0)
    for plane, pixels in distances.items():
        expected = (layout.ON_CURVE + layout.PER_SAMPLE * pixels / frame.grid.step).clip(0, TOP)
        np.testing.assert_allclose(frame.planes[plane], expected, atol=0.51)

    on_iris = (distances[layout.INSIDE_ALL] > 0).astype(np.uint8) * 255
    close = occluders.close_up(pyramid, frame, on_iris)
    assert (close.wanted != (close.grid.within(frame.grid).sample(on_iris) > 127)).mean() < 0.002
