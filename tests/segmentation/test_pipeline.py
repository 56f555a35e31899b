"""The bundled model, on rendered eyes."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irispbt.errors import NoIrisError
from irispbt.geometry import Circle, Eyelids, circle_gap
from irispbt.model.file import load_model
from irispbt.segmentation import eyelids
from irispbt.segmentation.boundaries import start_from_pupil
from irispbt.segmentation.pipeline import segment
from irispbt.segmentation.views.frame import build_frame
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.rendering import render_eye
from irispbt.training.rendering.samples import UNSEEN_SEED, render_nth_eye

MODEL = load_model()
KNOWN_FAILURE = pytest.mark.xfail(strict=True, reason="a known failure of the bundled model; see its card")


def f1(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def refusal(grey):
    with pytest.raises(NoIrisError) as caught:
        segment(np.ascontiguousarray(grey), MODEL)
    return caught.value.reason


def assert_right(eye):
    found = segment(eye.grey, MODEL)
    assert circle_gap(found.pupil, eye.pupil) < 0.1 * eye.iris.radius
    assert circle_gap(found.iris, eye.iris) < 0.2 * eye.iris.radius
    assert f1(found.region, eye.region) > 0.92


def test_accuracy_floor():
    eyes = [render_nth_eye(UNSEEN_SEED, index, hard=False) for index in range(25)]
    found = [segment(eye.grey, MODEL) for eye in eyes]
    assert np.mean([f1(result.region, eye.region) for eye, result in zip(eyes, found, strict=True)]) > 0.975
    assert np.mean([f1(result.mask, eye.mask) for eye, result in zip(eyes, found, strict=True)]) > 0.96


@pytest.fixture(params=["released", pytest.param("default", marks=KNOWN_FAILURE)])
def either_model(request, released_model):
    return load_model(released_model if request.param == "released" else "default")


def lid_errors(model):
    """For twelve eyes, the upper lid's and the lower's."""
    errors = []
    for seed in range(12):
        eye = render_eye(seed, upper_lid=0.6, lower_lid=0.7)
        found, x = segment(eye.grey, model).eyelids, eye.iris.x + eye.iris.radius * np.array([-0.5, 0, 0.5])
        lids = found.upper, eye.eyelids.upper, found.lower, eye.eyelids.lower
        heights = np.array([lid.a * (x - lid.b) ** 2 + lid.c for lid in lids])
        errors.append(abs(heights[::2] - heights[1::2]).max(axis=1) / eye.iris.radius)
        assert found.upper.a > 0 > found.lower.a
    return np.array(errors)


def test_parabolas_follow_the_lids():
    errors = lid_errors(MODEL)
    assert (np.median(errors, axis=0) < 0.03).all()
    assert errors[:, 1].max() < 0.04


def test_a_faint_upper_margin_is_missed_by_no_more_than_the_way_to_the_lashes_roots(either_model):
    assert lid_errors(either_model)[:, 0].max() < 0.15


def lids_from(scores_of, eye, monkeypatch):
    pupil, limbus = start_from_pupil(Pyramid(eye.grey), eye.iris, MODEL.grey)
    frame = build_frame(MODEL.grey.description.views.frame, Pyramid(eye.grey), pupil.boundary, limbus)
    scores = scores_of(frame).astype(np.float32)
    monkeypatch.setattr(eyelids, "probabilities", lambda tree, planes, wanted: scores * wanted)
    return eyelids.find_eyelids(frame, MODEL.grey).parabolas


def test_faint_scattered_points_make_no_lid(monkeypatch):
    eye, rng = render_eye(1, upper_lid=1.3, lower_lid=1.3, texture=0.3), np.random.default_rng(0)
    assert lids_from(lambda frame: rng.uniform(0, 0.2, frame.grid.shape), eye, monkeypatch) == Eyelids(None, None)


def test_no_lid_is_drawn_across_a_wide_open_eye_with_a_bold_pattern():
    scene = {"upper_lid": 1.2, "lower_lid": 1.1, "texture": 0.3, "texture_reach": 1.2, "lamp": "window"}
    for seed in range(12):
        assert_right(render_eye(seed, (320, 260), iris_radius=90, lamp_offset=0.6, **scene))


def test_a_dim_camera_beneath_the_eye():
    pose = {"gaze": (15, -25), "lower_lid": 0.55, "lower_sag": -0.1, "rim": 0.25, "iris_radius": 60}
    light = {"skin_grey": 70, "sclera_grey": 48, "iris_grey": 22, "pupil_grey": 13, "texture": 0.05, "blur": 1.2}
    for seed in range(6):
        assert_right(render_eye(seed, (220, 200), lamp="spot", lamp_offset=0.4, lamp_size=1.4, **pose, **light))


def test_a_second_edge_on_the_lower_lid_is_no_upper_lid(monkeypatch):
    def two_edges(frame):
        edges = np.zeros(frame.grid.shape)
        edges[np.searchsorted(frame.offsets, [0.3, 0.8])] = 0.95
        return edges

    monkeypatch.setattr(eyelids, "canny_edges", lambda planes, rows: np.ones(planes.shape[1:], bool))
    found = lids_from(two_edges, render_eye(1, upper_lid=1.3, lower_lid=0.9), monkeypatch)
    assert found.upper is None
    assert found.lower is not None


def test_the_mask_drops_glints_and_lashes_and_the_region_keeps_the_lashes():
    eye = render_eye(4, lamp_offset=0.65, lash_droop=1.0, wetness=1)
    found = segment(eye.grey, MODEL)
    glints, lashes = eye.glints & eye.region, eye.lashes & eye.region
    assert found.mask[glints].mean() < 0.05
    assert found.mask[lashes].mean() < 0.2 < 0.8 < found.region[lashes].mean()
    assert found.mask[eye.mask].mean() > 0.85


def test_the_region_keeps_glints_even_on_the_lids_wet_margin(either_model):
    eye = render_eye(4, lamp_offset=0.65, lash_droop=1.0, wetness=1)
    assert segment(eye.grey, either_model).region[eye.glints & eye.region].mean() > 0.9


@pytest.mark.parametrize(
    ("size", "radius"),
    [
        ((160, 120), 20),
        ((480, 360), 20),
        ((640, 480), 640 / 24),
        ((480, 640), 90),
        ((320, 240), 135),
        ((1600, 1200), 400),
    ],
)
def test_finds_the_scale_by_itself(size, radius):
    assert_right(render_eye(5, size, iris_radius=radius))


@pytest.mark.parametrize("place", [{"iris_x": 70}, {"iris_x": 570}, {"iris_y": 70}, {"iris_y": 410}])
def test_an_iris_cut_by_any_edge(place):
    assert_right(render_eye(6, iris_radius=110, **place))


@pytest.mark.parametrize(
    "scene",
    [{"dilation": 0.15}, {"dilation": 0.75}, {"roll": 30}, {"roll": -30}, {"gaze": (30, 0)}, {"spectacles": True}],
)
def test_hard_poses(scene):
    assert_right(render_eye(7, **scene))


def test_an_off_axis_iris_gets_an_upright_ellipse():
    ellipse = segment(render_eye(7, gaze=(35, 0), upper_lid=1.1, lower_lid=1.1).grey, MODEL).iris.ellipse
    assert ellipse.semi_minor / ellipse.semi_major == pytest.approx(math.cos(math.radians(35)), abs=0.08)
    assert ellipse.angle == pytest.approx(90, abs=15)


def test_mirroring_mirrors_the_circles(eye):
    found, mirrored = segment(eye.grey, MODEL), segment(cv2.flip(eye.grey, 1), MODEL)
    for circle, twin in ((found.pupil, mirrored.pupil), (found.iris, mirrored.iris)):
        assert circle_gap(circle, Circle(639 - twin.x, twin.y, twin.radius)) < 0.03 * eye.iris.radius


@pytest.mark.parametrize("radii", [(60, 60), (64, 50), (36, 36)])
def test_two_eyes_are_refused(radii):
    eyes = [render_eye(8 + side, (400, 300), iris_radius=radius).grey for side, radius in enumerate(radii)]
    assert refusal(np.hstack(eyes)) == "multiple_eyes"


def test_refusals_give_their_reason():
    assert refusal(render_eye(9, (120, 90), iris_radius=16).grey) == "too_small"
    assert refusal(np.zeros((1, 1), np.uint8)) == "too_small"
    assert refusal(render_eye(9, upper_lid=0.02, lower_lid=0.42, dilation=0.3).grey) == "occluded"
    assert refusal(render_eye(9, openness=0).grey) in {"not_found", "occluded"}
    assert refusal(np.zeros((480, 640), np.uint8)) == "not_found"
    assert refusal(np.random.default_rng(0).integers(256, size=(480, 640), dtype=np.uint8)) == "not_found"


@given(st.integers(1, 700), st.integers(1, 700), st.floats(0, 1), st.floats(0, 1), st.floats(0.15, 2.5))
def test_any_crop_gives_a_sound_result_or_a_refusal(eye, width, height, across, down, scale):
    x, y = across * width, down * height
    placing = np.array([[scale, 0, x - scale * eye.iris.x], [0, scale, y - scale * eye.iris.y]])
    grey = cv2.warpAffine(eye.grey, placing, (width, height), borderMode=cv2.BORDER_REPLICATE)
    try:
        found = segment(grey, MODEL)
    except NoIrisError:
        return
    assert found.mask.shape == found.region.shape == (height, width)
    assert found.mask.any()
    assert not (found.mask & ~found.region).any()
    assert circle_gap(found.pupil, Circle(found.iris.x, found.iris.y, 0)) < found.iris.radius
    assert circle_gap(found.iris, Circle(x, y, scale * eye.iris.radius)) < 0.4 * scale * eye.iris.radius
