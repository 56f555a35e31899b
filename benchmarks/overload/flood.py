"""Ten times as many clients as the service has places."""

import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import mean, median

import cv2
import numpy as np

from benchmarks.overload.crowd import SETTLING_SECONDS, Tally, post_for
from benchmarks.speed.figure import Figure
from benchmarks.speed.server import Server
from irispbt.service.settings import Settings
from irispbt.training.rendering import render_eye

_FLOOD_CLIENTS = 10 * (2 + Settings().queue_size)
_PEAK_CLIENTS = 8  # keeps every worker busy, with none refused
_PEAK_SECONDS = 2


def flood(server: Server, rounds: int, seconds: int) -> Iterator[Figure]:
    """Peak and flood take turns, as the machine's speed drifts."""
    image = cv2.imencode(".jpg", render_eye(2).grey)[1].tobytes()
    right_reply = server.ask("POST", "/segment", image)
    health: list[float] = []

    def peak() -> float:
        return post_for(_PEAK_SECONDS, server.port, image, right_reply, _PEAK_CLIENTS).good / _PEAK_SECONDS

    def flooded() -> Tally:
        with ProcessPoolExecutor(1) as crowd:
            posting = crowd.submit(post_for, seconds, server.port, image, right_reply, _FLOOD_CLIENTS)
            time.sleep(SETTLING_SECONDS)
            while not posting.done():
                start = time.perf_counter()
                server.ask("GET", "/health")
                health.append(time.perf_counter() - start)
                time.sleep(0.02)
            return posting.result()

    peaks, tallies = [peak()], []
    for _ in range(rounds):
        tallies.append(flooded())
        peaks.append(peak())
    share = mean(tally.good for tally in tallies) / seconds / mean(peaks)
    what, note = f"{_FLOOD_CLIENTS} clients: good replies, of peak", f"peak {mean(peaks):.0f}/s"
    yield Figure(what, 100 * share, "%", at_least=70, note=note)
    yield Figure("  replies neither right nor busy", sum(tally.failed for tally in tallies), "", at_most=0)
    yield Figure("  /health, 99th percentile", 1000 * np.percentile(health, 99), "ms", at_most=100)
    yield Figure("  time to `busy`, median", 1000 * median(s for tally in tallies for s in tally.busy_seconds), "ms")
