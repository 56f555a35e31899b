"""Ten times the service's capacity, sent in four ways."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import mean

import cv2
import numpy as np

from benchmarks.overload.crowd import Habits, Tally, post_for
from benchmarks.speed.figure import Figure
from benchmarks.speed.server import Server
from irispbt.service.settings import Settings
from irispbt.training.rendering import render_eye

_OVERLOAD = 10
_FILLING = Habits(steady_clients=8)  # keeps every worker busy, with none refused
_ROUND_SECONDS = 2
_STAMPEDE_SECONDS = 12  # longer than the service slows one for, so that it has to notice it again


@dataclass(frozen=True)
class _Bench:
    server: Server
    image: bytes
    right_reply: bytes
    crowd_process: ProcessPoolExecutor

    def load(self, habits: Habits, seconds: int) -> tuple[Tally, list[float]]:
        """What the crowd got, and the times of /health meanwhile."""
        posting = self.crowd_process.submit(post_for, seconds, self.server.port, self.image, self.right_reply, habits)
        health = []
        while not posting.done():
            start = time.perf_counter()
            _ask(self.server, "GET", "/health")
            health.append(time.perf_counter() - start)
            time.sleep(0.02)
        return posting.result(), health

    def peak(self) -> float:
        return self.load(_FILLING, _ROUND_SECONDS)[0].good / _ROUND_SECONDS


def floods(server: Server, workers: int, seconds: int, image_format: str) -> Iterator[Figure]:
    """Each lasts `seconds` in all."""
    image = cv2.imencode(f".{image_format}", render_eye(2).grey)[1].tobytes()
    at_random, stampede = Habits(), Habits(steady_clients=_OVERLOAD * (workers + Settings().queue_size))
    with ProcessPoolExecutor(1) as crowd_process:
        bench = _Bench(server, image, _ask(server, "POST", "/segment", image), crowd_process)
        # The stampede that the service slows comes last, as it stays wary for a while.
        for name, habits, round_seconds in (
            ("random arrivals", at_random, _ROUND_SECONDS),
            ("random, reconnecting", replace(at_random, reconnects=True), _ROUND_SECONDS),
            ("stampede, reconnecting", replace(stampede, reconnects=True), _STAMPEDE_SECONDS),
            ("stampede", stampede, _STAMPEDE_SECONDS),
        ):
            yield from _flood(bench, name, habits, math.ceil(seconds / round_seconds), min(seconds, round_seconds))


def _flood(bench: _Bench, name: str, habits: Habits, rounds: int, seconds: int) -> Iterator[Figure]:
    """Peak and flood take turns, as the machine's speed drifts."""
    peaks, tallies, health = [bench.peak()], [], []
    for _ in range(rounds):
        arrivals = 0 if habits.steady_clients else _OVERLOAD * mean(peaks)
        tally, times = bench.load(replace(habits, arrivals_per_second=arrivals), seconds)
        tallies.append(tally)
        health += times
        peaks.append(bench.peak())
    capacity = mean(peaks) * rounds * seconds
    good, busy = sum(tally.good for tally in tallies), [wait for tally in tallies for wait in tally.busy_seconds]
    note = f"peak {mean(peaks):.0f}/s; {(good + len(busy)) / capacity:.1f} times as many replies"
    yield Figure(f"{name}: good replies, of peak", 100 * good / capacity, "%", at_least=85, note=note)
    yield Figure("  replies neither right nor busy", sum(tally.failed for tally in tallies), "", at_most=0)
    yield Figure("  /health, 99th percentile", 1000 * np.percentile(health, 99), "ms", at_most=50)
    median, slowest = 1000 * np.percentile(busy, [50, 99])
    yield Figure("  time to `busy`, median", median, "ms", note=f"99th percentile {slowest:.0f} ms")


def _ask(server: Server, method: str, path: str, body: bytes | None = None) -> bytes:
    """On a new connection, as a probe would."""
    with closing(server.connection) as connection:
        connection.request(method, path, body)
        reply = connection.getresponse()
        if reply.status != 200:
            raise SystemExit(f"The service answered {reply.status} to {method} {path}.")
        return reply.read()
