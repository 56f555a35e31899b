"""`Segmenter.segment` on bytes: every format, ISO records, and a large photo."""

import multiprocessing
import os
import struct
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks.speed.bench import Bench, decode, encode, pick
from benchmarks.speed.figure import Figure, in_yardsticks
from benchmarks.speed.library import reframe
from benchmarks.speed.processes import megabytes
from irispbt import Segmenter

_PHOTO = (4000, 3000)
_RAW, _JPEG_2000, _PNG = 2, 10, 14  # ISO 19794-6:2011 encodings

_FORMATS = {
    "PNG": lambda grey: encode(".png", grey),
    "16-bit PNG": lambda grey: encode(".png", grey.astype(np.uint16) * 257),
    "colour PNG": lambda grey: encode(".png", _tinted(grey)),
    "JPEG": lambda grey: encode(".jpg", grey),
    "JPEG 2000": lambda grey: encode(".jp2", grey),
    "BMP": lambda grey: encode(".bmp", grey),
    "TIFF": lambda grey: encode(".tiff", grey),
    "WebP": lambda grey: encode(".webp", grey),
    "PGM": lambda grey: encode(".pgm", grey),
    "ISO record, raw": lambda grey: _record(grey, _RAW, grey.tobytes()),
    "ISO record, PNG": lambda grey: _record(grey, _PNG, encode(".png", grey)),
    "ISO record, JPEG 2000": lambda grey: _record(grey, _JPEG_2000, encode(".jp2", grey)),
}


def formats(bench: Bench) -> Iterator[Figure]:
    for name, write in _FORMATS.items():
        files = [write(grey) for grey in bench.answered_eyes[:10]]
        seconds, yardstick = bench.medians({name: lambda turn, files=files: bench.segment(pick(files, turn))}, 60)
        yield in_yardsticks(f"segment(bytes), {name}", seconds[name], yardstick)


def photo(bench: Bench) -> Iterator[Figure]:
    """A colour JPEG, held to the time and size of its grey plane alone, which is the stricter reading."""
    jpeg = encode(".jpg", _tinted(reframe(bench.answered_eyes[0], _PHOTO)))
    seconds, yardstick = bench.medians(
        {"decode": lambda _: decode(jpeg), "segment": lambda _: bench.segmenter.segment(jpeg)}, rounds=30
    )
    yield in_yardsticks("12 megapixels, decoding alone", seconds["decode"], yardstick)
    yield in_yardsticks("12 megapixels, beyond decoding", seconds["segment"] - seconds["decode"], yardstick, 20)
    # In a new process, whose heap holds no freed room for the photo to hide in.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        growth = process.submit(_peak_growth, jpeg).result()
    ratio = growth * 1e6 / (_PHOTO[0] * _PHOTO[1])
    yield Figure("12 megapixels, memory over decoded size", ratio, "×", 4, note=f"{growth:.0f} MB")


def _peak_growth(jpeg: bytes) -> float:
    segmenter = Segmenter()
    segmenter.warm_up()
    Path("/proc/self/clear_refs").write_text("5")  # resets this process's peak
    before = megabytes(os.getpid(), "VmRSS")
    segmenter.segment(jpeg)
    return megabytes(os.getpid(), "VmHWM") - before


def _tinted(grey: np.ndarray) -> np.ndarray:
    return cv2.transform(np.dstack([grey] * 3), np.diag([0.75, 0.95, 1.15]))


def _record(grey: np.ndarray, encoding: int, image: bytes) -> bytes:
    """A 2011 record of one uncropped image."""
    height, width = grey.shape
    body = struct.pack(">15xHBBBxHHB18xI", 1, 0, 1, encoding, width, height, 8, len(image)) + image
    return b"IIR\x00020\x00" + struct.pack(">IHxBI", len(body) + 20, 1, 0, len(body) + 4) + body
