"""Whole commands on two cores, start-up included."""

from collections.abc import Iterator
from statistics import median

import cv2
import numpy as np

from benchmarks.speed.bench import Bench, pick
from benchmarks.speed.figure import Figure, in_yardsticks
from benchmarks.speed.processes import run_command

_BOTH_CORES = 1.5  # CPU seconds a second


def batch(bench: Bench) -> Iterator[Figure]:
    count, folder = bench.amount(1000, 4), bench.scratch / "jpegs"
    folder.mkdir()
    for number in range(count):
        (folder / f"eye{number}.jpg").write_bytes(pick(bench.jpegs, number))
    before = bench.yardstick()
    outs = (bench.scratch / f"masks{run}" for run in range(bench.amount(3, 1)))
    seconds = median(run_command("segment", folder, "--out", out).seconds for out in outs)
    yardstick = (before + bench.yardstick()) / 2
    yield in_yardsticks(f"irispbt segment, {count} JPEGs, each", seconds / count, yardstick, 2)


def other_commands(bench: Bench) -> Iterator[Figure]:
    count, folder = bench.amount(200, 3), bench.scratch / "rendered"
    bare = bench.scratch / "bare"
    bare.mkdir()
    (bare / "images").symlink_to(folder / "images")
    yield Figure("irispbt --help", median(run_command("--help").seconds for _ in range(3)), "s")
    for what, arguments in {
        "render": ("render", "--out", folder, "--count", count),
        "evaluate --no-plots": ("evaluate", folder, "--no-plots"),
        "evaluate": ("evaluate", folder, "--out", bench.scratch / "evaluation"),
        "match": ("match", folder / "images", "--out", bench.scratch / "pairs.csv"),
        "label": ("label", bare),
    }.items():
        yield Figure(f"irispbt {what}, {count} eyes", run_command(*arguments).seconds, "s")


def video(bench: Bench) -> Iterator[Figure]:
    count, clip, grey = bench.amount(1000, 5), bench.scratch / "clip.mp4", bench.answered_eyes[0]
    writer = cv2.VideoWriter(str(clip), cv2.VideoWriter.fourcc(*"mp4v"), 30, grey.shape[::-1], isColor=False)
    for frame in range(count):
        writer.write(np.roll(grey, round(20 * np.sin(frame / 15)), axis=1))
    writer.release()
    for options in ((), ("--best",)):
        seconds = run_command("segment", clip, "--out", bench.scratch / f"frames{len(options)}", *options).seconds
        what = " ".join(["irispbt segment", *options]) + f", a video of {count} frames, each"
        yield in_yardsticks(what, seconds / count, bench.yardstick())


def adapt(bench: Bench) -> Iterator[Figure]:
    folder, preset = bench.scratch / "camera", "tiny" if bench.smoke else "usual"
    run_command("render", "--out", folder, "--count", bench.amount(40, 6))
    cost = run_command("adapt", folder, "--out", folder / "model.npz", "--preset", preset, "--even-if-worse")
    yield Figure("irispbt adapt, 40 eyes", cost.seconds, "s", 180, note=f"{cost.peak_megabytes:.0f} MB")


def train(bench: Bench) -> Iterator[Figure]:
    # Compiles the trainer's kernels, which would else pad the smaller run.
    run_command("train", "--rendered", 40, "--preset", "tiny", "--out", bench.scratch / "warm.npz")
    costs = []
    few, many = bench.amount(300, 40), bench.amount(3000, 80)
    for count in (few, many):
        folder = bench.scratch / f"training{count}"
        run_command("render", "--hard", "--out", folder, "--count", count)
        preset = "tiny" if bench.smoke else "quick"
        costs.append(run_command("train", folder, "--out", folder / "model.npz", "--preset", preset, "--rendered", 0))
    small, large = costs
    for what, unit, first, second in (
        ("time", "s", small.seconds, large.seconds),
        ("memory", "MB", small.peak_megabytes, large.peak_megabytes),
    ):
        note = f"{first:.0f} and {second:.0f} {unit}"
        yield Figure(f"irispbt train, {what}, {many} images over {few}", second / first, "×", many / few, note=note)
    yield Figure("irispbt train, cores kept busy", large.cpu_seconds / large.seconds, "cores", at_least=_BOTH_CORES)
