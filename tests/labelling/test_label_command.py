import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pycocotools.coco import COCO

from irispbt import DataError
from irispbt.cli import main
from irispbt.datasets.folders import DataChoice, list_data, read_folders
from irispbt.labelling.choosing import most_worth_labelling
from irispbt.training.rendering import render_eye
from irispbt.training.tolerances import f1_score
from tests.batch.commands import write
from tests.formats.files import saved

DRAFTS = Path("d/annotations/drafts.json")
THROUGH_DATUMARO = """
import sys, datumaro
drafts = datumaro.Dataset.import_from(sys.argv[1], "coco_instances")
names = drafts.categories()[datumaro.AnnotationType.label]
for shape in next(item for item in drafts if item.id == "0").annotations:
    if shape.label == names.find("draft")[0]:
        shape.label = names.find("checked")[0]
if sys.argv[3] == "mask":
    drafts.transform("polygons_to_masks")
drafts.export(sys.argv[2], "coco_instances", segmentation_mode=sys.argv[3])
"""


@pytest.fixture(scope="module")
def eyes():
    return [render_eye(seed, (320, 240), iris_radius=60, roll=10 * seed) for seed in range(3)]


@pytest.fixture(autouse=True)
def _drafted(eyes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({f"d/images/{n}.png": saved(eye.grey) for n, eye in enumerate(eyes)})
    write({"d/images/sub/blank.bmp": saved(np.full((240, 320), 90, np.uint8), "BMP")})
    assert "4 images, 1 of which the model refuses" in label().stdout


def label(*options):
    return CliRunner().invoke(main, ["label", "d", *options], catch_exceptions=False)


def exported(change, name="export.json"):
    """The drafts, after `change` has had each shape with its image's stem and its category. It may return another."""
    coco = json.loads(DRAFTS.read_text())
    stems = {image["id"]: Path(image["file_name"]).stem for image in coco["images"]}
    ids = {category["name"]: category["id"] for category in coco["categories"]}
    for shape in coco["annotations"]:
        category = change(shape, stems[shape["image_id"]], [*ids][shape["category_id"] - 1])
        shape["category_id"] = ids.get(category, shape["category_id"])
    write({DRAFTS.with_name(name): json.dumps(coco).encode()})
    return DRAFTS.with_name(name)


def relabelling(**markers):
    return lambda _, stem, category: category == "draft" and markers.get(f"of_{stem}")


def moving(stems, by):
    def move(shape, stem, category):
        if stem in stems and category == "pupil":
            shape["segmentation"] = [[value + by for value in shape["segmentation"][0]]]

    return move


def labelled():
    return [entry.name for entry in list_data(DataChoice([Path("d")]))["d"].entries if entry.is_labelled]


def test_a_real_coco_library_reads_a_draft_for_every_image_with_the_refused_first(eyes):
    coco = COCO(DRAFTS)
    assert coco.imgs[1]["file_name"] == "sub/blank.bmp"
    for image in coco.imgs.values():
        parts = {coco.cats[one["category_id"]]["name"]: coco.annToMask(one) > 0 for one in coco.imgToAnns[image["id"]]}
        region = parts["iris"] & parts["lids"] & ~parts["pupil"]
        stem = Path(image["file_name"]).stem
        assert region.any() if stem == "blank" else f1_score(region, eyes[int(stem)].region) > 0.95


def test_drafts_are_no_labels_and_each_command_says_so():
    assert labelled() == []
    scored = CliRunner().invoke(main, "evaluate d --no-plots --json")
    assert ("f1" in json.loads(scored.stdout), "4 drafts are passed over" in scored.stderr) == (False, True)
    assert "there are 0" in CliRunner().invoke(main, "adapt d --out m.npz").stderr


def round_down(shape, *_):
    shape["segmentation"] = [[int(value) for value in shape["segmentation"][0]]]


def drop_marker(shape, _, category):
    shape["category_id"] = 99 if category == "draft" else shape["category_id"]


@pytest.mark.parametrize("tool", [round_down, drop_marker])
def test_a_draft_that_only_went_through_a_tool_is_still_a_draft(tool):
    exported(tool)
    assert labelled() == []


def test_a_draft_is_still_one_in_a_folder_copied_without_its_hidden_files():
    shutil.rmtree("d/annotations/.as-drafted")
    assert labelled() == []


@pytest.mark.parametrize("name", ["export.json", "drafts.json"])
def test_corrected_checked_and_irisless_images_become_labels(eyes, name):
    move, relabel = moving(["0"], 3), relabelling(of_1="checked", of_blank="no_iris")
    exported(lambda *shape: move(*shape) or relabel(*shape), name)
    assert labelled() == ["0.png", "1.png", "sub/blank.bmp"]
    moved, checked, _, blank = read_folders([Path("d")])
    assert 0.85 < f1_score(moved.region, eyes[0].region) < 0.98
    assert (f1_score(checked.region, eyes[1].region) > 0.95, blank.has_iris) == (True, False)


def test_labelling_again_keeps_earlier_work_and_drafts_only_the_rest():
    before = exported(relabelling(of_1="checked", of_blank="no_iris"), "drafts.json").read_bytes()
    assert "drafts-2.json: COCO drafts of 1 images" in label("--count", "1").stdout
    assert (DRAFTS.read_bytes(), labelled()) == (before, ["1.png", "sub/blank.bmp"])


def test_an_export_is_read_from_its_zip_archive():
    export = exported(relabelling(of_2="checked"))
    with zipfile.ZipFile("d/annotations/task.zip", "w") as archive:
        archive.write(export, "annotations/instances_default.json")
    export.unlink()
    assert labelled() == ["2.png"]


def only_a_box(shape, stem, category):
    shape["segmentation"] = [] if category == "iris" else shape["segmentation"]


def wrong_size(shape, stem, category):
    shape["segmentation"] = {"size": [9, 9], "counts": [81]} if category == "iris" else shape["segmentation"]


@pytest.mark.parametrize(
    ("change", "message"),
    [(only_a_box, "iris is only a box"), (wrong_size, "does not fit"), (moving(["0"], 9), "disagree")],
)
def test_a_faulty_export_is_named(change, message):
    exported(moving(["0"], 3), "first.json")
    exported(change)
    with pytest.raises(DataError, match=message):
        read_folders([Path("d")])


def test_other_programs_annotations_do_not_stop_a_folder_from_opening():
    write({"d/annotations/theirs.json": b'{"boxes": []}'})
    assert any("theirs.json is passed over" in note for note in list_data(DataChoice([Path("d")]))["d"].notes())


@pytest.mark.parametrize("shapes", ["polygons", "mask"])
def test_the_round_trip_through_cvats_own_library(eyes, shapes):
    if not (python := os.environ.get("DATUMARO_PYTHON")):
        pytest.skip("needs DATUMARO_PYTHON, a Python that has datumaro")
    subprocess.run([python, "-c", THROUGH_DATUMARO, DRAFTS.absolute(), "export", shapes], check=True)
    shutil.copytree("export/annotations", "d/annotations", dirs_exist_ok=True)
    assert labelled() == ["0.png"]
    assert f1_score(read_folders([Path("d")])[0].region, eyes[0].region) > 0.95


def test_the_doubtful_come_first_but_not_their_near_copies_nor_those_of_a_labelled_image():
    thumbnails = np.array([[0], [1], [100], [200], [300], [301]], np.float32)
    assert most_worth_labelling(thumbnails, np.array([1, 0.9, 0.02, 0.5, 1, 0]), 4) == [0, 3, 2, 4]
