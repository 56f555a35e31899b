import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

import irispbt
from irispbt import (
    BadImageError,
    BadRequestError,
    ModelError,
    NoIrisError,
    Segmenter,
    Thresholds,
    TooLargeError,
)
from irispbt.outputs.iso_crop import crop_box
from irispbt.outputs.table import INCLUDES
from irispbt.training.rendering import render_eye
from tests.formats.files import record_2005, record_2011, saved
from tests.outputs.labelled import reply_of

RIGHT, LEFT = 1, 2


def circles(found, left=0, top=0):
    return [value for c in (found.pupil, found.iris) for value in (c.x + left, c.y + top, c.radius)]


@pytest.fixture(scope="module")
def result(segmenter, eye):
    return segmenter.segment(eye.grey)


def test_an_eye_is_found_where_it_was_drawn(segmenter, eye, result):
    assert circles(result) == pytest.approx(circles(eye), abs=0.05 * eye.iris.radius)
    assert (result.width, result.height, result.model) == (640, 480, segmenter.model_name)
    assert result.mask.dtype == result.region.dtype == bool
    assert result.mask.shape == result.region.shape == (480, 640)
    assert not (result.mask & ~result.region).any()
    assert result.quality.acceptable


def test_every_way_to_hand_over_an_eye_gives_one_answer(segmenter, eye, result, tmp_path):
    sideways = Image.fromarray(np.rot90(eye.grey))
    sideways.getexif()[0x0112] = 6
    (tmp_path / "eye").write_bytes(saved(eye.grey, "BMP"))
    forms = [
        np.dstack([eye.grey] * 3),
        eye.grey.astype(np.uint16) << 4,
        tmp_path / "eye",
        saved(sideways, exif=sideways.getexif()),
        saved(eye.grey.astype(np.uint16) << 2, "TIFF"),
        record_2011([(LEFT, saved(eye.grey[:, ::-1]))], properties=0b0110),
        record_2005([(LEFT, [eye.grey.tobytes()])], size=(640, 480), encoding=2),
    ]
    for form in forms:
        assert reply_of(segmenter.segment(form)) == reply_of(result)


def test_a_result_outlives_the_callers_buffer(segmenter, eye, result):
    frame = eye.grey.copy()
    early = segmenter.segment(frame)
    frame[:] = 0
    assert reply_of(early, INCLUDES) == reply_of(result, INCLUDES)


def test_threads_get_the_answers_that_one_would(segmenter):
    images = [render_eye(seed, (320, 240)).grey for seed in range(4)] * 4

    def reply(image):
        return reply_of(segmenter.segment(image), INCLUDES)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reply, images)) == list(map(reply, images))


@pytest.mark.parametrize("scene", [{}, {"upper_lid": 0.65, "dilation": 0.55}, {"iris_radius": 85, "iris_x": 200}])
@pytest.mark.parametrize("kind", ["cropped", "cropped_masked"])
def test_our_own_crops_segment_again_to_the_same_circles(segmenter, scene, kind):
    first = segmenter.segment(render_eye(4, **scene).grey)
    again = segmenter.segment(getattr(first, kind), kind)
    assert circles(again, *crop_box(first.iris)[:2]) == pytest.approx(circles(first), abs=0.03 * first.iris.radius)
    assert (again.quality.grey_scale_utilisation is None) == (kind == "cropped_masked")


def test_a_record_gives_each_eye_a_result_or_a_problem(segmenter, eye, result):
    images = [(LEFT, saved(eye.grey)), (RIGHT, saved(0 * eye.grey)), (0, saved(eye.grey)[:99])]
    left, right, unknown = segmenter.segment_record(record_2011(images, kind=7))
    assert (left.eye, left.result.iris, left.problem) == ("left", result.iris, None)
    assert left.result.quality.iris_sclera_contrast is None  # the record said that it is painted
    assert (right.eye, right.result, type(right.problem)) == ("right", None, NoIrisError)
    assert (unknown.eye, type(unknown.problem)) == ("unknown", BadImageError)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50_000), (50_000, 1), (40, 40_000), (480, 640)])
@pytest.mark.parametrize("fill", [0, 255, "noise"])
def test_degenerate_images_have_no_iris(segmenter, shape, fill):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    with pytest.raises(NoIrisError):
        segmenter.segment(noise if fill == "noise" else np.full(shape, fill, np.uint8))


def test_settings_take_effect(eye, tmp_path):
    strict = Segmenter(thresholds=Thresholds(min_iris_radius=500), max_pixels=eye.grey.size)
    assert [issue.code for issue in strict.segment(eye.grey).quality.issues] == ["too_far"]
    with pytest.raises(TooLargeError):
        strict.segment(np.pad(eye.grey, 1))
    with pytest.raises(BadRequestError, match="cropped_masked"):
        strict.segment(eye.grey, kind="7")
    with pytest.raises(ModelError, match="absent"):
        Segmenter(str(tmp_path / "absent.npz"))


def test_public_captures_are_segmented(segmenter, shared):
    for path in shared.glob("formats/jpeg2000/info_*"):
        found = segmenter.segment(path)
        assert (found.iris.x, found.iris.y) == pytest.approx((found.width / 2, found.height / 2), abs=12), path.name
    records = {path.name: segmenter.segment_record(path) for path in shared.glob("formats/iso19794-*/*")}
    assert len(records) == 7
    assert [name for name, images in records.items() if any(image.problem for image in images)] == ["iris01.iso2011"]
    assert isinstance(records["iris01.iso2011"][0].problem, NoIrisError)


def test_no_iris_is_found_in_the_other_public_files(segmenter, shared):
    answered = []
    for path in shared.glob("formats/*/*"):
        if not path.parent.name.startswith("iso") and not path.name.startswith(("info_", "LICENSE", "rgb32bf")):
            with suppress(NoIrisError):
                answered.append((path.name, segmenter.segment(path).confidence))
    assert answered == []


def test_every_export_exists_and_nothing_else_does():
    assert all(getattr(irispbt, name).__name__ == name for name in irispbt.__all__)
    assert not hasattr(irispbt, "Segmentor")


@pytest.mark.parametrize(
    ("imports", "heavy"),
    [("from irispbt import Result, Quality, Thresholds, replies", "numba"), ("import irispbt.cli.segment", "numpy")],
)
def test_light_imports_stay_light(imports, heavy):
    code = f"import sys; {imports}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
