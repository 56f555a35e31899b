"""What every row shares: the images, the yardstick and the stopwatch."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from irispbt import NoIrisError, Segmenter
from irispbt.arrays import Floats, Grey
from irispbt.formats.captures import read_capture
from irispbt.formats.listing import list_files
from irispbt.training.rendering import render_eye, render_samples
from irispbt.training.rendering.samples import UNSEEN_SEED

VGA = (640, 480)


Contender = Callable[[int], object]
"""Does one piece of work, given the round's number."""


@dataclass(frozen=True)
class Bench:
    folder: Path | None
    no_iris_folder: Path | None
    smoke: bool
    scratch: Path

    def amount(self, full: int, smoke: int) -> int:
        return smoke if self.smoke else full

    @cached_property
    def segmenter(self) -> Segmenter:
        segmenter = Segmenter()
        segmenter.warm_up()
        return segmenter

    @cached_property
    def eyes(self) -> list[Grey]:
        if self.folder:
            return self._read(self.folder)
        return [sample.grey for sample in render_samples(self.amount(100, 3), UNSEEN_SEED, hard=False)]

    @cached_property
    def answered_eyes(self) -> list[Grey]:
        """A refusal skips most of the work, so it would flatter the rows that time a reply."""
        if answered := [grey for grey in self.eyes if self.segment(grey)]:
            return answered
        raise SystemExit("Every image was refused, so there is no reply to time.")

    @cached_property
    def without_iris(self) -> list[Grey]:
        if self.no_iris_folder:
            return self._read(self.no_iris_folder)
        seeds = range(UNSEEN_SEED, UNSEEN_SEED + self.amount(40, 2))
        return [render_eye(seed, openness=0, lower_lid=0.4, lash_droop=0.9).grey for seed in seeds]

    @cached_property
    def jpegs(self) -> list[bytes]:
        return [encode(".jpg", grey) for grey in self.answered_eyes]

    @cached_property
    def _yardstick_pngs(self) -> list[bytes]:
        return [encode(".png", cv2.resize(grey, VGA)) for grey in self.eyes]

    def segment(self, image: Grey | bytes) -> object:
        with suppress(NoIrisError):
            return self.segmenter.segment(image)
        return None

    def race(self, contenders: dict[str, Contender], rounds: int) -> tuple[dict[str, Floats], float]:
        """Each contender's seconds per round, and Y.

        They take turns, so a slow spell slows all alike; in shuffled order, so none always finds the caches warm.
        """
        pngs = self._yardstick_pngs
        runners = [*contenders.values(), lambda turn: decode(pick(pngs, turn))]
        seconds = np.empty((len(runners), 1 + self.amount(rounds, 2)))
        for turn in range(seconds.shape[1]):
            for lane in np.random.default_rng(turn).permutation(len(runners)):
                start = time.perf_counter()
                runners[lane](turn)
                seconds[lane, turn] = time.perf_counter() - start
        *times, yardstick = seconds[:, 1:]  # the first round warms up
        return dict(zip(contenders, times, strict=True)), float(np.median(yardstick))

    def medians(self, contenders: dict[str, Contender], rounds: int) -> tuple[dict[str, float], float]:
        times, yardstick = self.race(contenders, rounds)
        return {name: float(np.median(seconds)) for name, seconds in times.items()}, yardstick

    def yardstick(self) -> float:
        return self.race({}, 200)[1]

    def _read(self, folder: Path) -> list[Grey]:
        paths = list_files(folder / "images" if (folder / "images").is_dir() else folder)
        if not paths:
            raise SystemExit(f"{folder} holds no images.")
        return [read_capture(path).grey for path in paths[: self.amount(400, 3)]]


def pick(items: Sequence, turn: int):
    return items[turn % len(items)]


def encode(extension: str, pixels: np.ndarray) -> bytes:
    return cv2.imencode(extension, pixels)[1].tobytes()


def decode(data: bytes) -> Grey:
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
