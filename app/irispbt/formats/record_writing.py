"""Writing ISO/IEC 19794-6:2011 records, with their images in JPEG 2000."""

import io
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from irispbt.arrays import Grey
from irispbt.errors import BadRequestError
from irispbt.formats.kinds import Kind
from irispbt.formats.records import EYE_CODES, FLIPPED, KIND_CODES, SIGNATURE
from irispbt.geometry import Circle, Side

_GENERAL = struct.Struct(">4s 4s I H B B")
_CAPTURE = struct.Struct(">I 9s 5x B")  # the sensor, its maker and its model are not known
_QUALITY = struct.Struct(">B 4x")  # irispbt has no registered vendor or algorithm number
_IMAGE = struct.Struct(">H 4B H H B 2x H H 6H I")
_JPEG_2000, _AS_SEEN, _LOSSLESS, _LOSSY = 10, 1, 1, 2
_UNKNOWN = _LONGEST_SIDE = 0xFFFF
_SMALLEST_IMAGE_BYTES = 400  # half of it is JPEG 2000's own headers


@dataclass(frozen=True, eq=False)
class RecordEntry:
    grey: Grey
    kind: Kind
    eye: Side
    iris: Circle
    """In `grey`."""
    score: float | None = None
    captured_at: datetime | None = None
    is_mirrored: bool = False


def encode_record(entries: Sequence[RecordEntry], max_bytes: int | None = None) -> bytes:
    """Lossless, unless the whole record would then be over `max_bytes`."""
    if any(max(entry.grey.shape) > _LONGEST_SIDE for entry in entries):
        raise BadRequestError(f"A record's image is at most {_LONGEST_SIDE:,} pixels across. Choose a cropped kind.")
    images = [_jpeg_2000(entry.grey) for entry in entries]
    headers = len(_assemble(entries, [b""] * len(entries), False))
    if max_bytes is None or headers + sum(map(len, images)) <= max_bytes:
        return _assemble(entries, images, is_lossy=False)
    if (share := (max_bytes - headers) // len(entries)) < _SMALLEST_IMAGE_BYTES:
        raise BadRequestError(f"max_bytes must be at least {headers + _SMALLEST_IMAGE_BYTES * len(entries)}.")
    return _assemble(entries, [_fitted(entry.grey, share) for entry in entries], is_lossy=True)


def _fitted(grey: Grey, most_bytes: int) -> bytes:
    """The encoder may overshoot its target by a few bytes."""
    target = most_bytes
    while len(image := _jpeg_2000(grey, grey.size / target)) > most_bytes:
        target -= max(len(image) - most_bytes, most_bytes // 200, 1)
        if target < _SMALLEST_IMAGE_BYTES // 2:
            raise BadRequestError("The image cannot be made that small. Raise max_bytes.")
    return image


def _jpeg_2000(grey: Grey, ratio: float | None = None) -> bytes:
    from PIL import Image  # only here, as it is slow to import

    lossy = {"irreversible": True, "quality_mode": "rates", "quality_layers": [ratio]} if ratio else {}
    Image.fromarray(grey).save(file := io.BytesIO(), "JPEG2000", comment="irispbt", **lossy)
    return file.getvalue()


def _assemble(entries: Sequence[RecordEntry], images: Sequence[bytes], is_lossy: bool) -> bytes:
    parts = [
        _representation(number, *pair, is_lossy) for number, pair in enumerate(zip(entries, images, strict=True), 1)
    ]
    eyes = len({entry.eye for entry in entries} - {"unknown"})
    length = _GENERAL.size + sum(map(len, parts))
    return b"".join([_GENERAL.pack(SIGNATURE, b"020\0", length, len(entries), 0, eyes), *parts])


def _representation(number: int, entry: RecordEntry, image: bytes, is_lossy: bool) -> bytes:
    (height, width), iris = entry.grey.shape, entry.iris
    properties = (FLIPPED if entry.is_mirrored else _AS_SEEN) | _AS_SEEN << 2 | (_LOSSY if is_lossy else _LOSSLESS) << 6
    hints = [min(max(round(value), 1), _LONGEST_SIDE) for value in (iris.x, iris.y, 2 * iris.radius) for _ in "<>"]
    codes = EYE_CODES[entry.eye], KIND_CODES[entry.kind], _JPEG_2000, properties
    rest = b"" if entry.score is None else _QUALITY.pack(round(entry.score))
    rest += _IMAGE.pack(number, *codes, width, height, 8, _UNKNOWN, _UNKNOWN, *hints, len(image)) + image
    return _CAPTURE.pack(_CAPTURE.size + len(rest), _time(entry.captured_at), entry.score is not None) + rest


def _time(moment: datetime | None) -> bytes:
    if moment is None:
        return b"\xff" * 9
    moment = moment.astimezone(UTC)
    return struct.pack(">H 5B H", *moment.timetuple()[:6], moment.microsecond // 1000)
