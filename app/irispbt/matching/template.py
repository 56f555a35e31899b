"""A template's bytes. Users store them for years, so format 1 never changes its layout or its meaning."""

import re
import zlib

import numpy as np
from numpy.typing import NDArray

from irispbt.errors import BadRequestError, UnsupportedFormatError

FORMAT = 1
RAYS, RINGS, FILTERS = 256, 32, 2

Template = bytes | bytearray | memoryview
Words = NDArray[np.uint64]
"""An iris code has shape (2, RAYS): the filters' signs, then which of them are valid.

Rays run clockwise on screen from 3 o'clock. Bit FILTERS × ring + filter of a ray's word is that filter on that ring,
and ring 0 is at the pupil.
"""

_FAMILY = b"irispbt-template/"
_NAME = re.compile(re.escape(_FAMILY) + rb"(\d{1,9})\n")
_HEADER = b"%s%d\n" % (_FAMILY, FORMAT)
_CHECKSUM_BYTES = 4
SIZE = len(_HEADER) + 2 * RAYS * 8 + _CHECKSUM_BYTES


def is_template(data: bytes) -> bool:
    """Of any format, whole or not."""
    return data.startswith(_FAMILY)


def write_template(code: Words) -> bytes:
    body = _HEADER + code.astype("<u8").tobytes()
    return body + _checksum(body)


def read_template(template: Template) -> Words:
    if not isinstance(template, Template):
        raise BadRequestError(f"A template is bytes, not {type(template).__name__}. Decode one that is in base64.")
    data = bytes(template)
    if not (name := _NAME.match(data)):
        raise BadRequestError("That is not an irispbt template. Pass `Result.template`; decode one that is in base64.")
    if int(name[1]) != FORMAT:
        raise UnsupportedFormatError(
            f"The template's format is {name[0].decode().strip()}, and this version reads {_HEADER.decode().strip()}."
            " Upgrade irispbt, or make the template again from its image."
        )
    body, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
    if len(data) != SIZE or checksum != _checksum(body):
        raise BadRequestError(f"The template is damaged. Store all {SIZE:,} of its bytes, as binary and not as text.")
    return np.frombuffer(body[len(_HEADER) :], "<u8").astype(np.uint64).reshape(2, RAYS)


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")


EMPTY = write_template(np.zeros((2, RAYS), np.uint64))
"""Has no valid bit, and so matches nothing."""
