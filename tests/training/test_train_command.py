import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from irispbt import Segmenter
from irispbt.cli import main
from irispbt.model.file import load_model


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    assert run("render", "--out", folder / "eyes", "--count", 100).exit_code == 0
    done = run("train", folder / "eyes", "--out", folder / "small.npz", "--preset", "tiny")
    assert done.exit_code == 0, done.output
    assert "used for every stage" in done.output
    return folder


def test_a_model_trained_on_rendered_eyes_segments_a_new_one(trained, eye):
    result = Segmenter(trained / "small.npz").segment(eye.grey)
    assert 2 * (result.region & eye.region).sum() / (result.region.sum() + eye.region.sum()) > 0.93
    assert result.model.startswith("small ")


@pytest.mark.parametrize(("seed", "is_same"), [(0, True), (1, False)])
def test_one_stage_is_retrained_repeatably_and_the_others_are_kept(trained, seed, is_same):
    options = "--preset", "tiny", "--base", trained / "small.npz", "--stage", "region", "--seed", seed
    assert run("train", trained / "eyes", "--out", trained / "again.npz", *options).exit_code == 0
    old, new = (load_model(trained / name).trees for name in ("small.npz", "again.npz"))
    assert {stage for stage in old if not np.array_equal(old[stage].votes, new[stage].votes)} == (
        set() if is_same else {"region"}
    )


def test_a_bad_label_is_named_before_any_work_and_the_old_model_stays(tmp_path):
    run("render", "--out", tmp_path / "eyes", "--count", 3)
    label = next((tmp_path / "eyes" / "regions").iterdir())
    cv2.imwrite(str(label), np.full((9, 9), 255, np.uint8))
    (tmp_path / "model.npz").write_bytes(b"old")
    done = run("train", tmp_path / "eyes", "--out", tmp_path / "model.npz")
    assert (done.exit_code, label.name in done.output) == (1, True)
    assert (tmp_path / "model.npz").read_bytes() == b"old"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "at least one data folder"),
        (["--rendered", 1], "at least two subjects"),
        (["--rendered", 5, "--stage", "pupil"], "go together"),
        (["--rendered", 5, "--out", "no/such/model.npz"], "written to"),
    ],
)
def test_a_run_that_cannot_work_says_why(tmp_path, options, message):
    done = run("train", "--out", tmp_path / "model.npz", *options)
    assert (done.exit_code != 0, message in done.output) == (True, True)
