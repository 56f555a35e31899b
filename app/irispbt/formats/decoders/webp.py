"""WebP."""

import struct
from functools import partial

from irispbt.formats.decoders import opencv
from irispbt.formats.image_file import DamageError, ImageFile
from irispbt.formats.orientation import exif_orientation

_HAS_EXIF = 0b1000


def open_webp(data: bytes) -> ImageFile:
    length, chunk = struct.unpack_from("<4x I 4x 4s", data)
    if len(data) < length + 8:
        raise DamageError
    orientation = 1
    if chunk == b"VP8 ":
        width, height = (size & 0x3FFF for size in struct.unpack_from("<H H", data, 26))
    elif chunk == b"VP8L":
        (sizes,) = struct.unpack_from("<I", data, 21)
        width, height = (sizes & 0x3FFF) + 1, (sizes >> 14 & 0x3FFF) + 1
    elif chunk == b"VP8X":
        width, height = (int.from_bytes(data[start : start + 3], "little") + 1 for start in (24, 27))
        orientation = exif_orientation(_exif(data)) if data[20] & _HAS_EXIF else 1
    else:
        raise DamageError
    return ImageFile(width, height, partial(opencv.decode, data), orientation=orientation)


def _exif(data: bytes) -> bytes:
    position = 12
    while data[position : position + 1].isalpha():
        name, length = struct.unpack_from("<4s I", data, position)
        if name == b"EXIF":
            return data[position + 8 : position + 8 + length]
        position += 8 + length + length % 2
    return b""
