import hashlib
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from irispbt.formats.images import encode_png
from irispbt.replies import summarize
from irispbt.training.rendering import render_eye
from tests.batch.commands import (
    FORKS,
    LISTS,
    copies,
    files_in,
    launch,
    lines,
    plan,
    run,
    wait_for_masks,
    write,
)
from tests.formats.files import record_2011, saved

pytestmark = FORKS


def test_a_folder_of_good_and_bad_files(segmenter, eye, png):
    blank = saved(0 * eye.grey)
    write({"in/a.png": png[:999], "in/b.png": blank, "in/c.txt": b"notes", "in/d/e.png": png, "in/.DS_Store": b""})
    Path("in/f.png").symlink_to("gone.png")
    ran = run("in --out out")
    assert ran.exit_code == 0
    assert [(line["file"], line.get("problem", {}).get("code")) for line in lines()] == [
        ("in/a.png", "bad_image"),
        ("in/b.png", "no_iris"),
        ("in/c.txt", "unsupported_format"),
        ("in/d/e.png", None),
        ("in/f.png", "bad_image"),
    ]
    expected = segmenter.segment(png)
    sha256 = hashlib.sha256(Path("out/masks/d/e.png").read_bytes()).hexdigest()
    assert lines()[3] == {
        "file": "in/d/e.png",
        "outputs": {"mask": "masks/d/e.png"},
        "sha256": {"mask": sha256},
        **summarize(expected).as_dict(),
    }
    assert files_in("out") == {*LISTS, "masks/d/e.png"}
    np.testing.assert_array_equal(np.asarray(Image.open("out/masks/d/e.png")), 255 * expected.mask)
    for words in ("Segmented 1,", "Refused 4.", "2 bad_image, such as 'in/a.png'", "1 no_iris (not_found)"):
        assert words in ran.stdout


@pytest.mark.parametrize("inputs", ["in", "in/a.png in/b.png in/loop.png in/z.png"])
def test_links_that_lead_nowhere_get_a_line_and_the_batch_goes_on(png, inputs):
    write({"in/z.png": png})
    for link, target in {"loop.png": "loop.png", "a.png": "b.png", "b.png": "a.png"}.items():
        Path("in", link).symlink_to(target)
    os.mkfifo("pipe")
    Path("in/pipe.png").symlink_to("../pipe")
    for flag in ("", "--overwrite"):
        assert run(f"{inputs} --out out {flag}").exit_code == 0
        assert [line.get("problem", {}).get("code") for line in lines()] == ["bad_image"] * 3 + [None]


def test_a_folder_that_cannot_be_opened_gets_a_line(png, monkeypatch):
    def scandir(path, real=os.scandir):  # modes do not stop root
        if path == Path("in/locked"):
            raise PermissionError
        return real(path)

    write({"in/locked/a.png": png, "in/z.png": png})
    monkeypatch.setattr(os, "scandir", scandir)
    assert run("in --out out").exit_code == 0
    assert [(line["file"], "problem" in line) for line in lines()] == [("in/locked", True), ("in/z.png", False)]


@pytest.mark.parametrize("out", ["data", "data/images/..", "link", "linked"])
def test_predictions_are_never_written_where_labels_go(png, out):
    write({"data/images/eye.png": png, "linked/.keep": b""})
    Path("data/regions").mkdir()
    Path("link").symlink_to("data")
    Path("linked/masks").symlink_to("../data/regions")
    ran = run(f"data/images --out {out}")
    assert (ran.exit_code, "is a data folder" in ran.stderr) == (1, True)
    assert files_in("data") == {"images/eye.png"}
    assert run("data/images --out data/predicted").exit_code == 0


@pytest.mark.parametrize(("profile", "listed_in"), [("matching", "warnings"), ("iso", "issues")])
def test_the_profile_reaches_the_lines_and_the_summary(scored_model, profile, listed_in):
    write({"eye.png": encode_png(render_eye(2, iris_x=130).grey)})
    ran = run(f"eye.png --out out --model {scored_model} --profile {profile}")
    quality = lines()[0]["quality"]
    assert ([one["code"] for one in quality[listed_in]], quality["acceptable"]) == (["off_centre"], profile != "iso")
    assert quality["score"] > 50
    assert ("1 off_centre, as a warning" in ran.output) == (profile == "matching")


