"""ISO/IEC 19794-6 iris records, in the editions of 2005 and 2011 and in NIST's IREX draft between them."""

import struct
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.errors import BadImageError, IrisError, TooLargeError, UnsupportedFormatError
from irispbt.formats.headers import read_header
from irispbt.formats.image_file import check_size, damaged
from irispbt.formats.images import decode_picture
from irispbt.formats.kinds import Kind
from irispbt.formats.limits import MAX_PIXELS, MAX_RECORD_IMAGES
from irispbt.formats.pixels import Samples, luma, to_picture
from irispbt.geometry import Side

_NAME = "ISO 19794-6"
_IREX = b"015"
SIGNATURE = b"IIR\0"
EYE_CODES: dict[Side, int] = {"unknown": 0, "right": 1, "left": 2}
_EYES = {code: eye for eye, code in EYE_CODES.items()}
FLIPPED = 2
KIND_CODES: dict[Kind, int] = {"uncropped": 1, "vga": 2, "cropped": 3, "cropped_masked": 7}
_KINDS = {code: kind for kind, code in KIND_CODES.items()}
_POLAR_KINDS = (16, 48)  # from the drafts of the 2011 edition
# Encodings that both editions number alike: the channels of each raw one. Any other image is a file of its own.
_RAW_CHANNELS = {2: 1, 4: 3}
_JPEG_LS_2005 = (10, 12)
_HEADER_LENGTH_2005 = 45


@dataclass(frozen=True)
class RecordImage:
    """One image of a record, not yet decoded."""

    eye: Side
    kind: Kind | None
    width: int = 0
    height: int = 0
    """A compressed image's own header overrules the size that its record states."""
    _data: bytes = field(default=b"", repr=False)
    _raw_channels: int | None = field(default=None, repr=False)
    _depth: int = field(default=0, repr=False)
    _properties: int = field(default=0, repr=False)
    _fault: IrisError | None = field(default=None, repr=False)
    load: int = 0
    """The pixels' worth of memory that decoding it takes."""
    quality: int | None = None
    captured_at: datetime | None = None

    def decode(self, max_pixels: int = MAX_PIXELS) -> Grey:
        """The image's luma, with the record's flips undone."""
        return luma(self.decode_picture(max_pixels))

    def decode_picture(self, max_pixels: int = MAX_PIXELS) -> Grey | Colour:
        if self._fault:
            raise copy(self._fault)  # or the image would keep the traceback
        # Writers disagree on whether a colour image's depth counts one channel or all three.
        bits = self._depth // 3 if self._depth > 16 else self._depth
        white = 2**bits - 1 if 0 < bits < 16 else None
        if self._raw_channels:
            picture = to_picture(self._raw_samples(self._raw_channels, bits, max_pixels), white)
        else:
            picture = decode_picture(self._data, max_pixels, white if bits > 8 else None)
        across, down = (-1 if self._properties >> shift & 3 == FLIPPED else 1 for shift in (0, 2))
        return np.ascontiguousarray(picture[::down, ::across])

    def _raw_samples(self, channels: int, bits: int, max_pixels: int) -> Samples:
        check_size(self.width, self.height, max_pixels)
        sample = np.dtype(">u2" if bits > 8 else "u1")
        if len(self._data) != self.width * self.height * channels * sample.itemsize:
            raise BadImageError("A raw image's length does not fit the size and depth that its record states.")
        samples = np.frombuffer(self._data, sample).astype(sample.newbyteorder("="))
        return samples.reshape(self.height, self.width, channels)


def is_record(data: bytes) -> bool:
    return data.startswith(SIGNATURE)


def read_record(data: bytes, max_images: int = MAX_RECORD_IMAGES) -> list[RecordImage]:
    """The record's images, at least one. A damaged image raises its error only when it is decoded."""
    if not is_record(data):
        raise UnsupportedFormatError("This is not an ISO 19794-6 record: those begin with the letters IIR.")
    images: list[RecordImage] = []
    for image in _read_images(data):
        if len(images) == max_images:
            raise TooLargeError(f"The record holds more than {max_images} images. Send them in several records.")
        images.append(image)
    faults = [image._fault for image in images if image._fault]
    if len(faults) == len(images):
        raise copy(faults[0]) if faults else BadImageError("The record holds no image.")
    return images


class _CutShortError(Exception):
    pass


