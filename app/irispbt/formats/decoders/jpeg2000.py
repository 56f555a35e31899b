"""JPEG 2000, as a JP2 file or a bare codestream."""

import struct
from functools import partial

from irispbt.formats.decoders import opencv
from irispbt.formats.decoders.boxes import find_box
from irispbt.formats.image_file import DamageError, ImageFile, UnreadVariantError

CODESTREAM = b"\xff\x4f\xff\x51"
_COLOUR_SPACES = (None, 0, 16, 17, 18)  # a profile, unspecified, sRGB, grey and sYCC


def open_jpeg2000(data: bytes) -> ImageFile:
    start = 0 if data.startswith(CODESTREAM) else find_box(data, b"jp2c")
    signature, width, height, left, top, channels = struct.unpack_from(">4s 4x 4I 16x H", data, start)
    if signature != CODESTREAM:
        raise DamageError
    components = struct.unpack_from(f"{3 * channels}B", data, start + 42)
    depths = {code + 1 for code in components[::3]}  # a signed one has its top bit set
    if len(depths) > 1 or not 8 <= (bits := depths.pop()) <= 16:
        raise UnreadVariantError("samples that are signed, or not all of 8 to 16 bits")
    if left or top or channels > 4 or {*components[1::3], *components[2::3]} != {1}:
        raise UnreadVariantError("an offset, subsampling or more than four channels")
    if start and _colour_space(data) not in _COLOUR_SPACES:
        raise UnreadVariantError("this colour space")
    # The decoder holds four bytes a sample, so a fourth channel must not add to what colour takes.
    load = width * height * channels // 3
    return ImageFile(width, height, partial(opencv.decode, data), 2**bits - 1 if bits < 16 else None, load=load)


def _colour_space(data: bytes) -> int | None:
    method, code = struct.unpack_from(">B 2x I", data, find_box(data, b"colr", find_box(data, b"jp2h")))
    return code if method == 1 else None
