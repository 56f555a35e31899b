import os
import shutil
import signal
from pathlib import Path

import pytest

from irispbt.model.file import BUNDLED_MODEL, RENDERED_MODEL
from tests.batch.commands import FORKS, contents, copies, launch, lines, run, wait_for_masks, write
from tests.formats.files import record_2011

pytestmark = FORKS
RELEASED = Path(__file__).parents[1] / "fixtures/released-0.1.0"


def assert_resumes_to_a_whole_run():
    resumed = run("in --out out --resume")
    assert resumed.exit_code == 0, resumed.output
    assert run("in --out whole").stdout.splitlines()[0] == resumed.stdout.splitlines()[0]
    found, whole = contents("out"), contents("whole")
    assert found.keys() == whole.keys()
    assert [name for name in whole if found[name] != whole[name]] in ([], [".run.jsonl"])
    return resumed.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_ends_as_one_that_was_not(png, stop):
    copies(png, 400)
    with launch() as batch:
        wait_for_masks(batch, 60)
        os.killpg(batch.pid, stop)
        batch.communicate(timeout=60)
    assert 0 < len(lines()) < 400
    first = Path("out/masks/0.png").stat()
    assert "files were finished before" in assert_resumes_to_a_whole_run()
    assert Path("out/masks/0.png").stat().st_mtime_ns == first.st_mtime_ns


def test_a_run_that_filled_the_disk_goes_on(png):
    copies(png, 60)
    with launch("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))") as batch:
        batch.communicate(timeout=120)
    assert 0 < len(lines()) < 60
    assert_resumes_to_a_whole_run()


@pytest.mark.parametrize("cut", [0, 30])
def test_a_stop_among_one_files_lines_loses_none_of_them(png, cut):
    write({"in/a.png": png, "in/b.iso": record_2011([(2, png), (1, png)])})
    run("in --out out")
    *kept, last = Path("out/results.jsonl").read_bytes().splitlines(keepends=True)
    write({"out/results.jsonl": b"".join(kept) + last[:cut], "out/.unfinished/1.jsonl": last})
    assert_resumes_to_a_whole_run()


def test_lost_and_failed_outputs_are_made_again_and_corrected_ones_are_kept(png):
    write(dict.fromkeys(("in/a.png", "in/b.png", "in/c.png"), png) | {"out/masks/d": b"in the way"})
    write({"in/d/e.png": png})
    assert run("in --out out").exit_code == 1
    write({"out/masks/a.png": b"corrected", "out/masks/b.png": b""})
    Path("out/masks/d").unlink()
    assert run("in --out out --resume").exit_code == 0
    assert [line["outputs"]["mask"][6:] for line in lines()] == ["a.png", "c.png", "b.png", "d/e.png"]
    masks = contents("out/masks")
    assert (masks.pop("a.png"), len(masks), len(set(masks.values()))) == (b"corrected", 3, 1)


def test_files_added_since_are_segmented_without_touching_the_others(png):
    write({"in/a.png": png})
    assert run("in --out in/out --resume").exit_code == 0
    write({"in/a.bmp": png, "in/out/masks/a.png": b"corrected"})
    assert run("in --out in/out --resume").exit_code == 0
    assert [(line["file"], line["outputs"]["mask"]) for line in lines("in/out")] == [
        ("in/a.png", "masks/a.png"),
        ("in/a.bmp", "masks/a.bmp.png"),
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("in --model rendered", "had model"),
        ("in --include region", "had include"),
        ("in --threshold min_iris_radius=5", "had thresholds"),
        ("in --profile iso", "had profile"),
        ("in --eyes", "had eyes"),
        ("in/../in", "not among these files"),
    ],
)
def test_another_model_option_or_input_is_refused(png, arguments, words):
    write({"in/a.png": png})
    run("in --out out")
    before = contents("out")
    refused = run(f"{arguments} --out out --resume")
    assert (refused.exit_code, words in refused.stderr, contents("out")) == (1, True, before)


def test_a_model_is_known_by_its_content_and_not_its_path(png):
    write({"in/a.png": png, "model.npz": BUNDLED_MODEL.read_bytes()})
    run("in --out out")
    assert run("in --out out --resume --model model.npz --workers 1").exit_code == 0
    write({"model.npz": RENDERED_MODEL.read_bytes()})
    assert "had model" in run("in --out out --resume --model model.npz").stderr


def test_a_released_run_is_not_resumed_blindly():
    shutil.copytree(RELEASED / "eyes/images", "eyes/images")
    shutil.copytree(RELEASED / "segmented", "out")
    assert "did not record its options" in run("eyes/images --out out --resume").stderr
    assert contents("out") == contents(RELEASED / "segmented")
