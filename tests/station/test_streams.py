import json
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from irispbt import BadImageError, BadRequestError, NoIrisError
from irispbt.cli import main
from irispbt.formats.records import read_record
from irispbt.geometry import circle_gap
from irispbt.segmentation import pipeline
from tests.formats.files import saved
from tests.station.frames import clip, two_eyes, write_video

# The command itself has no other threads when it forks; the test runner may.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
FRAMES = clip()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def segment(arguments):
    ran = CliRunner().invoke(main, ["segment", "--out", "out", *arguments.split()], catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return [json.loads(line) for line in Path("out/results.jsonl").read_text().splitlines()]


def test_tracking_gives_segments_circles_and_searches_only_after_a_blink_or_a_jump(segmenter, monkeypatch):
    alone = {index: segmenter.segment(FRAMES[index]) for index in (0, 1, 2, 4, 5)}
    searches, find = [], pipeline.find_candidates
    monkeypatch.setattr(pipeline, "find_candidates", lambda *arguments: searches.append(1) or find(*arguments))
    searched = []
    for index, eye in enumerate(segmenter.track(FRAMES)):
        searched.append(bool(searches))
        searches.clear()
        if index in alone:
            assert eye.result.frame == index
            assert circle_gap(eye.result.iris, alone[index].iris) < 0.03 * alone[index].iris.radius
        else:
            assert isinstance(eye.problem, NoIrisError)
    assert searched == [True, False, False, True, True, True]


def test_tracking_is_lazy_and_outlives_bad_frames_and_changes_of_size(segmenter, eye):
    endless = cycle([FRAMES[1], b"\x89PNG", eye.grey, np.zeros((40, 40), np.uint8)])
    codes = [one.problem and one.problem.code for one in islice(segmenter.track(endless), 5)]
    assert codes == [None, "bad_image", None, "no_iris", None]


def test_the_best_frame_is_the_sharp_one(segmenter):
    best = segmenter.best_of(iter(FRAMES))
    assert (best.frame, best.quality.acceptable) == (1, True)
    assert segmenter.best_of([b"", *FRAMES]).frame == 2


@pytest.mark.parametrize(
    ("frames", "error"),
    [([b"", 0 * FRAMES[0]], NoIrisError), ([b""], BadImageError), ([], BadRequestError), ("eye.png", BadRequestError)],
)
def test_with_no_iris_in_any_frame_the_cause_is_raised(segmenter, frames, error):
    with pytest.raises(error):
        segmenter.best_of(frames)


@pytest.mark.parametrize(("name", "codec"), [("clip.avi", "FFV1"), ("clip.mkv", "FFV1"), ("100%d.mp4", "mp4v")])
def test_a_video_has_a_line_for_each_frame_with_its_time(name, codec):
    write_video(Path("draft").with_suffix(Path(name).suffix), FRAMES, codec)
    next(Path().glob("draft.*")).rename(name)
    lines = segment(name)
    assert [(line["frame"], line["time"]) for line in lines] == [(index, round(index / 25, 4)) for index in range(6)]
    assert ["problem" in line for line in lines] == [False, False, False, True, False, False]
    assert lines[4]["outputs"] == {"mask": f"masks/{Path(name).stem}/000004.png"}
    assert len(list(Path("out/masks").rglob("*.*"))) == 5


def test_best_keeps_one_frame_of_a_video_and_can_store_it_as_a_record():
    write_video("clip.avi", FRAMES)
    (line,) = segment("clip.avi --best --include record --record-kind cropped_masked --max-bytes 3000")
    record = Path("out", line["outputs"]["record"]).read_bytes()
    assert (line["frame"], read_record(record)[0].kind, 2500 < len(record) <= 3000) == (1, "cropped_masked", True)


def test_a_video_that_is_cut_short_keeps_its_frames_and_says_so():
    write_video("clip.avi", FRAMES)
    Path("clip.avi").write_bytes(Path("clip.avi").read_bytes()[: Path("clip.avi").stat().st_size // 2])
    *frames, last = segment("clip.avi")
    assert ("pupil" in frames[0], last["problem"]["code"]) == (True, "bad_image")


def test_eyes_gives_a_line_for_each_eye_of_a_picture_and_the_best_of_each_in_a_video():
    Path("pair.png").write_bytes(saved(two_eyes()))
    write_video("pairs.avi", [0 * two_eyes(), two_eyes()])
    lines = segment("pair.png pairs.avi --eyes --best")
    assert [(line["eye"], line.get("frame"), line["outputs"]["mask"]) for line in lines] == [
        ("right", None, "masks/pair/1-right.png"),
        ("left", None, "masks/pair/2-left.png"),
        ("right", 1, "masks/pairs/1-right.png"),
        ("left", 1, "masks/pairs/2-left.png"),
    ]
