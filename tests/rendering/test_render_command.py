from dataclasses import astuple

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from irispbt.cli import main
from irispbt.datasets.folders import read_folders
from irispbt.training.rendering import render_samples


def render(*arguments):
    return CliRunner().invoke(main, ["render", *map(str, arguments)])


def test_the_folder_reads_back_as_the_eyes_that_were_rendered(tmp_path):
    assert render("--out", tmp_path / "eyes", "--count", 2, "--seed", 4).exit_code == 0
    for read, rendered in zip(read_folders([tmp_path / "eyes"]), render_samples(2, 4, hard=False), strict=True):
        for layer in ("grey", "region", "mask"):
            assert np.array_equal(getattr(read, layer), getattr(rendered, layer))
        for circle in ("pupil", "iris"):
            assert astuple(getattr(read, circle)) == pytest.approx(astuple(getattr(rendered, circle)), abs=0.01)


def test_closed_eyes_of_the_hard_series_are_passed_over(tmp_path):
    seed = next(seed for seed in range(200) if not render_samples(1, seed)[0].has_iris)
    assert render("--out", tmp_path, "--count", 2, "--hard", "--seed", seed).exit_code == 0
    assert [sample.mask.any() for sample in read_folders([tmp_path])] == [True, True]


def test_hard_eyes_are_written_with_their_colour_and_side(tmp_path):
    assert render("--out", tmp_path, "--count", 8, "--hard", "--seed", 3).exit_code == 0
    samples = render_samples(8, 3)
    assert {sample.colour is None for sample in samples} == {True, False}
    for number, (read, rendered) in enumerate(zip(read_folders([tmp_path]), samples, strict=True)):
        stored = cv2.imread(str(tmp_path / "images" / f"eye{number:05d}.png"), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(stored, rendered.grey if rendered.colour is None else rendered.colour[..., ::-1])
        assert read.eye == rendered.eye


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    result = render("--out", tmp_path, "--count", 1)
    assert result.exit_code == 1
    assert "not empty" in result.output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
