from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irispbt import Circle, Eyelids, Parabola, Thresholds
from irispbt.quality.crops import margin_adequacy
from irispbt.quality.measures import entropy, pupil_circularity
from irispbt.quality.sharpness import sharpness
from irispbt.training.rendering import render_eye
from tests.outputs.labelled import distances, result_of

QUARTER = np.array([[0, 1, 1, 2, 2], [1, 2, 4, 5, 5], [1, 4, 5, 3, 0], [2, 5, 3, -12, -24], [2, 5, 0, -24, -40]])
FILTER = np.pad(QUARTER, (0, 4), mode="reflect")


def flat(eye, pupil=20, iris=100, sclera=180):
    """The eye in three known greys, with everything that a measure should pass over in white."""
    grey = np.where(distances(eye.grey.shape, eye.iris) > eye.iris.radius, sclera, 255)
    grey[distances(eye.grey.shape, eye.pupil) <= eye.pupil.radius] = pupil
    grey[eye.mask] = iris
    return replace(eye, grey=grey.astype(np.uint8))


def codes(result):
    return [issue.code for issue in result.quality.issues]


def test_an_ordinary_eye_is_acceptable(eye):
    quality = result_of(eye).quality
    assert quality.acceptable
    assert quality.issues == ()


def test_geometric_measures():
    quality = result_of(render_eye(1, iris_radius=100, dilation=0.45, pupil_offset=(0.03, 0.04))).quality
    assert (quality.iris_radius, quality.pupil_dilation, quality.concentricity) == pytest.approx((100, 45, 95))


@pytest.mark.parametrize("scene", [{}, {"openness": 0.6}, {"iris_x": 30}, {"iris_y": 470}, {"iris_radius": 230}])
def test_usable_area_counts_the_mask_against_the_whole_ring(scene):
    eye = render_eye(1, **scene)
    ring = np.pi * (eye.iris.radius**2 - eye.pupil.radius**2)
    assert result_of(eye).quality.usable_iris_area == pytest.approx(100 * eye.mask.sum() / ring, abs=0.6)


def test_contrasts_of_known_greys(eye):
    quality = result_of(flat(eye)).quality
    assert quality.iris_sclera_contrast == pytest.approx(100 * 80 / 240, abs=0.001)
    assert quality.iris_pupil_contrast == pytest.approx(100 * 2 / 2.75, abs=0.001)
    assert result_of(flat(eye, pupil=120)).quality.iris_sclera_contrast == 0


def test_lids_are_left_out_of_every_zone(eye):
    slit = Eyelids(Parabola(1e-6, 0, eye.pupil.y - 8), Parabola(-1e-6, 0, eye.pupil.y + 8))
    in_view = np.abs(np.arange(480)[:, None] - eye.pupil.y) < 8
    squint = replace(eye, eyelids=slit, mask=eye.mask & in_view, grey=np.where(in_view, flat(eye).grey, 255))
    covered, clear = result_of(squint).quality, result_of(flat(eye)).quality
    assert covered.iris_sclera_contrast == clear.iris_sclera_contrast
    assert covered.iris_pupil_contrast == clear.iris_pupil_contrast


def test_each_contrast_reads_its_own_half_of_the_iris(eye):
    grey = flat(eye).grey
    grey[eye.mask & (distances(grey.shape, eye.iris) > (eye.pupil.radius + eye.iris.radius) / 2)] = 140
    quality = result_of(replace(eye, grey=grey)).quality
    assert quality.iris_sclera_contrast == pytest.approx(100 * 40 / 280, abs=0.001)
    assert quality.iris_pupil_contrast == pytest.approx(100 * 2 / 2.75, abs=0.001)


@pytest.mark.parametrize(("rays", "radius"), [(64, 10), (360, 90)])
def test_circularity_of_a_known_wobble_is_the_same_at_any_scale(rays, radius):
    angles = np.linspace(0, 2 * np.pi, rays, endpoint=False)
    assert pupil_circularity(np.full(rays, radius)) == pytest.approx(100)
    assert pupil_circularity(radius * (1 + 0.06 * np.cos(3 * angles))) == pytest.approx(100 - 6**2 / 4)
    assert pupil_circularity(radius * (1 + 0.06 * np.cos(17 * angles))) == pytest.approx(100)
    assert pupil_circularity(radius * (1 + 0.5 * np.cos(2 * angles))) == 0


