"""Colour, several eyes and frames, records and matching, through the library, the service and both clients."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from benchmarks.speed.bench import Bench, Contender, pick
from benchmarks.speed.figure import Figure, in_yardsticks
from benchmarks.speed.library import reframe
from benchmarks.speed.server import serving
from irispbt import Gallery, NoIrisError, compare
from irispbt.client import AsyncClient, Client
from irispbt.matching.template import read_template, write_template
from irispbt.training.rendering import Palette, render_eye
from irispbt.training.rendering.samples import UNSEEN_SEED

_PORTRAIT = 6000, 4000
_SMALL_RECORD = 3500


def in_frame(greys: list[np.ndarray], size: tuple[int, int]) -> np.ndarray:
    """Side by side in the middle of a noisy frame of this (width, height)."""
    frame = np.random.default_rng(0).normal(greys[0].mean(), 3, size[::-1]).clip(0, 255).astype(np.uint8)
    for place, grey in enumerate(reframe(grey, (640, 480)) for grey in greys):
        frame[size[1] // 2 - 240 :, size[0] // 2 - 900 + 1160 * place :][:480, :640] = grey
    return frame


def _timed(bench: Bench, contenders: dict[str, Contender], rounds: int) -> Iterator[Figure]:
    def unless_refused(contender: Contender, turn: int) -> None:
        with suppress(NoIrisError):
            contender(turn)

    seconds, yardstick = bench.medians({name: partial(unless_refused, one) for name, one in contenders.items()}, rounds)
    return (in_yardsticks(name, median, yardstick) for name, median in seconds.items())


def colour(bench: Bench) -> Iterator[Figure]:
    palette, seeds = Palette(iris=(110, 80, 50)), range(UNSEEN_SEED, UNSEEN_SEED + bench.amount(30, 2))
    eyes = [render_eye(seed, palette=palette) for seed in seeds]
    contenders = {
        kind: lambda turn, kind=kind: bench.segment(getattr(pick(eyes, turn), kind)) for kind in ("colour", "grey")
    }
    seconds, _ = bench.medians(contenders, 300)
    yield Figure("segment(array), rendered colour over its grey", seconds["colour"] / seconds["grey"], "×", 1.5)


def library(bench: Bench) -> Iterator[Figure]:
    segmenter, eyes = bench.segmenter, bench.answered_eyes
    one = partial(pick, eyes)
    scanner, portrait = (in_frame(eyes[:2], size) for size in ((2352, 1728), _PORTRAIT))
    first, second = (segmenter.segment(grey).template for grey in eyes[:2])
    small = {
        "segment, and its quality": lambda turn: segmenter.segment(one(turn)).quality,
        "segment, and its template": lambda turn: segmenter.segment(one(turn)).template,
        "segment, and a lossless record": lambda turn: segmenter.segment(one(turn)).record(),
        f"segment, and a record of {_SMALL_RECORD} bytes": lambda turn: segmenter.segment(one(turn)).record(
            "cropped_masked", max_bytes=_SMALL_RECORD
        ),
        "best_of, 8 frames": lambda turn: segmenter.best_of([one(turn)] * 8),
        "compare": lambda _: compare(first, second),
    }
    large = {
        "segment_eyes, 2352×1728": lambda _: segmenter.segment_eyes(scanner),
        "segment_eyes, 24 megapixels": lambda _: segmenter.segment_eyes(portrait),
    }
    yield from _timed(bench, small, 100)
    yield from _timed(bench, large, 15)


def remote(bench: Bench) -> Iterator[Figure]:
    jpeg, array = partial(pick, bench.jpegs), partial(pick, bench.answered_eyes)
    scanner = in_frame(bench.answered_eyes[:2], (2352, 1728))
    with serving() as server, Client(server.url) as client, asyncio.Runner() as loop:
        waiting = AsyncClient(server.url)
        contenders = {
            "Client.segment, array": lambda turn: client.segment(array(turn)),
            "AsyncClient.segment, JPEG": lambda turn: loop.run(waiting.segment(jpeg(turn))),
            "Client.segment, JPEG, with a record": lambda turn: client.segment(jpeg(turn), include=["record"]),
            "Client.compare, two JPEGs": lambda turn: client.compare(jpeg(turn), jpeg(turn + 1)),
            "Client.best_of, 8 JPEGs": lambda turn: client.best_of([jpeg(turn)] * 8),
            "Client.segment_eyes, a 2352×1728 array": lambda _: client.segment_eyes(scanner),
        }
        yield from _timed(bench, contenders, 50)
        loop.run(waiting.aclose())


def decision(bench: Bench) -> Iterator[Figure]:
    """On one core. Strangers are spliced from these eyes' codes, mirrored and turned, so as to be like irises."""
    segmenter, size, gallery = bench.segmenter, bench.amount(100_000, 1_100), Gallery()
    codes = np.array([read_template(segmenter.segment(grey).template)[:, ::-1] for grey in bench.answered_eyes])
    rng = np.random.default_rng(0)
    for number in range(size):
        halves = (np.roll(codes[rng.integers(len(codes))], rng.integers(256), 1)[:, :128] for _ in range(2))
        gallery.add(str(number), write_template(np.hstack(list(halves))))
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        seconds, yardstick = bench.medians(
            {"": lambda turn: gallery.search(segmenter.segment(pick(bench.jpegs, turn)).template)}, 60
        )
    finally:
        os.sched_setaffinity(0, cores)
    yield in_yardsticks(f"from a JPEG to a search of {size:,}", seconds[""], yardstick, 30)
