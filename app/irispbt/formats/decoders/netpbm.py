"""PGM, with its siblings PBM and PPM."""

import re
from functools import partial

from irispbt.formats.decoders import opencv
from irispbt.formats.image_file import DamageError, ImageFile

_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d{1,10})(?=\s)"
_BITMAP = re.compile(rb"P[14]" + 2 * _NUMBER)
_GREY_OR_COLOUR = re.compile(rb"P[2356]" + 3 * _NUMBER)
_LONGEST_HEADER = 2**16


def open_netpbm(data: bytes) -> ImageFile:
    header = _GREY_OR_COLOUR.match(data, 0, _LONGEST_HEADER) or _BITMAP.match(data, 0, _LONGEST_HEADER)
    if not header:
        raise DamageError
    width, height, white, *_ = *map(int, header.groups()), 255
    # OpenCV scales 8-bit samples that are written as text, and no others.
    is_scaled = white < 255 and data.startswith((b"P2", b"P3"))
    return ImageFile(width, height, partial(opencv.decode, data), None if is_scaled or white == 2**16 - 1 else white)
