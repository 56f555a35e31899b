"""EXIF orientation: reading it, and turning an image upright."""

import struct
from contextlib import suppress

import cv2

from irispbt.formats.pixels import Samples

ORIENTATION_TAG = 0x0112
_TRANSPOSED = (5, 6, 7, 8)
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
"""OpenCV's code for the flip that follows the transposition."""


def exif_orientation(exif: bytes) -> int:
    """Damaged EXIF does not harm the pixels, so it gives 1. Pillow's reader would send the host program a warning."""
    exif = exif.removeprefix(b"Exif\0\0")
    order = "<" if exif.startswith(b"II") else ">"
    with suppress(struct.error):
        (directory,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, directory)
        for entry in range(count):
            tag, value = struct.unpack_from(f"{order}H 6x H", exif, directory + 2 + 12 * entry)
            if tag == ORIENTATION_TAG:
                return int(value)
    return 1


def upright(samples: Samples, orientation: int) -> Samples:
    """May overwrite `samples`."""
    if orientation in _TRANSPOSED:
        samples = cv2.transpose(samples)
    return cv2.flip(samples, _FLIPS[orientation], samples) if orientation in _FLIPS else samples