def test_options_reach_the_outputs(png):
    write({"eye.png": png})
    options = "--include overlay,normalized --include region --convention masek --kind cropped_masked"
    ran = run(f"eye.png --out out {options} --threshold min_iris_radius=500")
    (line,) = lines()
    sizes = {name: np.shape(Image.open(Path("out", path))) for name, path in line["outputs"].items()}
    assert sizes == {
        "mask": (480, 640),
        "region": (480, 640),
        "overlay": (480, 640, 3),
        "normalized": (20, 240),
        "normalized_mask": (20, 240),
    }
    assert (line["convention"], line["quality"]["iris_sclera_contrast"]) == ("masek", None)
    assert "1 too_far" in ran.stdout


def test_each_image_of_a_record_has_a_line(png):
    write({"in/both.iso": record_2011([(2, png), (1, png)]), "in/one.iso": record_2011([(1, png)])})
    run("in --out out")
    assert [(line["eye"], line["outputs"]["mask"]) for line in lines()] == [
        ("left", "masks/both/1-left.png"),
        ("right", "masks/both/2-right.png"),
        ("right", "masks/one.png"),
    ]


def test_no_two_inputs_share_an_output():
    names = ["a/eye.png", "b/eye.png", "a/eye.bmp", "a/EYE.png", "a/eye.png.jpg", "a/eye", "a.iso", "b/other.jpg"]
    write(dict.fromkeys(names, b""))
    planned, _ = plan([*names, "b", "b/../a.iso"])
    assert planned.files == names
    claimed = [f"{name}{suffix}".casefold() for name in planned.names for suffix in ("", ".png")]
    assert len(set(claimed)) == len(claimed)
    assert "a" not in claimed  # it is the folder of other outputs
    assert planned.names[-1] == "b/other"


def test_files_already_in_the_output_folder_are_kept(png):
    write({"in/eye.png": png, "data/masks/eye.png": b"drawn"})
    for flag in ("", "--overwrite"):
        assert run(f"in --out data {flag}").exit_code == 0
        assert Path("data/masks/eye.png").read_bytes() == b"drawn"
        assert files_in("data/masks") == {"eye.png", "eye.png-2.png"}


def test_an_earlier_run_is_replaced_only_on_request_and_is_never_input(png):
    write({"in/a.png": png, "in/b.png": png})
    run("in --out in/out")
    refused = run("in --out in/out")
    assert (refused.exit_code, "--overwrite" in refused.stderr, len(lines("in/out"))) == (1, True, 2)
    assert "is an input" in run("in/out/masks --out in/out --overwrite").stderr
    assert run("in --out in/out --overwrite --model absent.npz").exit_code == 1
    assert files_in("in/out") == {*LISTS, "masks/a.png", "masks/b.png"}
    Path("in/b.png").unlink()
    run("in --out in/out --overwrite")
    assert [line["file"] for line in lines("in/out")] == ["in/a.png"]
    assert files_in("in/out") == {*LISTS, "masks/a.png"}


def test_an_output_that_cannot_be_written_fails_the_run_but_not_the_other_files(png):
    write({f"in/{'a' * 253}": png, "in/b.png": png})
    assert run("in --out out").exit_code == 1
    assert [line.get("problem", {}).get("code") for line in lines()] == ["failed", None]
    assert files_in("out") == {*LISTS, "masks/b.png"}


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("empty --out out", 1, "no files in empty"),
        ("absent.png --out out", 2, "absent.png"),
        ("eye.png --out eye.png/out", 1, "Not a directory"),
        ("eye.png --out theirs --overwrite", 1, "not written by irispbt"),
        ("eye.png --out out --overwrite --resume", 2, "not both"),
        ("eye.png --out out --include everything", 2, "cropped_masked"),
        ("eye.png --out out --threshold radius=3", 2, "min_iris_radius"),
        ("eye.png --out out --threshold min_sharpness=-1", 2, "0 or more"),
    ],
)
def test_mistakes_get_one_clear_line(png, arguments, status, words):
    write({"eye.png": png, "empty/.keep": b"", "theirs/results.jsonl": b'{"loss": 1}\n'})
    ran = run(arguments)
    assert ran.exit_code == status
    assert words in ran.stderr.splitlines()[-1]
    assert not Path("out").exists()


def test_ctrl_c_leaves_whole_lines_and_whole_files(png):
    copies(png, 3001)
    with launch() as batch:
        wait_for_masks(batch, 1)
        os.killpg(batch.pid, signal.SIGINT)  # as a terminal does: to the workers too
        summary, complaints = batch.communicate(timeout=60)
    assert (batch.returncode, complaints) == (130, b"")
    assert f"Interrupted, with {3001 - len(lines())} files not read".encode() in summary
    masks = {line["outputs"]["mask"] for line in lines()}
    assert files_in("out") == {*LISTS, *masks}
    assert len({Path("out", mask).read_bytes() for mask in masks}) == 1
