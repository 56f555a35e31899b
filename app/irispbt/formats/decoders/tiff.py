"""TIFF. tifffile gives the samples as they are stored, and is loaded with the first such file."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import cv2
import numpy as np

from irispbt.errors import TooLargeError
from irispbt.formats.decoders.jpeg import open_jpeg
from irispbt.formats.image_file import DamageError, ImageFile, UnreadVariantError
from irispbt.formats.orientation import ORIENTATION_TAG
from irispbt.formats.pixels import Samples, infer_white, inverted_cmyk_to_rgb

if TYPE_CHECKING:
    from tifffile import TiffPage

_JPEG, _DEFLATE = 7, (8, 32946)
# None, three of CCITT, LZW, JPEG, two of deflate, PackBits, LZMA and Zstandard. Others embed sizes that go unchecked.
_COMPRESSIONS = (1, 2, 3, 4, 5, _JPEG, *_DEFLATE, 32773, 34925, 50000)
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _CMYK, _YCBCR, _LAB = 0, 1, 2, 3, 5, 6, 8
_CHANNELS = {_WHITE_IS_ZERO: 1, _BLACK_IS_ZERO: 1, _RGB: 3, _PALETTE: 1, _CMYK: 4, _YCBCR: 3, _LAB: 3}
_PREMULTIPLIED, _ALPHA = 1, 2
_HEIGHT_TAG, _PHOTOMETRIC_TAG, _MAX_SAMPLE_TAG = 257, 262, 281
# BitsPerSample, the strips' and tiles' offsets and lengths, ColorMap, SampleFormat and JPEGTables.
_VITAL_TAGS = {258, 273, 279, 324, 325, 320, 339, 347}
_MOST_SEGMENTS = 200_000


def open_tiff(data: bytes) -> ImageFile:
    def decode(alpha: bool) -> Samples:
        with _first_page(data, _padded_height(page, data)) as padded:
            return _decode(padded, data, alpha)[: page.imagelength]

    with _first_page(data) as page:
        _check_tags(page, data)
        _check_variant(page)
        _check_segments(page, len(data))
        # A whole tile is decoded whatever the image's size.
        tile, channels = page.tilewidth * page.tilelength, max(4, page.samplesperpixel)
        load = max(page.imagewidth * page.imagelength, tile, tile * math.prod(page.chunked) // 4) * channels // 4
        orientation = int(page.tags.valueof(ORIENTATION_TAG, 1))
        return ImageFile(page.imagewidth, page.imagelength, decode, _white(page), orientation, load)


@contextmanager
def _first_page(data: bytes, height: int | None = None) -> Iterator[TiffPage]:
    import tifffile

    # A page and its file refer to each other, and would keep `data` until the next collection if it stayed open.
    with io.BytesIO(data) as file:
        # For files of these microscopes, tifffile would read every page.
        read = partial(tifffile.TiffFile, file, offset=0, is_lsm=False, is_scanimage=False, is_ndpi=False)
        if height:
            read().pages.first.tags[_HEIGHT_TAG].overwrite(height)  # in this copy
        yield read().pages.first


def _padded_height(page: TiffPage, data: bytes) -> int | None:
    """Some writers fill up the last strip, which tifffile's deflate decoder would take for damage."""
    if page.compression not in _DEFLATE or page.is_tiled or not (rows := -page.imagelength % page.rowsperstrip):
        return None
    start, length = page.dataoffsets[-1], page.databytecounts[-1]
    whole = math.ceil(math.prod(page.shaped[3:]) * page.bitspersample / 8) * page.rowsperstrip
    is_padded = len(zlib.decompressobj().decompress(data[start : start + length], whole)) == whole
    return page.imagelength + rows if is_padded else None


def _check_tags(page: TiffPage, data: bytes) -> None:
    """tifffile passes over a tag whose value is lost."""
    layout = page.parent.tiff
    (count,) = struct.unpack_from(layout.tagnoformat, data, page.offset)
    for entry in range(count):
        (tag,) = struct.unpack_from(
            f"{layout.byteorder}H", data, page.offset + layout.tagnosize + entry * layout.tagsize
        )
        if tag in _VITAL_TAGS and tag not in page.tags:
            raise DamageError
    if not page.dataoffsets:
        raise DamageError


