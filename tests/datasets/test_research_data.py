"""Data as it is downloaded: partly labelled, in two trees, with labels of several classes."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from irispbt import DataError
from irispbt.cli import main
from irispbt.datasets.folders import DataChoice, list_data
from tests.batch.commands import run, write
from tests.datasets.test_folders import GREY, RADII, RING, WHITE, with_palette
from tests.formats.files import saved

IMAGE, LABEL = saved(GREY), saved(WHITE)
CLASSES = np.where(RADII <= 6, 3, np.where(RING, 2, 1)).astype(np.uint8)
COLOURS = np.array([(0, 0, 0), (9, 9, 9), (255, 0, 0), (2, 2, 2)], np.uint8)


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trees(images, masks=(), **choice):
    write({f"eyes/{name}": IMAGE for name in images} | {f"truth/{name}": LABEL for name in masks})
    [found] = list_data(DataChoice(images=Path("eyes"), masks=Path("truth") if masks else None, **choice)).values()
    return found


def test_a_partly_labelled_folder_is_read_and_says_how_many_lack_a_label():
    write({f"d/images/{n}.png": IMAGE for n in range(5)} | {"d/masks/1.png": LABEL, "d/regions/2.png": LABEL})
    [found] = list_data(DataChoice([Path("d")])).values()
    assert [entry.is_labelled for entry in found.entries] == [False, True, True, False, False]
    assert found.notes() == ["d: 3 of 5 images lack a label."]


def test_a_whole_folder_with_a_label_to_spare_opens_as_it_always_has():
    write({"d/images/a.png": IMAGE, "d/masks/a.png": LABEL, "d/masks/b.png": LABEL})
    [note] = list_data(DataChoice([Path("d")]))["d"].notes()
    assert "1 labels fit no image" in note


@pytest.mark.parametrize(
    "pairs",
    [
        {"001/L/S1001L01.jpg": "OperatorA_S1001L01.tiff", "001/R/S1001R01.jpg": "OperatorA_S1001R01.tiff"},
        {"1.png": "1_mask1.png", "11.png": "11_mask1.png", "111.png": "111_mask1.png"},
        {"11.png": "mask_11.png", "1.png": None},
        {"001/01.bmp": "m-001-01.png", "002/01.bmp": "m-002-01.png", "002/02.bmp": None},
        {"001/01.bmp": "gt/001/01_gt.png", "002/01.bmp": "gt/002/01_gt.png"},
        {"a/Eye.JPG": "eye.jpg.png"},
    ],
)
def test_each_label_in_a_tree_finds_its_image(pairs):
    write({"eyes/readme.txt": b"terms"})
    found = trees(pairs, list(filter(None, pairs.values())))
    assert {one.name: one.mask and one.mask.relative_to("truth").as_posix() for one in found.entries} == pairs


@pytest.mark.parametrize(
    ("images", "masks", "message"),
    [
        (["a1.png", "a2.png", "a3.png"], ["m_a1.png", "m_a2.png", "m_b3.png"], r"m_b3\.png is the label of no image"),
        (["1/01.png", "2/01.png"], ["01_m.png"], "could be the label of"),
        (["a.png", "b.png"], ["a_m.png", "a_m.tiff"], "has two labels"),
    ],
)
def test_a_label_that_fits_no_one_image_is_an_error(images, masks, message):
    with pytest.raises(DataError, match=message):
        trees(images, masks)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_predictions_are_no_labels_as_a_tree_either(eye):
    write({"eyes/a.png": saved(eye.grey)})
    run("eyes --out out")
    with pytest.raises(DataError, match="is a prediction"):
        list_data(DataChoice(images=Path("eyes"), masks=Path("out/masks")))


@pytest.mark.parametrize(
    ("label", "value"),
    [
        (saved(CLASSES), 2),
        (saved(with_palette(CLASSES, COLOURS)), 2),
        (saved(with_palette(CLASSES, COLOURS)), (255, 0, 0)),
        (saved(COLOURS[CLASSES]), (255, 0, 0)),
        (saved(np.dstack([CLASSES] * 3)), 2),
        (saved(255 - WHITE), 0),
    ],
)
def test_the_iris_is_taken_from_a_label_of_several_classes(label, value):
    write({"d/images/a.png": IMAGE, "d/regions/a.png": label})
    [entry] = list_data(DataChoice([Path("d")], iris_value=value))["d"].entries
    assert np.array_equal(entry.load().region, RING)


def test_a_value_that_the_label_lacks_is_told_with_those_it_has():
    write({"eyes/a.png": IMAGE, "truth/a.png": saved(CLASSES)})
    done = CliRunner().invoke(main, "evaluate --images eyes --masks truth --iris-value #0000ff --no-plots")
    assert (done.exit_code, "include 1; 2; 3" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("casia", "001/L/S1001L01.jpg", ("1001", "L")),
        ("CASIA", "S2081R10.jpg", ("2081", "R")),
        ("iitd", "014/06_R.bmp", ("014", "R")),
        ("iitd", "014_06_L.bmp", ("014", "L")),
        ("iitd", "001/01.bmp", ("001", None)),
        ("{subject}/{eye}/*", "day 1/ann/right/3.png", ("ann", "R")),
        ("{subject}_{eye}_*.png", "ann_lee_l_3.png", ("ann_lee", "L")),
    ],
)
def test_subject_and_eye_are_read_from_the_path(pattern, path, expected):
    [entry] = trees([path], names=pattern).entries
    assert (entry.subject, entry.eye) == expected


@pytest.mark.parametrize(("pattern", "message"), [("casia", "does not fit"), ("{person}/*", "a pattern with")])
def test_a_pattern_that_does_not_fit_is_an_error(pattern, message):
    with pytest.raises(DataError, match=message):
        trees(["ann/1.png"], names=pattern)