@pytest.mark.parametrize(("levels", "bits"), [(1, 0), (2, 1), (64, 6), (256, 8)])
@pytest.mark.parametrize("rows", [100, 3000])
def test_entropy_of_evenly_used_greys(levels, bits, rows):
    assert entropy(np.tile(np.arange(512) % levels, (rows, 1)).astype(np.uint8)) == pytest.approx(bits)


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [(320, 240, 100), (129.5, 240, 50), (509.5, 240, 50), (320, 104.5, 25), (320, 374.5, 25), (50, 240, 0)],
)
def test_the_narrowest_margin_decides(x, y, expected):
    assert margin_adequacy(Circle(x, y, 100), (480, 640), np.s_[0:480, 0:640], is_crop=False) == pytest.approx(expected)


@given(st.integers(9, 40), st.integers(9, 40), st.sampled_from([2, 20, 256]))
def test_sharpness_equals_its_slow_twin(height, width, levels):
    grey = np.random.default_rng(0).integers(256 - levels, 256, (height, width), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(grey, (9, 9))[::4, ::4]
    power = np.mean((windows * FILTER).sum(axis=(2, 3)) ** 2)
    assert sharpness(grey) == pytest.approx(100 * power**2 / (power**2 + 1_800_000**2))


def test_sharpness_falls_with_blur_and_survives_sampling(eye):
    scores = [sharpness(cv2.GaussianBlur(eye.grey, (0, 0), sigma)) for sigma in (0.3, 1, 2, 4)]
    assert scores == sorted(set(scores), reverse=True)
    assert sharpness(np.pad(eye.grey, ((0, 2400), (0, 1280)), "symmetric")) == pytest.approx(scores[0], rel=0.15)


def test_sharpness_of_a_public_capture(shared):
    grey = cv2.imread(str(shared / "formats/jpeg2000/info_right_registration.jp2"), cv2.IMREAD_GRAYSCALE)
    assert sharpness(grey) == pytest.approx(59, abs=0.5)
    assert sharpness(cv2.GaussianBlur(grey, (0, 0), 2)) == pytest.approx(4.5, abs=0.2)


@pytest.mark.parametrize(
    ("scene", "code", "advice"),
    [
        ({"openness": 0.55}, "eye_not_open", "Open the eye wider"),
        ({"iris_radius": 70}, "too_far", "Move closer"),
        ({"iris_x": 130}, "off_centre", "Centre the eye"),
        ({"blur": 4}, "blurred", "Hold still"),
        ({"dilation": 0.17}, "pupil_too_small", "Dim"),
        ({"dilation": 0.73}, "pupil_too_large", "Brighten"),
        ({"pupil_offset": (0.13, 0)}, "pupil_off_centre", "Look straight"),
        ({"pupil_grey": 85}, "low_contrast", "lighting"),
    ],
)
def test_each_fault_raises_its_issue_alone(scene, code, advice):
    quality = result_of(render_eye(2, **scene)).quality
    assert [issue.code for issue in quality.issues] == [code]
    assert advice in quality.issues[0].message
    assert not quality.acceptable


def test_exposure_and_sclera_contrast_are_gated(eye):
    assert "poor_exposure" in codes(result_of(replace(eye, grey=eye.grey // 4)))
    assert "low_contrast" in codes(result_of(flat(eye, sclera=104)))
    assert codes(result_of(flat(eye, pupil=95, sclera=100))).count("low_contrast") == 1


def test_a_measure_that_cannot_be_computed_is_none_and_an_issue():
    result = result_of(render_eye(1, (150, 150), iris_radius=100))
    assert result.quality.iris_sclera_contrast is None
    assert "not_measurable" in codes(result)
    assert "low_contrast" not in codes(result)


def test_paint_does_not_fail_a_cropped_and_masked_image(eye):
    painted = flat(eye, sclera=100)
    assert {"poor_exposure", "low_contrast"} <= set(codes(result_of(painted)))
    quality = result_of(painted, kind="cropped_masked").quality
    assert quality.acceptable
    assert quality.iris_sclera_contrast is quality.grey_scale_utilisation is None


def test_thresholds_are_settings_and_pass_at_their_value(eye):
    radius = result_of(eye).quality.iris_radius
    assert codes(result_of(eye, thresholds=Thresholds(min_iris_radius=radius))) == []
    assert codes(result_of(eye, thresholds=Thresholds(min_iris_radius=radius + 0.01))) == ["too_far"]


@pytest.mark.parametrize("setting", [{"min_sharpness": np.nan}, {"min_iris_radius": -1}, {"min_pupil_dilation": 71}])
def test_a_senseless_threshold_is_refused_by_name(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Thresholds(**setting)