def _check_variant(page: TiffPage) -> None:
    if page.dtype is None or page.dtype.kind not in "bu" or page.bitspersample not in range(1, 17):
        raise UnreadVariantError("samples that are signed, floating-point or not all of 1 to 16 bits")
    if page.compression not in _COMPRESSIONS:
        raise UnreadVariantError("this compression")
    if page.photometric not in _CHANNELS or (page.photometric == _LAB and page.bitspersample != 8):
        raise UnreadVariantError("this colour space")
    if page.imagedepth > 1 or page.tiledepth > 1:
        raise UnreadVariantError("a third dimension")
    if page.is_subsampled and (page.compression != _JPEG or page.planarconfig != 1):
        raise UnreadVariantError("chroma subsampling")


def _check_segments(page: TiffPage, file_size: int) -> None:
    """tifffile fills missing strips with black."""
    count = math.prod(page.chunked)
    if count > _MOST_SEGMENTS:
        raise TooLargeError(f"The TIFF has more than {_MOST_SEGMENTS:,} strips or tiles. Send a PNG.")
    segments = zip(page.dataoffsets, page.databytecounts, strict=True)
    if len(page.dataoffsets) < count or not all(0 < start < start + length <= file_size for start, length in segments):
        raise DamageError


def _white(page: TiffPage) -> int | None:
    if page.photometric == _PALETTE:
        return None
    if page.bitspersample < 16:
        return int(2**page.bitspersample - 1)
    # Cameras state their depth here. Other writers state their brightest pixel.
    largest = int(np.max(page.tags.valueof(_MAX_SAMPLE_TAG, 0)))
    return largest if largest in (2**bits - 1 for bits in range(9, 16)) else None


def _decode(page: TiffPage, data: bytes, with_alpha: bool) -> Samples:
    if page.compression == _JPEG:
        _check_jpeg_segments(page, data)
    stored = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = np.moveaxis(stored[..., 0], 0, -1) if len(stored) > 1 else stored[0]
    samples = samples.view(np.uint8) if samples.dtype == np.bool_ else samples
    channels = _CHANNELS[page.photometric]
    colour = _to_grey_or_rgb(page, np.ascontiguousarray(samples[..., :channels]))
    if not page.extrasamples or page.extrasamples[0] not in (_PREMULTIPLIED, _ALPHA):
        return colour
    alpha = np.ascontiguousarray(samples[..., channels])
    if page.extrasamples[0] == _PREMULTIPLIED:
        for plane in np.moveaxis(colour, 2, 0):
            plane[:] = cv2.divide(plane, alpha, scale=2**page.bitspersample - 1)
    return np.dstack([np.broadcast_to(colour, (*alpha.shape, 3)), alpha]) if with_alpha else colour


def _to_grey_or_rgb(page: TiffPage, samples: Samples) -> Samples:
    if page.photometric == _PALETTE:
        palette = np.asarray(page.colormap).T
        # Old writers fill only the low byte.
        return np.asarray((palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)[samples[..., 0]])
    if page.photometric == _WHITE_IS_ZERO and _PHOTOMETRIC_TAG in page.tags:
        white = _white(page) or infer_white(samples)
        return np.subtract(white, np.minimum(samples, white, out=samples), out=samples)
    if page.photometric == _CMYK:
        return inverted_cmyk_to_rgb(np.subtract(2**page.bitspersample - 1, samples, out=samples))
    if page.photometric == _LAB:
        from PIL import Image  # OpenCV's Lab has another white point

        return np.array(Image.frombytes("LAB", samples.shape[1::-1], samples.tobytes()).convert("RGB"))
    # The JPEG decoder has made RGB of interleaved channels.
    if page.photometric == _YCBCR and (page.compression != _JPEG or page.planarconfig != 1):
        return cv2.cvtColor(samples[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
    return samples


def _check_jpeg_segments(page: TiffPage, data: bytes) -> None:
    """tifffile's JPEG decoder hides damage, and believes the size that a segment states."""
    tables = (page.jpegtables or b"")[2:-2]
    rows, columns = page.tilelength or page.rowsperstrip, page.tilewidth or page.imagewidth
    for start, length in zip(page.dataoffsets, page.databytecounts, strict=True):
        segment = open_jpeg(data[start : start + 2] + tables + data[start + 2 : start + length])
        if segment.width > columns or segment.height > rows + 16:  # a strip may be rounded up to whole blocks
            raise DamageError
        segment.decode(False)
