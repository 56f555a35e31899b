"""One capture of one eye, from whichever form it comes in."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Colour, Grey
from irispbt.errors import BadImageError, BadRequestError, TooLargeError
from irispbt.formats.image_file import check_size
from irispbt.formats.images import decode_picture
from irispbt.formats.kinds import Kind
from irispbt.formats.limits import MAX_FILE_BYTES, MAX_PIXELS
from irispbt.formats.pixels import has_colour, luma, to_picture
from irispbt.formats.records import RecordImage, is_record, read_record

File = bytes | bytearray | memoryview | str | os.PathLike[str]
Source = NDArray[Any] | File | RecordImage


@dataclass(frozen=True, eq=False)
class Capture:
    grey: Grey
    """The luma. Like `colour`, it never shares memory with the caller's array, which a camera may fill again."""
    kind: Kind | None = None
    colour: Colour | None = None
    """None for a grey image, even one that was saved as RGB."""
    record: RecordImage | None = None
    """If it came from one."""


def read_capture(source: Source, max_pixels: int = MAX_PIXELS) -> Capture:
    if isinstance(source, np.ndarray):
        check_array(source, max_pixels)
        capture = _capture(to_picture(source))
        colour = None if capture.colour is None else _apart(capture.colour, source)
        return Capture(_apart(capture.grey, source), colour=colour)
    if isinstance(source, RecordImage):
        return replace(_capture(source.decode_picture(max_pixels)), kind=source.kind, record=source)
    data = read_file(source)
    if not is_record(data):
        return _capture(decode_picture(data, max_pixels))
    first, *others = read_record(data)
    if others:
        raise BadRequestError("The record holds several images. Use /segment/record, or segment_record in Python.")
    return read_capture(first, max_pixels)


def _capture(picture: Grey | Colour) -> Capture:
    grey = luma(picture)
    return Capture(grey, colour=picture if has_colour(picture, grey) else None)


def _apart(pixels: NDArray[np.uint8], source: NDArray[Any]) -> NDArray[np.uint8]:
    return pixels.copy() if np.may_share_memory(pixels, source) else pixels


def read_file(source: File) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        hint = " cv2.imread returns None for a file that it cannot read." if source is None else ""
        raise BadImageError(f"An image is a numpy array, bytes or a path, not {type(source).__name__}.{hint}")
    try:
        if Path(source).stat().st_size > MAX_FILE_BYTES:
            raise TooLargeError(f"The file has more than {MAX_FILE_BYTES:,} bytes, which no image of an eye needs.")
        return Path(source).read_bytes()
    except OSError as error:
        raise BadImageError(f"The file cannot be read: {error.strerror}.") from error


def check_array(pixels: NDArray[Any], max_pixels: int = MAX_PIXELS) -> None:
    if pixels.dtype.kind != "u" or pixels.dtype.itemsize > 2:
        raise BadImageError(f"An image array is uint8 or uint16, not {pixels.dtype}.")
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        raise BadImageError(f"An image array has shape (H, W), (H, W, 3) or (H, W, 4), not {pixels.shape}.")
    check_size(pixels.shape[1], pixels.shape[0], max_pixels)
