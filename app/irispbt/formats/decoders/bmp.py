"""BMP."""

import struct
from functools import partial

from irispbt.formats.decoders import opencv
from irispbt.formats.image_file import ImageFile, UnreadVariantError

_OS2_HEADER_LENGTH = 12
_BIT_FIELDS = 3
_DEPTHS = {0: (1, 4, 8, 16, 24, 32), 1: (8,), 2: (4,), _BIT_FIELDS: (16, 32)}
"""The bits to a pixel that are read, for each compression."""
_RGB_MASKS = {16: ((0x7C00, 0x3E0, 0x1F), (0xF800, 0x7E0, 0x1F)), 32: ((0xFF0000, 0xFF00, 0xFF),)}
_MASKED_HEADER_LENGTH = 56
"""From this length on, OpenCV obeys any masks of a 32-bit image."""


def open_bmp(data: bytes) -> ImageFile:
    (length,) = struct.unpack_from("<I", data, 14)
    if length == _OS2_HEADER_LENGTH:
        width, height = struct.unpack_from("<H H", data, 18)
        return ImageFile(width, height, partial(opencv.decode, data))
    width, height, bits, compression = struct.unpack_from("<i i 2x H I", data, 18)
    if length < 40 or bits not in _DEPTHS.get(compression, ()):
        raise UnreadVariantError("this depth or compression")
    needs_usual_masks = compression == _BIT_FIELDS and (bits == 16 or length < _MASKED_HEADER_LENGTH)
    if needs_usual_masks and struct.unpack_from("<3I", data, 54) not in _RGB_MASKS[bits]:
        raise UnreadVariantError("these bit fields")
    return ImageFile(width, abs(height), partial(opencv.decode, data))
