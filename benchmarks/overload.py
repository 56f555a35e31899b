"""The service past its limits: `python -m benchmarks.overload`. Needs Linux and wrk, and takes about four minutes."""

import http.client
import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import click
import cv2
import numpy as np

from benchmarks.speed.figure import Figure
from benchmarks.speed.processes import family_megabytes
from benchmarks.speed.server import HOST, Server, serving
from irispbt.service.settings import Settings
from irispbt.service.shedding import PAUSE_SECONDS
from irispbt.training.rendering import render_eye

_LIMITS = Settings()
_FILLING_CONNECTIONS = 8  # keeps every worker busy, with none refused
# So many that each pauses for longer than the service's own pause between refusals, which would thin the flood.
_FLOOD_CONNECTIONS = 900
_OVERLOAD = 10
_LARGE_CLIENTS = 64
_FORM = {"Content-Type": "multipart/form-data; boundary=b"}
_PART = b'--b\r\nContent-Disposition: form-data; name="image"\r\n\r\n%b\r\n'


@dataclass(frozen=True)
class Load:
    good: int
    busy: int
    failed: int
    seconds: float
    health_seconds: list[float]

    @property
    def good_rate(self) -> float:
        return self.good / self.seconds

    @property
    def offered_rate(self) -> float:
        return (self.good + self.busy + self.failed) / self.seconds


def overload(server: Server, rounds: int, seconds: int) -> Iterator[Figure]:
    """Peak and flood take turns, and each flood is set against the peak before it, as the machine's speed drifts."""
    image = cv2.imencode(".jpg", render_eye(2).grey)[1].tobytes()
    peaks, floods, stampedes = [], [], []
    for _ in range(rounds):
        peaks.append(_load(server, image, _FILLING_CONNECTIONS, 0, seconds))
        # The connections that are not waiting in the queue make all the requests beyond capacity.
        excess = _OVERLOAD * peaks[-1].good_rate
        pause = (_FLOOD_CONNECTIONS - _LIMITS.queue_size) / excess
        floods.append(_load(server, image, _FLOOD_CONNECTIONS, pause, seconds))
        stampedes.append(_load(server, image, _LIMITS.queue_size + round(0.85 * excess * PAUSE_SECONDS), 0, seconds))
    yield Figure("good replies at the peak", median(peak.good_rate for peak in peaks), "/s")
    for name, loads in (("random arrivals", floods), ("clients that never pause", stampedes)):
        offered = median(load.offered_rate / peak.good_rate for load, peak in zip(loads, peaks, strict=True))
        kept = [100 * load.good_rate / peak.good_rate for load, peak in zip(loads, peaks, strict=True)]
        health = 1000 * np.percentile([taken for load in loads for taken in load.health_seconds], 99)
        note = f"{min(kept):.0f} to {max(kept):.0f}%; {offered:.1f} times capacity offered"
        yield Figure(f"{name}: good replies, of peak", median(kept), "%", at_least=85, note=note)
        yield Figure("  replies neither right nor busy", sum(load.failed for load in loads), "", at_most=0)
        yield Figure("  /health, 99th percentile", health, "ms", at_most=50)


def refusals(server: Server) -> Iterator[Figure]:
    """Each is timed from the last byte that the service needs in order to refuse."""
    past = _LIMITS.max_bytes + 1
    requests = {
        "a body announced too large": (b"", {"Content-Length": str(past)}),
        "a chunked body too large": (b"%x\r\n" % past + bytes(past), {"Transfer-Encoding": "chunked"}),
        "too many pixels": (cv2.imencode(".png", np.zeros((12_000, 12_000), np.uint8))[1].tobytes(), {}),
        "too many form parts": (_PART % b"" * 10_000 + b"--b--\r\n", _FORM),
    }
    for name, (body, headers) in requests.items():
        statuses, seconds = zip(*(_post(server, body, headers)[:2] for _ in range(10)), strict=True)
        if set(statuses) != {413}:
            raise SystemExit(f"The service answered {statuses} to {name}.")
        yield Figure(f"refusal of {name}, worst of 10", 1000 * max(seconds), "ms", at_most=100)