class _Cursor:
    """Reads on through a record, and never past its end."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0
        self.stated_length = 0
        """Real files get it slightly wrong, so it only tells a record that is cut short from a garbled one."""
        self.eye = 0
        """Of the image being read, as far as it is known."""

    def take(self, length: int) -> bytes:
        start, self._position = self._position, self._position + length
        if self._position <= len(self._data):
            return self._data[start : self._position]
        # A length beyond the whole record's was read at the wrong place, so the image before it lost or gained bytes.
        raise damaged(_NAME) if length > self.stated_length else _CutShortError

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.take(struct.calcsize(f">{layout}")))


def _read_images(data: bytes) -> Iterator[RecordImage]:
    cursor = _Cursor(data)
    (version,) = cursor.unpack("4x 3s x")
    if not version.startswith((b"01", b"02")):
        raise UnsupportedFormatError("This edition of ISO 19794-6 is not read. Send a record of 2005 or 2011.")
    try:
        yield from _read_2011(cursor) if version.startswith(b"02") else _read_2005(cursor, version == _IREX)
    except _CutShortError:
        yield RecordImage(_EYES.get(cursor.eye, "unknown"), None, _fault=damaged(_NAME))


def _read_2011(cursor: _Cursor) -> Iterator[RecordImage]:
    cursor.stated_length, count = cursor.unpack("I H 2x")
    for _ in range(count):
        cursor.eye = 0
        *time, quality_blocks = cursor.unpack("4x H 5B H 5x B")
        scores = cursor.take(5 * quality_blocks)[::5]
        cursor.eye, kind, encoding, properties, width, height, depth, length = cursor.unpack("2x 4B H H B 18x I")
        image = _image(cursor.take(length), cursor.eye, kind, encoding, properties, (width, height), depth)
        yield replace(image, quality=_score(*scores), captured_at=_moment(*time))


def _score(*stated: int) -> int | None:
    """Those over 100 say that scoring failed, or was not done."""
    return next((score for score in stated if score <= 100), None)


def _moment(year: int, month: int, day: int, hour: int, minute: int, second: int, millisecond: int) -> datetime | None:
    """What is not known is all ones."""
    try:
        return datetime(year, month, day, hour, minute, second, 1000 * millisecond if millisecond < 1000 else 0, UTC)
    except ValueError:
        return None


def _read_2005(cursor: _Cursor, is_irex: bool) -> Iterator[RecordImage]:
    (kind,) = cursor.unpack("B") if is_irex else (0,)
    cursor.stated_length, eyes, header_length, properties = cursor.unpack("I 2x B H H")
    encoding, width, height, depth, polar = cursor.unpack("2x H H H B B 16x")
    cursor.take(max(0, header_length - _HEADER_LENGTH_2005 - is_irex))
    if polar:
        raise _polar()
    if encoding in _JPEG_LS_2005:
        raise UnsupportedFormatError("JPEG-LS records are not read. Send the image raw, or as JPEG or JPEG 2000.")
    for _ in range(eyes):
        cursor.eye = 0
        cursor.eye, count = cursor.unpack("B H")
        for _ in range(count):
            score, length = (0, _read_irex_image_header(cursor)) if is_irex else cursor.unpack("2x B 4x I")
            image = _image(cursor.take(length), cursor.eye, kind, encoding, properties, (width, height), depth)
            yield replace(image, quality=_score(score) or None)  # this edition writes 0 for no score


def _read_irex_image_header(cursor: _Cursor) -> int:
    """The image's length. Its quality, rotation, mask values, polar geometry and two ellipses are passed over."""
    (length,) = cursor.unpack("I 11x 3x 12x 24x")
    for _boundary in ("pupil", "limbus"):
        cursor.take(*cursor.unpack("H"))  # a chain code
    return int(length)


def _image(
    data: bytes, eye: int, kind: int, encoding: int, properties: int, size: tuple[int, int], depth: int
) -> RecordImage:
    if kind in _POLAR_KINDS:
        return RecordImage(_EYES.get(eye, "unknown"), None, _fault=_polar())
    channels, load = _RAW_CHANNELS.get(encoding), size[0] * size[1]
    if not channels:
        # Callers budget memory by the size, so it must be the one that will be decoded.
        try:
            header = read_header(data, max_pixels=2**64)
            size, load = (header.width, header.height), header.load
        except BadImageError, UnsupportedFormatError, TooLargeError:
            pass  # Raised again by `decode`, so that one bad image does not lose the other eye.
    return RecordImage(_EYES.get(eye, "unknown"), _KINDS.get(kind), *size, data, channels, depth, properties, load=load)


def _polar() -> UnsupportedFormatError:
    return UnsupportedFormatError("A polar record is already unwrapped. Send the camera's rectilinear image instead.")
