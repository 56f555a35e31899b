"""`Segmenter.segment` on arrays, on one core."""

import inspect
import os
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.speed.bench import Bench, pick
from benchmarks.speed.figure import Figure, in_yardsticks
from irispbt.segmentation import candidates, detector, pipeline
from irispbt.segmentation.boundaries import STARTS


def segment(bench: Bench) -> Iterator[Figure]:
    times, yardstick = bench.race(
        {
            "eye": lambda turn: bench.segment(pick(bench.eyes, turn)),
            "no iris": lambda turn: bench.segment(pick(bench.without_iris, turn)),
        },
        rounds=2000,
    )
    for kind, percentile, target in (("eye", 50, 1.5), ("eye", 99, 3), ("no iris", 50, 3), ("no iris", 99, 3)):
        what = f"segment(array), {kind}, {'median' if percentile == 50 else '99th percentile'}"
        yield in_yardsticks(what, np.percentile(times[kind], percentile), yardstick, target)


def stages(bench: Bench) -> Iterator[Figure]:
    """Times each function that the pipeline takes from a stage's module."""
    eyes, spent = bench.answered_eyes, Counter()

    def timed(name: str, function: Callable) -> Callable:
        def wrapper(*arguments, **options):
            start = time.perf_counter()
            try:
                return function(*arguments, **options)
            finally:
                spent[name] += time.perf_counter() - start

        return wrapper

    wrappers = {
        module: {
            name: timed(name, function)
            for name, function in inspect.getmembers(module, inspect.isfunction)
            if function.__module__.startswith("irispbt.segmentation.")
            and function.__module__ not in (pipeline.__name__, candidates.__name__)
            and function.__module__ != detector.__name__
        }
        for module in (pipeline, candidates)
    }
    wrappers[candidates]["STARTS"] = {start: timed("pupil and limbus", find) for start, find in STARTS.items()}
    wrappers[detector] = {"_search": timed("detect", detector._search)}
    whole = timed("whole", lambda turn: bench.segment(pick(eyes, turn)))
    with ExitStack() as patches:
        for module, timers in wrappers.items():
            patches.enter_context(patch.multiple(module, **timers))
        times, yardstick = bench.race({"whole": whole}, rounds=1000)
    calls = len(times["whole"]) + 1  # `spent` includes the round that warms up
    spent["between stages"] = spent.pop("whole") - spent.total()
    for name, seconds in spent.items():
        yield in_yardsticks(f"stage, mean: {name}", seconds / calls, yardstick)


def peer(bench: Bench) -> Iterator[Figure]:
    """cheshm has no build for our Python, so it runs in another and is told when to start."""
    if not (python := os.environ.get("CHESHM_PYTHON")):
        print("To time cheshm too, set CHESHM_PYTHON to a Python that has it.")
        return
    np.savez(eyes := bench.scratch / "eyes.npz", *bench.eyes)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, Path(__file__).with_name("run_cheshm.py"), eyes], **pipes) as other:

        def cheshm(turn: int) -> None:
            print(turn, file=other.stdin, flush=True)
            if not other.stdout.readline():
                raise SystemExit("cheshm failed.")

        contenders = {
            "cheshm: PuRe and an active contour, no lids": cheshm,
            "irispbt": lambda turn: bench.segment(pick(bench.eyes, turn)),
        }
        seconds, yardstick = bench.medians(contenders, rounds=400)
    for name, median in seconds.items():
        yield in_yardsticks(f"peer, {name}", median, yardstick)


def frame_sizes(bench: Bench) -> Iterator[Figure]:
    for size in ((320, 240), (3840, 2160)):
        frames = [reframe(grey, size) for grey in bench.answered_eyes[:20]]
        seconds, yardstick = bench.medians({"": lambda turn, frames=frames: bench.segment(pick(frames, turn))}, 200)
        yield in_yardsticks("segment(array), {}×{}".format(*size), seconds[""], yardstick)


def reframe(grey: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Scaled to fill a frame of this (width, height), and cut to it about the centre."""
    scale = max(size[0] / grey.shape[1], size[1] / grey.shape[0])
    scaled = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    left, top = (scaled.shape[1] - size[0]) // 2, (scaled.shape[0] - size[1]) // 2
    return np.ascontiguousarray(scaled[top : top + size[1], left : left + size[0]])