def largest_images(server: Server, rounds: int) -> Iterator[Figure]:
    """Files at the limits of both bytes and pixels, in 16-bit colour. JPEG 2000 takes the most memory to decode."""
    width = 8000
    height = _LIMITS.max_pixels // width
    eye = np.dstack([render_eye(2).grey.astype(np.uint16) * 257] * 3)
    files = (
        ("PNG", ".png", cv2.resize(eye, (width, height), interpolation=cv2.INTER_NEAREST), 200),
        ("JPEG 2000", ".jp2", np.full((height, width, 3), 9000, np.uint16), 422),  # flat, to be quick to encode
    )
    for name, suffix, pixels, expected in files:
        file = cv2.imencode(suffix, pixels, [cv2.IMWRITE_PNG_COMPRESSION, 1] if name == "PNG" else [])[1].tobytes()
        form = _PART % file.ljust(_LIMITS.max_bytes - 100, b"\0") + b"--b--\r\n"
        with ThreadPoolExecutor(_LARGE_CLIENTS) as clients:
            replies = clients.map(partial(_post, server, headers=_FORM), [form] * rounds * _LARGE_CLIENTS)
            statuses = Counter(status for status, _, _ in replies)
        if statuses.keys() - {503} != {expected}:
            raise SystemExit(f"The largest {name} files were answered {dict(statuses)}.")
        what = f"peak memory, {_LARGE_CLIENTS} clients with the largest {name}"
        note = f"{statuses[expected]} served, {statuses[503]} busy"
        yield Figure(what, family_megabytes(server.pid, "VmHWM"), "MB", at_most=1500, note=note)


def _load(server: Server, image: bytes, connections: int, pause: float, seconds: int) -> Load:
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "image"), Path(folder, "reply")
        files[0].write_bytes(image)
        files[1].write_bytes(_post_when_free(server, image))
        command = ["wrk", "--threads=1", f"--connections={connections}", f"--duration={seconds}s", "--timeout=10s"]
        command += ["--script", Path(__file__).with_suffix(".lua"), f"{server.url}/segment"]
        command += ["--", *files, str(round(1000 * pause)), str(connections)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            health = []
            while wrk.poll() is None:
                health.append(_time_health(server))
                time.sleep(0.02)
            return Load(*json.loads(wrk.stdout.read().splitlines()[-1]), health)


def _post_when_free(server: Server, image: bytes) -> bytes:
    """The last flood's queue may still be draining."""
    for _ in range(100):
        status, _, reply = _post(server, image, {})
        if status == 200:
            return reply
        time.sleep(0.05)
    raise SystemExit(f"The service answered {status} to an ordinary eye.")


def _time_health(server: Server) -> float:
    start = time.perf_counter()
    server.connection.request("GET", "/health")
    if json.load(server.connection.getresponse())["status"] != "ok":
        raise SystemExit("/health failed under load.")
    return time.perf_counter() - start


def _post(server: Server, body: bytes, headers: dict[str, str]) -> tuple[int, float, bytes]:
    """The status, the seconds from the last byte sent to the whole reply, and the reply."""
    with closing(http.client.HTTPConnection(HOST, server.port, timeout=120)) as connection:
        connection.request("POST", "/segment", body, headers)
        start = time.perf_counter()
        reply = connection.getresponse()
        content = reply.read()
        return reply.status, time.perf_counter() - start, content


def _report(figures: Iterable[Figure]) -> None:
    for figure in figures:
        click.echo(figure)


@click.command()
@click.option("--smoke", is_flag=True, help="Run each part once and briefly, to see that it works.")
def main(smoke: bool) -> None:
    rounds, seconds = (1, 2) if smoke else (3, 10)
    click.echo("The service on two cores, which wrk shares")
    with serving() as server:
        _report(overload(server, rounds, seconds))
        _report(refusals(server))
        _report(largest_images(server, rounds))
    click.echo("The service on one core, and wrk on another")
    with serving(cores=1) as server:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        _report(overload(server, rounds, seconds))


if __name__ == "__main__":
    main()
