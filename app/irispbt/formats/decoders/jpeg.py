"""JPEG, decoded strictly. A lenient decoder paints over what is missing, and the rest can pass for an eye."""

import re
import struct
from collections.abc import Iterator

import numpy as np
import simplejpeg

from irispbt.formats.image_file import DamageError, ImageFile, UnreadVariantError
from irispbt.formats.orientation import exif_orientation
from irispbt.formats.pixels import Samples, inverted_cmyk_to_rgb

_SCAN, _JFIF, _EXIF, _ADOBE = 0xDA, 0xE0, 0xE1, 0xEE
_METADATA = {*range(0xE0, 0xF0), 0xFE} - {_JFIF, _ADOBE}  # those two name the colour space
_SEQUENTIAL = (0xC0, 0xC1, 0xC9)
_FRAMES = (*_SEQUENTIAL, 0xC2, 0xCA, 0xC3)  # with progressive and lossless
_UNREAD_FRAMES = (0xC5, 0xC6, 0xC7, 0xCB, 0xCD, 0xCE, 0xCF, 0xDE, 0xF7)
_COLOUR_SPACES = {1: "GRAY", 3: "RGB", 4: "CMYK"}
_USUAL_LUMA_SAMPLING = b"\x11\x21\x12\x22\x41\x14"
_FILL_AND_END = b"\xff\xff\xd9"

_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")
# Cameras pad with zeros before the end, and webcams with zeros or stuffed ones before a restart.
_PADDING = re.compile(rb"\0\Z|[\0\xff]\0\xff[\xd0-\xd7]")
_ZEROED = re.compile(rb"[^\0]\0{64,}+[^\xff]")
_MOST_SEGMENTS = 2000
_MOST_SPARE_BYTES = 20_000
_MOST_SCANS = 500
"""Each is a pass over the whole image. Encoders write about ten."""
_BLANK = 128
"""What libjpeg gives the blocks for which it had no data."""


def open_jpeg(data: bytes) -> ImageFile:
    """libjpeg complains of harmless oddities as it does of damage, so it is given a header without them."""
    header, frame, orientation = [data[:2]], b"", None
    for marker, start, end in _header_segments(data):
        segment = data[start:end]
        if marker in _UNREAD_FRAMES:
            raise UnreadVariantError("JPEG-LS or hierarchical coding")
        if marker in _FRAMES:
            frame = frame or segment
        elif marker == _EXIF and orientation is None and segment.startswith(b"Exif\0", 4):
            orientation = exif_orientation(segment[4:])
        elif marker == _JFIF and segment.startswith(b"JFIF\0", 4):
            segment = segment[:9] + b"\1" + segment[10:]  # the version
        elif marker == _SCAN and frame[1] in _SEQUENTIAL:
            segment = segment[:-3] + b"\0\x3f\0"  # the range of coefficients, which some phones leave at zero
        if marker not in _METADATA:
            header.append(segment)
    bits, height, width, channels = struct.unpack_from(">4x B H H B", frame)
    if bits != 8 or channels not in _COLOUR_SPACES or not height:
        raise UnreadVariantError("this depth or layout")
    has_one_scan = frame[1] in _SEQUENTIAL and header[-1][4] == channels

    def decode(_alpha: bool) -> Samples:
        if not has_one_scan and data.count(b"\xff\xda", end) > _MOST_SCANS:
            raise UnreadVariantError("so many scans")
        # One scan may lack its end marker, since running out of data shows. Of several, whole scans may be lost.
        plain = b"".join([*header, memoryview(data)[end:], _FILL_AND_END if has_one_scan else b""])
        samples = np.empty((height, width, channels), np.uint8)
        samples[-1] = _BLANK  # so that a decoder that gives up leaves the same trace as one that runs out of data
        try:
            simplejpeg.decode_jpeg(plain, _COLOUR_SPACES[channels], buffer=samples)
        except ValueError, KeyError:
            if not (has_one_scan and _is_only_padded(plain[sum(map(len, header)) :], samples)):
                _check_sampling(frame)
                raise
        return inverted_cmyk_to_rgb(samples) if channels == 4 else samples

    return ImageFile(width, height, decode, orientation=orientation or 1)


def _header_segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each segment's marker, start and end, as far as the first scan's. Spare bytes between them are passed over."""
    end = 2
    for _ in range(_MOST_SEGMENTS):
        if not (found := _MARKER.search(data, end, end + _MOST_SPARE_BYTES)):
            break
        start, marker = found.start(), found[0][1]
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        yield marker, start, end
        if marker == _SCAN:
            return
    raise DamageError


def _is_only_padded(rest: bytes, samples: Samples) -> bool:
    """libjpeg finishes the image and then complains, of padding within the scan as it does of damage.

    Lost data shows as restart markers out of turn, or as a last block that is blank.
    """
    scan = _MARKER.split(rest, 1)[0]
    if not _PADDING.search(scan) or _ZEROED.search(scan):
        return False
    in_turn = all(found[0][1] % 8 == turn % 8 for turn, found in enumerate(_RESTART.finditer(scan)))
    last_block = samples[-1, (samples.shape[1] - 1) // 8 * 8 :]
    return in_turn and not np.isin(last_block, (_BLANK, 255 - _BLANK)).all()  # YCCK inverts it


def _check_sampling(frame: bytes) -> None:
    luma, chroma = frame[11], frame[14:18:3]
    if luma not in _USUAL_LUMA_SAMPLING or chroma.strip(b"\x11"):
        raise UnreadVariantError("this chroma subsampling")
