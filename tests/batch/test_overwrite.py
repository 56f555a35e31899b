import os
import shutil
import signal
from pathlib import Path

import pytest

from irispbt.batch.running import run_batch
from tests.batch.commands import (
    FORKS,
    LISTS,
    contents,
    copies,
    files_in,
    launch,
    lines,
    plan,
    run,
    wait_for_masks,
    write,
)

pytestmark = FORKS
RELEASED = Path(__file__).parents[1] / "fixtures/released-0.1.0"


def assert_overwrite_leaves_only_the_new_run():
    ran = run("in/0.png --out out --overwrite")
    assert ran.exit_code == 0, ran.output
    assert files_in("out") == {*LISTS, "masks/0.png"}
    assert [line["outputs"] for line in lines()] == [{"mask": "masks/0.png"}]


def test_a_corrected_mask_is_kept_by_every_later_run(png):
    write({"in/a.png": png, "in/b.png": png})
    run("in --out out --include overlay")
    write({"out/masks/a.png": b"corrected"})
    assert "Kept 1 files that were edited since" in run("in --out out --overwrite").stdout
    assert run("in --out out --overwrite").exit_code == 0
    assert Path("out/masks/a.png").read_bytes() == b"corrected"
    assert files_in("out") == {*LISTS, "masks/a.png", "masks/b.png", lines()[0]["outputs"]["mask"]}
    assert len(files_in("out/masks")) == 3


def test_a_hidden_output_is_treated_like_any_other(png):
    write({".eye.png": png, "out/masks/.eye.png": b"drawn"})
    for flag in ("", "--overwrite"):
        assert run(f".eye.png --out out {flag}").exit_code == 0
        assert Path("out/masks/.eye.png").read_bytes() == b"drawn"
        assert len(files_in("out/masks")) == 2


def test_a_file_that_appears_during_the_run_is_not_replaced(png):
    write({"eye.png": png})
    planned = plan(["eye.png"])
    write({"out/masks/eye.png": b"drawn"})
    assert run_batch(*planned, processes=1).failed
    assert contents("out/masks") == {"eye.png": b"drawn"}


@pytest.mark.parametrize("kept_bytes", [None, 2000, 3, 0], ids=["whole", "half a line", "barely begun", "no line"])
def test_a_released_run_is_moved_aside_whole_however_it_ended(kept_bytes):
    shutil.copytree(RELEASED / "eyes/images", "eyes/images")
    shutil.copytree(RELEASED / "segmented", "out")
    write({"out/results.jsonl": Path("out/results.jsonl").read_bytes()[:kept_bytes]})
    released = contents("out")
    write({"out/masks/mine.png": b"drawn"})
    assert "earlier-run-1" in run("eyes/images --out out --overwrite").stdout
    assert run("eyes/images --out out --overwrite").exit_code == 0
    assert contents("out/earlier-run-1") == released
    assert files_in("out") == {"masks/mine.png", *LISTS, *released, *(f"earlier-run-1/{name}" for name in released)}
    assert {"results.jsonl", *(line["outputs"]["mask"] for line in lines())} == released.keys()


def test_files_that_were_moved_aside_do_not_become_inputs(png):
    write({"in/eye.png": png})
    shutil.copytree(RELEASED / "segmented", "in/out")
    for _ in range(2):
        run("in --out in/out --overwrite")
        assert [line["file"] for line in lines("in/out")] == ["in/eye.png"]


def test_a_results_file_that_points_elsewhere_moves_nothing_there(png):
    write({"eye.png": png, "mine": b"", "out/results.jsonl": b'{"outputs": {"mask": "masks/../../mine"}}\n'})
    assert run("eye.png --out out --overwrite").exit_code == 0
    assert Path("mine").exists()


@pytest.mark.parametrize("text", [b"notes", b'{"loss": 1}', b'{"outputs": {"a": 1}}\n', b"[]\n", b"\xff\n"])
def test_another_programs_results_are_not_replaced(png, text):
    write({"eye.png": png, "out/results.jsonl": text})
    assert "not written by irispbt" in run("eye.png --out out --overwrite").stderr
    assert contents("out") == {"results.jsonl": text}


def test_a_running_batch_is_not_overwritten_and_a_killed_one_leaves_nothing_stale(png):
    copies(png, 3000)
    with launch() as batch:
        try:
            wait_for_masks(batch, 20)
            os.killpg(batch.pid, signal.SIGSTOP)
            assert "Another run is writing" in run("in --out out --overwrite").stderr
        finally:
            os.killpg(batch.pid, signal.SIGKILL)
            batch.communicate(timeout=60)
    os.truncate("out/results.jsonl", 100)  # so that masks are sure to lack their lines
    write({"out/masks/.123.part": b"half a mask"})
    assert_overwrite_leaves_only_the_new_run()


def test_a_full_disk_gives_one_message_and_whole_lines_and_can_be_overwritten(png):
    copies(png, 60)
    with launch("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))") as batch:
        _, complaints = batch.communicate(timeout=120)
    assert (batch.returncode, complaints) == (1, b"Error: out/results.jsonl: File too large.\n")
    assert 0 < len(lines()) < len(files_in("out/masks"))
    assert_overwrite_leaves_only_the_new_run()
