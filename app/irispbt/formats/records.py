"""ISO/IEC 19794-6 iris records, in the editions of 2005 and 2011."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.errors import BadImageError, TooLargeError, UnsupportedFormatError
from irispbt.formats.headers import check_size, damaged, read_header
from irispbt.formats.images import decode_picture
from irispbt.formats.kinds import Kind
from irispbt.formats.limits import MAX_PIXELS, MAX_RECORD_IMAGES
from irispbt.formats.pixels import to_picture

Eye = Literal["left", "right", "unknown"]

_SIGNATURE = b"IIR\0"
_EYES: dict[int, Eye] = {1: "right", 2: "left"}
_FLIPPED = 2
_KINDS: dict[int, Kind] = {1: "uncropped", 2: "vga", 3: "cropped", 7: "cropped_masked"}
_POLAR_KINDS = (16, 48)  # from the drafts of the 2011 edition
# Encodings that both editions number alike: the channels of each raw one. Any other image is a file of its own.
_RAW_CHANNELS = {2: 1, 4: 3}
_JPEG_LS_2005 = (10, 12)
_HEADER_LENGTH_2005 = 45


@dataclass(frozen=True)
class RecordImage:
    """One image of a record, not yet decoded."""

    eye: Eye
    kind: Kind | None
    width: int
    height: int
    """A compressed image's own header overrules the size that its record states."""
    _data: bytes = field(repr=False)
    _raw_channels: int | None = field(repr=False)
    _depth: int = field(repr=False)
    _properties: int = field(repr=False)

    def decode(self, max_pixels: int = MAX_PIXELS) -> Grey | Colour:
        """The image's pixels, with the record's flips undone."""
        if self._raw_channels:
            grey = self._decode_raw(self._raw_channels, max_pixels)
        else:
            grey = decode_picture(self._data, max_pixels)
        across, down = (-1 if self._properties >> shift & 3 == _FLIPPED else 1 for shift in (0, 2))
        return np.ascontiguousarray(grey[::down, ::across])

    def _decode_raw(self, channels: int, max_pixels: int) -> Grey | Colour:
        check_size(self.width, self.height, max_pixels)
        # Writers disagree on whether a colour image's depth counts one channel or all three.
        bits = self._depth // channels if self._depth > 16 else self._depth
        sample = np.dtype(">u2" if bits > 8 else "u1")
        if len(self._data) != self.width * self.height * channels * sample.itemsize:
            raise BadImageError("A raw image's length does not fit the size and depth that its record states.")
        return to_picture(np.frombuffer(bytearray(self._data), sample).reshape(self.height, self.width, channels))


def is_record(data: bytes) -> bool:
    return data.startswith(_SIGNATURE)


def read_record(data: bytes, max_images: int = MAX_RECORD_IMAGES) -> list[RecordImage]:
    """The record's images, at least one. A damaged image raises its error only when it is decoded."""
    if not is_record(data):
        raise UnsupportedFormatError("This is not an ISO 19794-6 record: those begin with the letters IIR.")
    cursor = _Cursor(data)
    (edition,) = cursor.unpack("4x 2s 2x")
    if edition not in (b"01", b"02"):
        raise UnsupportedFormatError("This edition of ISO 19794-6 is not read. Send a record of 2005 or 2011.")
    images: list[RecordImage] = []
    for image in _read_2005(cursor) if edition == b"01" else _read_2011(cursor):
        if len(images) == max_images:
            raise TooLargeError(f"The record holds more than {max_images} images. Send them in several records.")
        images.append(image)
    if not images:
        raise BadImageError("The record holds no image.")
    return images


class _Cursor:
    """Reads on through a record, and never past its end. Stated totals are ignored: real files get them wrong."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0

    def take(self, length: int) -> bytes:
        start, self._position = self._position, self._position + length
        if self._position > len(self._data):
            raise damaged("ISO 19794-6")
        return self._data[start : self._position]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.take(struct.calcsize(f">{layout}")))


def _read_2011(cursor: _Cursor) -> Iterator[RecordImage]:
    (count,) = cursor.unpack("4x H 2x")
    for _ in range(count):
        (quality_blocks,) = cursor.unpack("18x B")
        cursor.take(5 * quality_blocks)
        eye, kind, encoding, properties, width, height, depth, length = cursor.unpack("2x B B B B H H B 18x I")
        if kind in _POLAR_KINDS:
            raise _polar()
        yield _image(cursor.take(length), eye, _KINDS.get(kind), encoding, properties, (width, height), depth)


def _read_2005(cursor: _Cursor) -> Iterator[RecordImage]:
    eyes, header_length, properties, encoding, width, height, depth, polar = cursor.unpack("6x B H H 2x H H H B B 16x")
    cursor.take(max(0, header_length - _HEADER_LENGTH_2005))
    if polar:
        raise _polar()
    if encoding in _JPEG_LS_2005:
        raise UnsupportedFormatError("JPEG-LS records are not read. Send the image raw, or as JPEG or JPEG 2000.")
    for _ in range(eyes):
        eye, count = cursor.unpack("B H")
        for _ in range(count):
            (length,) = cursor.unpack("7x I")
            yield _image(cursor.take(length), eye, None, encoding, properties, (width, height), depth)


def _image(
    data: bytes, eye: int, kind: Kind | None, encoding: int, properties: int, size: tuple[int, int], depth: int
) -> RecordImage:
    channels = _RAW_CHANNELS.get(encoding)
    if not channels:
        # Callers budget memory by the size, so it must be the one that will be decoded.
        try:
            header = read_header(data, max_pixels=2**64)
            size = header.width, header.height
        except (BadImageError, UnsupportedFormatError, TooLargeError):
            pass  # Raised again by `decode`, so that one bad image does not lose the other eye.
    return RecordImage(_EYES.get(eye, "unknown"), kind, *size, data, channels, depth, properties)


def _polar() -> UnsupportedFormatError:
    return UnsupportedFormatError("A polar record is already unwrapped. Send the camera's rectilinear image instead.")
