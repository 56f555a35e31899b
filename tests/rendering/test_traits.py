"""Each trait shows where it should, and the labels keep to the picture."""

import cv2
import numpy as np
import pytest

from irispbt.training.rendering import Palette, Scene, render_eye

SIZE = (360, 200)
RADIUS = 50
PLAIN = Scene(iris_radius=RADIUS, upper_lid=1.3, lower_lid=1.3, pupil_offset=(0, 0), lamp="none", blur=0, noise=0)
V, U = (np.indices(SIZE[::-1]) - np.reshape([99.5, 179.5], (2, 1, 1))) / RADIUS
FROM_CENTRE = np.hypot(U, V)


def render(seed=3, **changes):
    return render_eye(seed, SIZE, PLAIN, **changes)


def ring(inner, outer):
    return (inner <= FROM_CENTRE) & (outer > FROM_CENTRE)


def test_colour_has_the_hues_asked_for_and_grey_is_its_luma():
    eye = render(palette=Palette(iris=(60, 110, 170), pupil=(200, 40, 40)), pupil_grey=70)
    assert render().colour is None
    assert (eye.colour.shape, eye.colour.dtype) == ((200, 360, 3), np.uint8)
    assert np.array_equal(eye.grey, cv2.cvtColor(eye.colour, cv2.COLOR_RGB2GRAY))
    for zone, hue in ((ring(0.5, 0.8), (60, 110, 170)), (ring(0, 0.3), (200, 40, 40))):
        mean = eye.colour[zone].mean(axis=0)
        assert mean / mean.sum() == pytest.approx(np.divide(hue, sum(hue)), abs=0.01)
    assert eye.grey[eye.mask].mean() == pytest.approx(render().grey[eye.mask].mean(), abs=1)


@pytest.mark.parametrize("palette", [None, Palette()])
@pytest.mark.parametrize(
    ("trait", "changed", "sign", "spared"),
    [
        ({"cataract": 0.8}, ring(0, 0.33), 1, ring(0.45, 9)),
        ({"arcus": 0.9, "iris_grey": 50}, ring(0.85, 0.92), 1, ring(0, 0.55)),
        ({"inner_tone": 0.5}, ring(0.42, 0.5), -1, ring(0, 0.33) | ring(1.2, 9)),
        ({"contact_lens": 30}, ring(0.75, 0.97), -1, ring(0, 0.36) | ring(1.35, 9)),
        ({"eyeliner": 0.3}, (np.abs(U) < 0.2) & (np.abs(V + 1.45) < 0.08), -1, ring(0, 1)),
        ({"lower_eyeliner": 0.3}, (np.abs(U) < 0.2) & (np.abs(V - 1.5) < 0.05), -1, ring(0, 1)),
    ],
)
def test_a_trait_shows_in_its_place_and_leaves_the_labels(trait, changed, sign, spared, palette):
    eye, plain = render(palette=palette, **trait), render(palette=palette, iris_grey=trait.get("iris_grey", 105))
    change = eye.grey.astype(int) - plain.grey
    assert sign * change[changed].mean() > 20
    assert np.abs(change[spared]).max() <= 2
    assert np.array_equal(eye.region, plain.region)
    assert np.array_equal(eye.mask, plain.mask)


@pytest.mark.parametrize("reflection", [{"room": 1}, {"glare": 1}])
def test_bright_reflections_leave_the_mask_and_faint_ones_stay(reflection):
    lost = 0
    for seed in range(4):
        eye, plain = render(seed, **reflection), render(seed)
        toward_white = (eye.grey.astype(int) - plain.grey) / (270 - plain.grey.astype(int))
        assert np.array_equal(eye.region, plain.region)
        assert toward_white[eye.mask].max(initial=0) < 0.26
        assert toward_white[plain.mask & ~eye.mask].min(initial=1) > 0.22
        lost += (plain.mask & ~eye.mask).sum()
    assert lost > 1000


def test_mascara_hides_more_of_the_iris():
    bare, thick = (render(upper_lid=0.7, lash_droop=1, mascara=mascara) for mascara in (0, 1))
    assert (thick.lashes & thick.region).sum() > 1.5 * (bare.lashes & bare.region).sum()
    assert not (thick.mask & thick.lashes).any()


@pytest.mark.parametrize("side", ["L", "R"])
@pytest.mark.parametrize(
    "pose", [{"gaze": (50, 0)}, {"gaze": (-35, 35)}, {"gaze": (0, -50)}, {"openness": 0.35, "lower_lid": 0.7}]
)
def test_the_region_is_where_the_iris_shows(pose, side):
    palette = Palette(iris=(0.1, 1, 0.1), **dict.fromkeys(["sclera", "skin", "flesh", "pupil"], (1, 0.1, 0.1)))
    greys = dict.fromkeys(["iris_grey", "sclera_grey", "skin_grey", "pupil_grey"], 70)
    eye = render(side=side, palette=palette, lash_count=0, wetness=0, limbus_softness=0.01, **greys, **pose)
    green = eye.colour[..., 1] > 0.5 * eye.colour[..., 0].astype(int) + 10
    inner, outer = (morph(eye.region.view(np.uint8), np.ones((5, 5))) > 0 for morph in (cv2.erode, cv2.dilate))
    assert inner.sum() > 500
    assert green[inner].all()
    assert not green[~outer].any()


@pytest.mark.parametrize(("side", "nose"), [("L", -1), ("R", 1)])
def test_the_caruncle_is_by_the_nose_and_the_lashes_lean_away(side, nose):
    for seed in range(4):
        eye = render(seed, side=side, upper_lid=0.8, lower_lid=0.9, palette=Palette(flesh=(0, 1, 0)))
        flesh = eye.colour[..., 0] < 0.06 * eye.colour[..., 1]
        assert eye.side == side
        assert flesh[nose * U > 1.5].sum() > 50 + 1.5 * flesh[nose * U < -1.5].sum()
        assert nose * U[eye.lashes].mean() < 0


def test_an_unknown_side_is_named():
    with pytest.raises(ValueError, match="'left'"):
        render(side="left")
