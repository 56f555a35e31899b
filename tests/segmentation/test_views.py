"""The kernels that prepare what the trees see, each against plain NumPy."""

from dataclasses import replace
from typing import get_args

import cv2
import numpy as np
import pytest

from irispbt.geometry import Boundary, Circle, Ellipse, Eyelids, Parabola
from irispbt.model import names
from irispbt.pbt.planes import BOX_3X3, TOP
from irispbt.segmentation import region
from irispbt.segmentation.eyelids import FoundLids
from irispbt.segmentation.fitting.canny import canny_edges
from irispbt.segmentation.fitting.peaks import edge_points, promising_rows
from irispbt.segmentation.fitting.rings import Ring, RingPoints
from irispbt.segmentation.light import has_several_hues
from irispbt.segmentation.limbus import step_peaks
from irispbt.segmentation.views import close_up, frame, overview, polar, stack
from irispbt.segmentation.views.distances import ON_CURVE, PER_SAMPLE
from irispbt.segmentation.views.pyramid import Grid, Pyramid
from irispbt.segmentation.views.tones import tone_curve
from irispbt.training.stages import describe

VIEWS = describe(in_colour=False).views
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


@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3)])
def test_a_pattern_is_sampled_as_opencv_samples_it_on_and_off_the_image(shape):
    rng = np.random.default_rng(0)
    grey, pattern = rng.integers(256, size=shape, dtype=np.uint8), rng.normal(0, 12, (2, 9, 40)).astype(np.float32)
    maps = 14.2 + 1.3 * pattern[0], 9.9 + 1.3 * pattern[1]
    expected = cv2.remap(grey, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(Pyramid(grey).sample_pattern(14.2, 9.9, 1.3, tuple(pattern)), expected, atol=2)


def test_tones_rise_and_give_a_dark_capture_the_contrast_of_a_bright_one(eye):
    bright, dark = (tone_curve(grey, (0, 480, 0, 640), VIEWS.frame.tones) for grey in (eye.grey, eye.grey // 4))
    assert (np.diff(bright) >= 0).all()
    assert np.ptp(dark[eye.grey // 4]) > 0.85 * np.ptp(bright[eye.grey])


def test_a_strip_shows_the_mirrored_ray_and_the_step_operators_peaks(eye):
    strip = polar.build_strip(VIEWS.limbus, Pyramid(eye.grey), Circle(320, 240, 110), pupil_radius=40)
    planes, inside, pad = strip.stack, strip.layout.inside, VIEWS.limbus.reach
    angles = strip.layout.angles[pad:-pad]
    twins = [np.argmin(abs(np.exp(1j * angles) - np.exp(1j * (np.pi - angle)))) for angle in angles]
    np.testing.assert_array_equal(planes["mirrored_ray"][:, pad:-pad], planes["box_3x9"][:, pad + np.array(twins)])
    step = np.roll(planes["box_3x3"], -2, 0) - np.roll(planes["box_3x3"], 2, 0)
    peaks = (step > np.roll(step, 1, 0)) & (step >= np.roll(step, -1, 0))
    np.testing.assert_array_equal(step_peaks(strip)[inside], peaks[inside])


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
    built = frame.build_frame(VIEWS.frame, Pyramid(eye.grey), PUPIL, LIMBUS)
    places = np.ix_(np.searchsorted(built.offsets, [-0.9, 0, 0.9]), [20, -20])
    assert built.stack["seen_above"][places].tolist() == [[0, 0], [8, 0], [8, 12]]
    assert built.stack["seen_below"][places].tolist() == [[8, 12], [0, 12], [0, 0]]


@pytest.mark.parametrize("iris_radius", [44, 64])
def test_context_planes_hold_distances_to_the_curves(eye, iris_radius):
    pyramid = Pyramid(eye.grey)
    built = frame.build_frame(replace(VIEWS.frame, iris_radius=iris_radius), pyramid, PUPIL, LIMBUS)
    grid = built.grid
    region.add_context(built, FoundLids(Eyelids(LID, None), np.zeros(grid.shape, np.float32)))
    y, x = np.indices(grid.shape) * grid.step + np.array([grid.top, grid.left])[:, None, None]
    distances = {
        "past_pupil": np.hypot(x - 322, y - 238) - 40,
        "inside_limbus": 110 - np.hypot(x - 320, y - 240),
        "under_upper_lid": y - LID.a * (x - LID.b) ** 2 - LID.c,
    }
    distances["inside_all"] = np.min(list(distances.values()), axis=0)
    for plane, pixels in distances.items():
        expected = (ON_CURVE + PER_SAMPLE * pixels / grid.step).clip(0, TOP)
        np.testing.assert_allclose(built.stack[plane], expected, atol=0.51)

    on_iris = (distances["inside_all"] > 0).astype(np.uint8) * 255
    close = close_up.build_close_up(VIEWS.close_up, pyramid, built, on_iris)
    assert (close.wanted != (close.grid.within(grid).sample(on_iris) > 127)).mean() < 0.002


@pytest.mark.parametrize(
    ("table", "vocabulary"),
    [
        (stack.COLOUR_PLANES, names.ColourPlane),
        (polar.PLANES, names.StripPlane),
        (frame.PLANES, names.FramePlane),
        (region.PLANES, names.RegionPlane),
        (close_up.PLANES, names.CloseUpPlane),
        (overview.PLANES, names.OverviewPlane),
    ],
)
def test_every_plane_that_a_model_may_name_has_code(table, vocabulary):
    assert set(table) == set(get_args(vocabulary))


def test_colour_planes_tell_hues_apart_whatever_the_exposure():
    skin, sclera, blue_iris = (220, 150, 120), (220, 220, 220), (90, 130, 180)
    picture = np.array([[skin, sclera, blue_iris]], np.uint8).repeat(20, 0).repeat(20, 1)
    view = describe(in_colour=True).views.frame
    bright, dim = (stack.Stack(view, image, (0, 20, 0, 60)) for image in (picture, picture // 2))
    for name, order in (("redness", [2, 1, 0]), ("blueness_9x9", [0, 1, 2])):
        assert bright[name][10, 10::20].argsort().tolist() == order
        np.testing.assert_allclose(dim[name][10, 10::20], bright[name][10, 10::20], atol=3)


def test_a_tinted_picture_has_no_colour_and_a_photo_has(eye):
    noise = np.random.default_rng(0).normal(0, 2, (*eye.grey.shape, 3))
    tinted = (eye.grey[..., None] * np.array([0.9, 0.7, 0.95]) + 8 + noise).clip(0, 255).astype(np.uint8)
    assert not has_several_hues(tinted)
    tinted[eye.region, 2] //= 2
    assert has_several_hues(tinted)
