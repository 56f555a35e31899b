import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from irispbt.batch.options import BatchOptions, SegmenterSpec
from irispbt.batch.planning import plan_batch
from irispbt.cli import main

# The command itself has no other threads when it forks; the test runner may.
FORKS = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
LISTS = {"results.jsonl", "results.csv", ".run.jsonl"}


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def run(arguments):
    return CliRunner().invoke(main, ["segment", *arguments.split()], catch_exceptions=False)


def lines(out="out"):
    return [json.loads(line) for line in Path(out, "results.jsonl").read_text().splitlines()]


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files_in(folder)}


def plan(paths, out="out"):
    options = BatchOptions(Path(out), SegmenterSpec.of(None))
    return plan_batch([Path(path) for path in paths], options), options


def launch(setup="pass", options="--workers 2"):
    """`segment in --out out` as a process group of its own."""
    code = f"{setup}; from irispbt.cli import main; main()"
    command = [sys.executable, "-B", "-c", code, "segment", "in", "--out", "out", *options.split()]
    return subprocess.Popen(command, start_new_session=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def copies(data, count):
    write({"in/0.png": data})
    for number in range(1, count):
        Path(f"in/{number}.png").hardlink_to("in/0.png")


def wait_for_masks(batch, count):
    while batch.poll() is None and len(list(Path("out").glob("masks/*.png"))) < count:
        time.sleep(0.01)
