import io
import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from irispbt import Segmenter
from irispbt.cli import main
from irispbt.model.file import BUNDLED_MODEL, load_model, save_model


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    assert run("render", "--out", folder / "eyes", "--count", 100).exit_code == 0
    done = run("train", folder / "eyes", "--out", folder / "small.npz", "--preset", "tiny")
    assert done.exit_code == 0, done.output
    assert "used for every stage" in done.output
    header, row = (line.split() for line in done.output.splitlines()[-2:])
    assert (row[:2], float(row[header.index("f1")]) > 80) == (["eyes", "10"], True)
    return folder


def test_a_model_trained_on_rendered_eyes_segments_a_new_one(trained, eye):
    result = Segmenter(trained / "small.npz").segment(eye.grey)
    assert 2 * (result.region & eye.region).sum() / (result.region.sum() + eye.region.sum()) > 0.93
    assert result.model.startswith("small ")


@pytest.mark.parametrize(("seed", "is_same"), [(0, True), (1, False)])
def test_one_stage_is_retrained_repeatably_and_the_others_are_kept(trained, seed, is_same):
    options = "--preset", "tiny", "--base", trained / "small.npz", "--stage", "region", "--seed", seed
    assert run("train", trained / "eyes", "--out", trained / "again.npz", *options).exit_code == 0
    old, new = (load_model(trained / name).grey.trees for name in ("small.npz", "again.npz"))
    assert {stage for stage in old if not np.array_equal(old[stage].votes, new[stage].votes)} == (
        set() if is_same else {"region"}
    )
    assert load_model(trained / "again.npz").score


def test_the_score_is_added_to_a_finished_model_as_a_full_run_would_have(trained):
    full, bare, added = (trained / name for name in ("small.npz", "bare.npz", "added.npz"))
    assert load_model(full).score
    save_model(replace(load_model(full), score=None), bare)
    options = "--preset", "tiny", "--base", bare, "--stage", "score", "--name", "small"
    assert run("train", trained / "eyes", "--out", added, *options).exit_code == 0
    assert added.read_bytes() == full.read_bytes()


def test_a_score_that_the_data_cannot_teach_is_left_out(tmp_path, released_model):
    done = run("train", "--rendered", 3, "--out", tmp_path / "model.npz", "--base", released_model, "--stage", "score")
    assert (done.exit_code, "score: left out" in done.output) == (0, True)
    assert load_model(tmp_path / "model.npz").score is None


def test_a_bad_label_is_named_before_any_work_and_the_old_model_stays(tmp_path):
    run("render", "--out", tmp_path / "eyes", "--count", 3)
    label = next((tmp_path / "eyes" / "regions").iterdir())
    cv2.imwrite(str(label), np.full((9, 9), 255, np.uint8))
    shutil.copy(BUNDLED_MODEL, tmp_path / "model.npz")
    done = run("train", tmp_path / "eyes", "--out", tmp_path / "model.npz")
    assert (done.exit_code, label.name in done.output) == (1, True)
    assert (tmp_path / "model.npz").read_bytes() == BUNDLED_MODEL.read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "at least one data folder"),
        (["--rendered", 1], "at least two subjects"),
        (["--rendered", 5, "--stage", "pupil"], "needs --base"),
        (["--rendered", 5, "--base", BUNDLED_MODEL], "needs --stage or --self-train"),
        (["--rendered", 5, "--out", "no/such/model.npz"], "written to"),
    ],
)
def test_a_run_that_cannot_work_says_why(tmp_path, options, message):
    done = run("train", "--out", tmp_path / "model.npz", *options)
    assert (done.exit_code != 0, message in done.output) == (True, True)


def archive(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


TARGETS = {
    "labels": (b"image,subject\na.png,s1\n", False),
    "an empty file": (b"", False),
    "other arrays": (archive(codes=np.arange(9)), False),
    "another header": (archive(header=json.dumps({"format": 2})), False),
    "a header of numbers": (archive(header=np.arange(9)), False),
    "a model": (BUNDLED_MODEL.read_bytes(), True),
    "a newer model": (archive(header=json.dumps({"format": 99, "sha256": ""})), True),
}


@pytest.mark.parametrize("target", TARGETS)
def test_only_a_model_may_be_replaced_and_that_is_checked_first(tmp_path, target):
    content, is_model = TARGETS[target]
    (tmp_path / "target").write_bytes(content)
    done = run("train", tmp_path, "--out", tmp_path / "target")
    assert ("no images" if is_model else "is not a model") in done.output
    assert (tmp_path / "target").read_bytes() == content


def test_a_base_model_labels_bare_images_for_self_training(tmp_path):
    run("render", "--out", tmp_path / "eyes", "--count", 20)
    (tmp_path / "bare").mkdir()
    (tmp_path / "eyes" / "images").rename(tmp_path / "bare" / "images")
    options = "--preset", "tiny", "--self-train", "--base", BUNDLED_MODEL
    done = run("train", tmp_path / "bare", "--out", tmp_path / "model.npz", *options)
    assert (done.exit_code, "bare (model-labelled)" in done.output) == (0, True), done.output
    assert load_model(tmp_path / "model.npz").name == "model"
