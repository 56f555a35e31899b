import cv2
import numpy as np
import pytest

from irispbt import Segmenter
from irispbt.outputs.iso_crop import crop_box
from irispbt.padding import captured_box
from irispbt.quality.thresholds import PROFILES
from irispbt.training.rendering import render_eye

CROPS = "cropped", "cropped_masked"


@pytest.fixture(scope="module")
def scored(scored_model):
    return Segmenter(scored_model)


def codes(result):
    return [issue.code for issue in result.quality.issues]


@pytest.mark.parametrize("kind", CROPS)
@pytest.mark.parametrize("says_its_kind", [True, False])
@pytest.mark.parametrize(
    ("scene", "issues"),
    [({}, []), ({"iris_x": 135}, ["off_centre"]), ({"iris_y": 362}, ["off_centre"]), ({"blur": 6}, ["blurred"])],
)
def test_a_crop_is_judged_as_its_source(scored, kind, says_its_kind, scene, issues):
    source = scored.segment(render_eye(2, **scene).grey, profile="iso")
    crop = scored.segment(getattr(source, kind), kind if says_its_kind else None, profile="iso")
    assert codes(source) == codes(crop) == issues
    assert crop.quality.usable_iris_area == pytest.approx(source.quality.usable_iris_area, abs=2.5)
    assert (crop.quality.iris_sclera_contrast is None) == (kind == "cropped_masked")


@pytest.mark.parametrize("kind", CROPS)
def test_paint_and_padding_do_not_pass_for_sharpness(released_model, kind):
    segmenter = Segmenter(released_model)
    source = segmenter.segment(render_eye(2, blur=5, iris_x=150).grey)
    assert "blurred" in codes(segmenter.segment(getattr(source, kind), kind))


def test_a_padded_image_is_segmented_as_the_bare_one_and_in_its_own_pixels(segmenter, eye):
    margins = (30, 7), (50, 0)
    bare, padded = segmenter.segment(eye.grey), segmenter.segment(np.pad(eye.grey, margins))
    np.testing.assert_array_equal(padded.mask, np.pad(bare.mask, margins))
    np.testing.assert_array_equal(padded.region, np.pad(bare.region, margins))
    assert (padded.pupil.x - 50, padded.iris.ellipse.y - 30) == pytest.approx((bare.pupil.x, bare.iris.ellipse.y))
    assert crop_box(padded.iris)[2:] == crop_box(bare.iris)[2:]
    np.testing.assert_array_equal(padded.cropped_masked, bare.cropped_masked)


def test_padding_is_found_after_lossy_compression_and_not_in_a_dark_picture(eye):
    encoded = cv2.imencode(".jpg", np.pad(eye.grey, ((0, 0), (43, 0))), [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    assert captured_box(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))[1].start == pytest.approx(43, abs=3)
    assert captured_box(np.pad(eye.grey, 400)) == np.s_[0:1280, 0:1440]


def test_the_edge_of_another_makers_crop_is_no_fault(scored, eye):
    tight = eye.grey[120:360, 165:475]
    assert codes(scored.segment(tight, profile="iso")) == ["off_centre"]
    assert codes(scored.segment(tight, "cropped", profile="iso")) == []


@pytest.mark.parametrize("profile", PROFILES)
def test_public_enrollment_records_pass(segmenter, shared, profile):
    records = sorted(shared.glob("formats/iso19794-6-2011/*.iso"))
    assert "Automatic_Registration_0001Left_Iris.iso" in [record.name for record in records]
    assert [codes(segmenter.segment(record, profile=profile)) for record in records] == [[]] * len(records)
