"""A gallery on disk. docs/matching.md gives the layout, which stays readable in every later version."""

import json
import mmap
import re
import struct
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from irispbt.arrays import Mask
from irispbt.errors import DataError
from irispbt.formats.atomic import replacing
from irispbt.matching.codes import Codes

_NAME = b"irispbt-gallery/1\n"
_ANY_NAME = re.compile(rb"irispbt-gallery/\d{1,9}\n")
_HEADER = struct.Struct("<48sQII")  # name, count, checksum of the codes, checksum of what follows them
_MAPPED_ABOVE = 16 * 2**20  # bytes


def write_gallery(path: Path, keys: list[str], blocks: Sequence[tuple[Codes, Mask]]) -> None:
    """Each block comes with the rows of it to write, and `keys` are those rows'."""
    with replacing(path) as file:
        file.seek(_HEADER.size)
        of_codes = _write(file, (codes.full[rows].data for codes, rows in blocks))
        of_codes = _write(file, (codes.short[rows].data for codes, rows in blocks), of_codes)
        of_rest = _write(file, (codes.redundancy[rows].data for codes, rows in blocks))
        of_rest = _write(file, [json.dumps(keys).encode()], of_rest)
        file.seek(0)
        file.write(_HEADER.pack(_NAME, len(keys), of_codes, of_rest))


def _write(file: BinaryIO, parts: Iterable[memoryview | bytes], checksum: int = 0) -> int:
    for part in parts:
        file.write(part)
        checksum = zlib.crc32(part, checksum)
    return checksum


def read_gallery(path: Path, verify: bool) -> tuple[list[str], Codes]:
    """The codes are read-only."""
    with path.open("rb") as file:
        mapped = path.stat().st_size > _MAPPED_ABOVE
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mapped else file.read())
    if not (name := _ANY_NAME.match(data)):
        raise DataError(f"{path} is not an irispbt gallery.")
    if name[0] != _NAME:
        raise DataError(f"{path} is of the format {bytes(name[0]).decode().strip()}. Upgrade irispbt to read it.")
    damaged = DataError(f"{path} is damaged or cut short. Restore it from a copy.")
    if len(data) < _HEADER.size:
        raise damaged
    _, count, of_codes, of_rest = _HEADER.unpack_from(data)
    arrays, ends = [], [_HEADER.size]
    for row in Codes.blank(1).arrays():
        if ends[-1] + count * row.nbytes > len(data):
            raise damaged
        arrays.append(np.frombuffer(data, row.dtype, count * row.size, ends[-1]).reshape(count, *row.shape[1:]))
        ends.append(ends[-1] + count * row.nbytes)
    if zlib.crc32(data[ends[2] :]) != of_rest:
        raise damaged
    if (verify or not mapped) and zlib.crc32(data[ends[0] : ends[2]]) != of_codes:
        raise damaged
    return json.loads(bytes(data[ends[3] :])), Codes(*arrays)
