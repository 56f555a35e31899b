"""A model, a data folder and a batch's output as version 0.1.0 wrote them. The fixtures must never change."""

import json
from pathlib import Path

import cv2
import pytest
from click.testing import CliRunner

from irispbt import Segmenter
from irispbt.cli import main

RELEASED = Path(__file__).parent / "fixtures" / "released-0.1.0"
LINES = [json.loads(line) for line in (RELEASED / "segmented/results.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("line", LINES, ids=lambda line: line["file"])
def test_the_released_model_gives_its_released_results(line):
    result = Segmenter(RELEASED / "iris.npz").segment(RELEASED / line["file"])
    assert result.model == line["model"]
    assert result.confidence == pytest.approx(line["confidence"], abs=0.01)
    for name in ("pupil", "iris"):
        circle, then = getattr(result, name), line[name]
        assert (circle.x, circle.y, circle.radius) == pytest.approx((then["x"], then["y"], then["radius"]), abs=0.1)
    mask = cv2.imread(str(RELEASED / "segmented" / line["outputs"]["mask"]), cv2.IMREAD_GRAYSCALE) > 0
    # Not exactly, as OpenCV's versions and processors round differently.
    assert (result.mask ^ mask).sum() < 0.01 * mask.sum()


def test_the_released_model_is_as_accurate_on_the_released_data_folder():
    arguments = ["evaluate", str(RELEASED / "eyes"), "--model", str(RELEASED / "iris.npz"), "--no-plots", "--json"]
    figures = json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)
    assert (figures["images"], figures["located"]) == (5, 100)
    assert figures["f1"] >= 95.2
