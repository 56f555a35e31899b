"""The boxes that JP2 and HEIF files are made of."""

import struct
from collections.abc import Iterator

from irispbt.formats.image_file import DamageError

_MOST_BOXES = 1000


def find_box(data: bytes, name: bytes, position: int = 0) -> int:
    """Where the content of the first such box from `position` on begins."""
    for found, start in boxes(data, position):
        if found == name:
            return start
    raise DamageError


def boxes(data: bytes, position: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each box's name, and where its content begins."""
    for _ in range(_MOST_BOXES):
        if position + 8 > len(data):
            return
        length, name = struct.unpack_from(">I 4s", data, position)
        is_long = length == 1
        yield name, position + (16 if is_long else 8)
        position += struct.unpack_from(">Q", data, position + 8)[0] if is_long else length or len(data)
    raise DamageError
