import numpy as np
import pytest

from irispbt.training.rendering import render_clutter, render_samples
from irispbt.training.rendering.variety import hard_shot


@pytest.fixture(scope="module")
def samples():
    return render_samples(60, seed=0)


def test_a_shorter_series_is_the_start_of_a_longer(samples):
    for first, again, other in zip(samples, render_samples(3, seed=0), render_samples(3, seed=1), strict=False):
        assert np.array_equal(first.grey, again.grey)
        assert not np.array_equal(first.grey, other.grey)


def test_some_eyes_are_closed_and_say_only_where_their_lids_meet(samples):
    closed = [sample for sample in samples if not sample.has_iris]
    assert 0 < len(closed) < len(samples) / 4
    assert all(sample.region is None and sample.pupil is None and sample.iris for sample in closed)


def test_open_eyes_vary_and_have_their_pupil_inside_the_iris(samples):
    eyes = [sample for sample in samples if sample.has_iris]
    for eye in eyes:
        assert np.hypot(eye.pupil.x - eye.iris.x, eye.pupil.y - eye.iris.y) + eye.pupil.radius < eye.iris.radius
        assert eye.region.any()
        assert not (eye.mask & ~eye.region).any()
    assert np.mean([eye.mask.any() for eye in eyes]) > 0.95
    assert np.ptp([eye.iris.radius for eye in eyes]) > 50
    assert np.ptp([eye.pupil.radius / eye.iris.radius for eye in eyes]) > 0.45
    assert len({eye.subject for eye in eyes}) == len(eyes)


def test_the_series_has_both_eyes_in_colour_and_in_grey(samples):
    assert {(sample.eye, sample.colour is None) for sample in samples} == {
        (side, is_grey) for side in "LR" for is_grey in (True, False)
    }


def test_the_hard_series_mixes_every_hardship():
    rng = np.random.default_rng(0)
    scenes = [hard_shot(rng)[1] for _ in range(1500)]
    assert 0.3 < np.mean([scene.palette is not None for scene in scenes]) < 0.4
    for trait in ("eyeliner", "cataract", "arcus", "collarette", "contact_lens", "spectacles", "glare"):
        assert 0.04 < np.mean([bool(getattr(scene, trait)) for scene in scenes]) < 0.14, trait
    assert max(np.hypot(*scene.gaze) for scene in scenes) > 48
    frontal = [scene for scene in scenes if np.hypot(*scene.gaze) < 8]
    assert np.mean([scene.pupil_offset[0] * scene.nose > 0 for scene in frontal]) > 0.85


def test_clutter_is_a_seeded_series_with_no_iris():
    clutter = render_clutter(30, seed=0)
    assert not any(picture.has_iris for picture in clutter)
    assert {picture.colour is None for picture in clutter} == {True, False}
    assert all(picture.colour is None or picture.colour.shape == (*picture.grey.shape, 3) for picture in clutter)
    assert min(picture.grey.std() for picture in clutter) > 2
    assert np.array_equal(render_clutter(2, seed=0)[1].grey, clutter[1].grey)
    assert not np.array_equal(render_clutter(2, seed=1)[1].grey, clutter[1].grey)
