import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irispbt.geometry import Circle
from irispbt.training.rendering import Palette, Scene, render_eye

SMALL = (240, 180)
WIDE_OPEN = Scene(iris_radius=60, upper_lid=1.3, lower_lid=1.3, pupil_irregularity=0)
EVERY_TRAIT = Scene(
    side="L",
    palette=Palette(),
    face_edge=4,
    contact_lens=90,
    **dict.fromkeys(["socket", "brow", "arcus", "cataract", "eyeliner", "eye_shadow", "room", "glare", "flare"], 0.4),
)


def distance_from(circle, shape):
    y, x = np.indices(shape)
    return np.hypot(x - circle.x, y - circle.y)


def test_a_seed_always_gives_the_same_eye():
    assert np.array_equal(render_eye(5, SMALL).grey, render_eye(5, SMALL).grey)
    assert not np.array_equal(render_eye(5, SMALL).grey, render_eye(6, SMALL).grey)


@pytest.mark.parametrize(
    ("changes", "greys", "usable"),
    [
        ({}, [140, 142, 114, 129, 151, 98, 91, 109, 152, 178, 91, 87, 149, 159, 160, 140], 4375),
        (
            {"spectacles": True, "hood": 0.1, "lamp": "window", "gaze": (20, 5)},
            [144, 176, 166, 135, 198, 189, 139, 191, 134, 181, 102, 124, 140, 157, 171, 149],
            3882,
        ),
    ],
)
def test_a_seed_gives_the_eye_that_it_gave_in_the_first_release(changes, greys, usable):
    eye = render_eye(5, SMALL, **changes)
    # Processors round differently.
    assert eye.grey[20::45, 20::60].ravel().tolist() == pytest.approx(greys, abs=1)
    assert eye.mask.sum() == pytest.approx(usable, abs=3)


def test_an_ordinary_eye_is_brighter_from_pupil_to_iris_to_sclera(eye):
    assert eye.grey.shape == (480, 640)
    assert eye.grey.dtype == np.uint8
    from_iris = distance_from(eye.iris, eye.grey.shape) / eye.iris.radius
    beside = (from_iris > 1.1) & (from_iris < 1.3) & (np.abs(np.arange(480) - eye.iris.y) < 20)[:, None]
    pupil = np.median(eye.grey[distance_from(eye.pupil, eye.grey.shape) < eye.pupil.radius])
    assert pupil + 40 < np.median(eye.grey[eye.mask]) < np.median(eye.grey[beside]) - 30


def test_the_circles_are_those_asked_for():
    eye = render_eye(1, SMALL, iris_x=100.5, iris_y=80, iris_radius=50, dilation=0.6, pupil_offset=(0.1, 0), roll=90)
    assert eye.iris == Circle(100.5, 80, 50)
    assert (eye.pupil.x, eye.pupil.y, eye.pupil.radius) == pytest.approx((100.5, 85, 30))


@pytest.mark.parametrize("roll", [0, -20])
def test_the_circles_and_parabolas_enclose_the_region(roll):
    eye = render_eye(3, SMALL, WIDE_OPEN, upper_lid=0.6, lower_lid=0.7, roll=roll)
    y, x = np.indices(eye.grey.shape)
    upper, lower = (lid.a * (x - lid.b) ** 2 + lid.c for lid in (eye.eyelids.upper, eye.eyelids.lower))
    ring = (distance_from(eye.iris, y.shape) <= 60) & (distance_from(eye.pupil, y.shape) > eye.pupil.radius)
    assert eye.eyelids.upper.a > 0 > eye.eyelids.lower.a
    assert (eye.region != (ring & (y > upper) & (y < lower))).sum() < 0.03 * eye.region.sum()
    assert eye.region.sum() < 0.85 * ring.sum()


def test_the_picture_has_the_pupils_edge_where_the_label_does():
    eye = render_eye(4, SMALL, WIDE_OPEN, pupil_irregularity=0.08, lamp="none", texture=0, gaze=(25, 0))
    near = distance_from(eye.iris, eye.grey.shape) < 40
    dark, pupil = near & (eye.grey < 50), near & ~eye.region
    assert (dark != pupil).sum() < 0.06 * pupil.sum()


def test_side_gaze_narrows_the_iris():
    region = render_eye(4, SMALL, WIDE_OPEN, gaze=(30, 0)).region
    assert region.any(axis=0).sum() / region.any(axis=1).sum() == pytest.approx(np.cos(np.radians(30)), abs=0.02)


def test_lashes_and_glints_are_labelled_where_they_are_drawn():
    scene = Scene(iris_radius=60, lash_droop=1, lamp="spot", lamp_offset=0.65, upper_lid=0.7, noise=0, blur=0)
    eye = render_eye(2, SMALL, scene)
    no_lashes, no_lamp = render_eye(2, SMALL, scene, lash_darkness=0), render_eye(2, SMALL, scene, lamp="none")
    darkening = 1 - eye.grey / no_lashes.grey
    assert (eye.lashes & eye.region).sum() > 100
    assert darkening[eye.lashes & eye.region].min() > 0.2
    assert darkening[eye.mask].max() < 0.27
    lamp = eye.glints & ~no_lamp.glints & ~eye.lashes
    assert (lamp & eye.region).any()
    assert (eye.grey[lamp].astype(int) - no_lamp.grey[lamp]).min() > 20
    assert not (eye.mask & (eye.lashes | eye.glints)).any()


def test_closing_the_eye_shrinks_the_region_to_nothing():
    areas = [render_eye(0, SMALL, openness=openness).region.sum() for openness in (1, 0.6, 0.3, 0)]
    assert areas[0] > areas[1] > areas[2] > areas[3] == 0


@settings(max_examples=25)
@given(
    size=st.tuples(st.integers(1, 160), st.integers(1, 160)),
    x=st.floats(-200, 300),
    y=st.floats(-200, 300),
    radius=st.floats(5, 200),
    lamp=st.sampled_from(["spot", "ring", "window"]),
    scene=st.sampled_from([Scene(), EVERY_TRAIT]),
)
def test_the_iris_may_lie_anywhere(size, x, y, radius, lamp, scene):
    eye = render_eye(0, size, scene, iris_x=x, iris_y=y, iris_radius=radius, lamp=lamp, spectacles=True, stray_hairs=2)
    assert {layer.shape for layer in (eye.grey, eye.region, eye.mask, eye.lashes, eye.glints)} == {size[::-1]}
    assert not (eye.mask & ~eye.region).any()
    assert (distance_from(eye.iris, eye.grey.shape)[eye.region] <= radius + 0.01).all()
