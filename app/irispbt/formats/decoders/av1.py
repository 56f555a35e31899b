"""The size that an AVIF's AV1 streams state. libavif decodes them at that size, whatever the container says."""

import io
from collections.abc import Iterator

from irispbt.formats.decoders.boxes import find_box
from irispbt.formats.image_file import DamageError, UnreadVariantError

_SEQUENCE_HEADER = 1
_MOST_PARTS = 4096
"""Extents in a file, or units in a stream. A phone's grid has a few hundred tiles."""


def coded_pixels(data: bytes) -> list[int]:
    """For each stream: the image or its tiles, its alpha, its thumbnail and so on."""
    return [_pixels(header) for item in _items(data) for header in _sequence_headers(item)]


class _Bits:
    def __init__(self, data: bytes, start: int = 0) -> None:
        self._data, self._position = data, 8 * start

    def take(self, count: int) -> int:
        start, self._position = self._position, self._position + count
        covering = self._data[start // 8 : (self._position + 7) // 8]
        return int.from_bytes(covering) >> -self._position % 8 & (1 << count) - 1


def _items(data: bytes) -> Iterator[bytes]:
    meta = find_box(data, b"meta") + 4
    table = _Bits(data, find_box(data, b"iloc", meta))
    version, _ = table.take(8), table.take(24)
    offset_bits, length_bits, base_bits, index_bits = (8 * table.take(4) for _ in range(4))
    number_bits, extents_left, bytes_left = 16 if version < 2 else 32, _MOST_PARTS, 2 * len(data)
    for _ in range(table.take(number_bits)):
        _, is_inline, _ = table.take(number_bits), table.take(16 if version else 0) & 15, table.take(16)
        base = table.take(base_bits) + (find_box(data, b"idat", meta) if is_inline else 0)
        item = bytearray()
        for _ in range(max(1, table.take(16))):
            _, offset, length = (
                table.take(index_bits if version else 0),
                table.take(offset_bits),
                table.take(length_bits),
            )
            extents_left, bytes_left = extents_left - 1, bytes_left - length
            if extents_left < 0 or bytes_left < 0:
                raise UnreadVariantError("so many parts")
            item += data[base + offset : base + offset + length]
        yield bytes(item)


def _sequence_headers(item: bytes) -> Iterator[bytes]:
    """Metadata yields none, since its first byte states no length."""
    stream = io.BytesIO(item)
    for _ in range(_MOST_PARTS):
        if not (first := stream.read(1)):
            return
        kind, has_extension, has_length = first[0] >> 3 & 15, first[0] >> 2 & 1, first[0] >> 1 & 1
        stream.read(has_extension)
        unit = stream.read(_leb128(stream) if has_length else -1)
        if kind == _SEQUENCE_HEADER:
            yield unit
    raise DamageError


def _leb128(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 56, 7):
        byte = int.from_bytes(stream.read(1))
        value |= (byte & 127) << shift
        if byte < 128:
            break
    return value


def _pixels(sequence_header: bytes) -> int:
    bits = _Bits(sequence_header)
    _, is_reduced = bits.take(4), bits.take(1)
    if is_reduced:
        bits.take(5)  # the level
    elif bits.take(1):
        raise UnreadVariantError("a video's timing")
    else:
        has_delays = bits.take(1)
        for _ in range(bits.take(5) + 1):  # operating points
            _, level = bits.take(12), bits.take(5)
            bits.take(level > 7)
            bits.take(4 * bits.take(has_delays))
    width_bits, height_bits = bits.take(4) + 1, bits.take(4) + 1
    return (bits.take(width_bits) + 1) * (bits.take(height_bits) + 1)
