"""PNG."""

import struct

from irispbt.formats.decoders import opencv
from irispbt.formats.image_file import DamageError, ImageFile
from irispbt.formats.orientation import exif_orientation
from irispbt.formats.pixels import Samples

_CHUNK = struct.Struct(">I 4s")


def open_png(data: bytes) -> ImageFile:
    first, width, height, depth = struct.unpack_from(">4s I I B", data, 12)
    if first != b"IHDR":
        raise DamageError
    metadata = _metadata(data)
    spare_bits = 16 - max(metadata.get(b"sBIT", b"")[:3], default=16) if depth == 16 else 0
    is_stated = 0 < spare_bits <= 8

    def decode(alpha: bool) -> Samples:
        samples = opencv.decode(data, alpha)
        if is_stated and _is_unscaled(samples, spare_bits):
            samples <<= spare_bits
        return samples

    orientation = exif_orientation(metadata[b"eXIf"]) if b"eXIf" in metadata else 1
    return ImageFile(width, height, decode, 2**16 - 1 if is_stated else None, orientation)


def _metadata(data: bytes) -> dict[bytes, bytes]:
    found, position = {}, 8
    while position + 8 <= len(data):
        length, name = _CHUNK.unpack_from(data, position)
        if name == b"IEND" or not name.isalpha():
            break
        if name in (b"sBIT", b"eXIf"):
            found[name] = data[position + 8 : position + 8 + length]
        position += length + 12
    return found


def _is_unscaled(samples: Samples, spare_bits: int) -> bool:
    """PNG wants significant bits at the top, but some writers leave them at the bottom.

    An image that is so dark as to look like that, if it was scaled, has nothing above 1 in its spare bits.
    """
    return not samples.max() >> 16 - spare_bits and bool((samples[::8] & 2**spare_bits - 2).any())
