"""The HTTP service: latency, throughput, start-up and memory."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from statistics import median

from benchmarks.speed.bench import Bench, pick
from benchmarks.speed.figure import Figure, in_yardsticks
from benchmarks.speed.processes import family_megabytes
from benchmarks.speed.server import serving
from irispbt import NoIrisError
from irispbt.client import Client

_INCLUDES = {"region": 1, "normalized": 1, "cropped": 1, "cropped_masked": 1, "overlay": 3}
"""Each option, and the Y that it may add."""
_FLAT_MEGABYTES = 5
_MOST_LOAD_RUNS = 200


def latency(bench: Bench) -> Iterator[Figure]:
    jpegs = bench.jpegs
    with serving() as server, Client(server.url) as client:

        def post(query: str, turn: int) -> None:
            server.post(pick(jpegs, turn), query)

        def through_client(turn: int) -> None:
            with suppress(NoIrisError):
                client.segment(pick(jpegs, turn))

        options = {name: partial(post, f"?include={name}") for name in _INCLUDES}
        seconds, yardstick = bench.medians({"default": partial(post, ""), **options, "client": through_client}, 400)
    yield in_yardsticks("POST /segment, JPEG, one client, median", seconds["default"], yardstick, 3.5)
    for name, allowance in _INCLUDES.items():
        yield in_yardsticks(f"  added by include={name}", seconds[name] - seconds["default"], yardstick, allowance)
    yield in_yardsticks("Client.segment, JPEG, median", seconds["client"], yardstick)


def throughput(bench: Bench) -> Iterator[Figure]:
    rates: dict[int, list[float]] = {1: [], 2: []}
    with serving(cores=1) as one, serving(cores=2) as two:
        for _ in range(bench.amount(5, 1)):
            for cores, server in ((1, one), (2, two)):
                replies, seconds = server.load(bench.jpegs, bench.amount(4, 1), bench.scratch)
                rates[cores].append(replies / seconds)
    slow, fast = median(rates[1]), median(rates[2])
    note = f"{slow:.0f} and {fast:.0f} replies a second; wrk shares the machine"
    yield Figure("throughput, two cores over one", fast / slow, "×", at_least=1.7, note=note)


def clients(bench: Bench) -> Iterator[Figure]:
    with serving() as server:
        for count in (1, 4, 16):
            runs = [
                server.load(bench.jpegs, bench.amount(3, 1), bench.scratch, count) for _ in range(bench.amount(5, 1))
            ]
            yield Figure(f"good replies, {count} kept-alive clients", median(n / seconds for n, seconds in runs), "/s")


def launch(bench: Bench) -> Iterator[Figure]:
    def seconds_to_healthy() -> float:
        with serving(NUMBA_CACHE_DIR=str(bench.scratch / "kernels")) as server:
            return server.launch_seconds

    yield Figure("launch to healthy, compiling", seconds_to_healthy(), "s", 15)
    cached = median(seconds_to_healthy() for _ in range(bench.amount(5, 1)))
    yield Figure("launch to healthy, kernels cached", cached, "s", 2.5)


def memory(bench: Bench) -> Iterator[Figure]:
    jpegs, wanted = bench.jpegs, bench.amount(50_000, 1)
    sent, resident = 0, []
    with serving() as server:
        while sent < wanted and len(resident) < _MOST_LOAD_RUNS:
            sent += server.load(jpegs, bench.amount(5, 1), bench.scratch)[0]
            resident.append(family_megabytes(server.pid))
    yield Figure("resident memory, most while serving", max(resident), "MB", 400, note=f"{sent} requests")
    yield Figure(
        "  growth after the first tenth of them", resident[-1] - resident[len(resident) // 10], "MB", _FLAT_MEGABYTES
    )
