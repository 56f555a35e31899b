"""Uploads at the limits and past them."""

import http.client
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import cv2
import numpy as np

from benchmarks.speed.figure import Figure
from benchmarks.speed.processes import watching_memory
from benchmarks.speed.server import HOST, Server
from irispbt.service.settings import Settings
from irispbt.training.rendering import render_eye

_LIMITS = Settings()
_LARGE_CLIENTS = 64
_FORM = {"Content-Type": "multipart/form-data; boundary=b"}
_PART = b'--b\r\nContent-Disposition: form-data; name="image"\r\n\r\n%b\r\n'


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
        statuses, seconds = zip(*(_post(server, body, headers) for _ in range(10)), strict=True)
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
        with watching_memory(server.pid) as memory, ThreadPoolExecutor(_LARGE_CLIENTS) as clients:
            statuses: Counter[int] = Counter()
            while statuses.keys() <= {expected, 503} and statuses[expected] < rounds:
                replies = clients.map(partial(_post, server, headers=_FORM), [form] * _LARGE_CLIENTS)
                statuses.update(status for status, _ in replies)
        if statuses.keys() - {503} != {expected}:
            raise SystemExit(f"The largest {name} files were answered {dict(statuses)}.")
        what = f"peak memory, {_LARGE_CLIENTS} clients with the largest {name}"
        note = f"{statuses[expected]} served, {statuses[503]} busy"
        yield Figure(what, max(memory), "MB", at_most=1500, note=note)


def _post(server: Server, body: bytes, headers: dict[str, str]) -> tuple[int, float]:
    """The status, and the seconds from the last byte sent to the whole reply."""
    with closing(http.client.HTTPConnection(HOST, server.port, timeout=120)) as connection:
        connection.request("POST", "/segment", body, headers)
        start = time.perf_counter()
        reply = connection.getresponse()
        reply.read()
        return reply.status, time.perf_counter() - start
