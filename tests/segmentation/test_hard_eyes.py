"""Both bundled models, on the kinds of eye and light that are hard."""

import cv2
import numpy as np
import pytest

from irispbt import NoIrisError, Segmenter
from irispbt.geometry import circle_gap
from irispbt.training.rendering import Palette, render_eye
from irispbt.training.tolerances import f1_score

SEEDS = range(4)
KINDS = {
    "eyeliner": {"eyeliner": 0.35, "lower_eyeliner": 0.25, "mascara": 0.8},
    "cataract": {"cataract": 0.8},
    "bright pupil": {"pupil_grey": 190, "lamp": "spot"},
    "arcus": {"arcus": 0.8},
    "two tones": {"inner_tone": 0.55, "collarette": 0.3},
    "printed lens": {"contact_lens": 70},
    "glare": {"spectacles": True, "glare": 0.5},
    "bare lid in mid-blink": {"lash_count": 0, "lash_line": 0.05, "openness": 0.7},
    "side gaze": {"gaze": (45, 0), "upper_lid": 1.05, "lower_lid": 1.1},
    "blue": {"palette": Palette(iris=(100, 120, 145))},
    "dark brown, by a window": {"palette": Palette(iris=(70, 42, 28)), "iris_grey": 45, "room": 0.6},
}


@pytest.fixture(scope="module", params=["default", "rendered"])
def model(request):
    return Segmenter(request.param)


def eyes(**scene):
    return [render_eye(seed, (400, 300), iris_radius=62, **scene) for seed in SEEDS]


def picture(eye):
    return eye.grey if eye.colour is None else eye.colour


def codes(result):
    return {issue.code for issue in result.quality.issues}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_segmented(model, kind):
    for eye in eyes(**KINDS[kind]):
        found = model.segment(picture(eye))
        assert circle_gap(found.iris, eye.iris) < 0.15 * eye.iris.radius
        assert f1_score(eye.region, found.region) > 0.88


def test_a_pupil_that_cannot_be_seen_is_a_guess_and_never_acceptable(model):
    for eye in eyes(palette=Palette(iris=(40, 30, 28)), iris_grey=20, lamp="none"):
        black, inside = eye.colour.copy(), np.zeros(eye.grey.shape, np.uint8)
        cv2.circle(inside, (round(eye.pupil.x), round(eye.pupil.y)), round(eye.pupil.radius) + 3, 1, -1)
        black[(inside > 0) | eye.region] = 22, 17, 16
        found = model.segment(black)
        assert circle_gap(found.iris, eye.iris) < 0.15 * eye.iris.radius
        assert "pupil_not_seen" in codes(found)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_an_eye_that_is_not_upright_is_told_so(model, turns):
    assert all("not_upright" in codes(model.segment(np.rot90(eye.grey, turns))) for eye in eyes())


@pytest.mark.parametrize("roll", [-30, 0, 30])
def test_roll_is_no_fault(model, roll):
    assert not any("not_upright" in codes(model.segment(eye.grey)) for eye in eyes(roll=roll))


def test_the_side_is_mostly_named_never_wrongly_and_a_mirror_swaps_it(model):
    greys = [render_eye(seed, side="L", socket=0.5, pupil_offset=(-0.04, 0)).grey for seed in range(8)]
    for side, pictures in (("left", greys), ("right", [cv2.flip(grey, 1) for grey in greys])):
        called = [model.segment(grey).side for grey in pictures]
        assert (called.count(side) >= 5, set(called) <= {side, "unknown"}) == (True, True), called


@pytest.mark.parametrize("scene", [{"openness": 0, "lash_droop": 0.8}, {"openness": 0.2, "lower_lid": 0.45}])
def test_closed_and_nearly_closed_eyes_are_refused_as_occluded(model, scene):
    for eye in eyes(**scene):
        with pytest.raises(NoIrisError) as refused:
            model.segment(eye.grey)
        assert refused.value.reason == "occluded"


def test_grey_saved_as_rgb_gives_the_grey_result(model, eye):
    assert model.segment(np.dstack([eye.grey] * 3)).iris == model.segment(eye.grey).iris
