"""Image files to pixels, and pixels to PNG."""

import imagecodecs
import numpy as np

from irispbt.arrays import Colour, Grey, Mask
from irispbt.formats.headers import read_header
from irispbt.formats.limits import MAX_PIXELS
from irispbt.formats.orientation import upright
from irispbt.formats.pixels import luma, to_picture

_UNCOMPRESSED_BYTES = 1_000_000


def decode_image(data: bytes, max_pixels: int = MAX_PIXELS) -> Grey:
    """The file's upright luma."""
    return luma(decode_picture(data, max_pixels))


def decode_picture(data: bytes, max_pixels: int = MAX_PIXELS, white: int | None = None) -> Grey | Colour:
    """The file's upright pixels. `white` is used if the file does not state its own."""
    header = read_header(data, max_pixels)
    return upright(to_picture(header.decode(), header.file.white or white), header.file.orientation)


def encode_png(pixels: Grey | Mask, *, compress: bool = True) -> bytes:
    """An 8-bit PNG of a grey image, an RGB image or a mask, whose true pixels become 255."""
    png = imagecodecs.PNG
    # A mask's runs of one value pack best unfiltered. Some readers would give one bit a pixel as 0/1.
    is_mask = pixels.dtype == np.bool_
    samples = np.ascontiguousarray(pixels * np.uint8(255) if is_mask else pixels, np.uint8)
    level, row_filter = int(compress or is_mask), png.FILTER.SUB if compress and not is_mask else png.FILTER.NONE
    return bytes(imagecodecs.png_encode(samples, level=level, strategy=png.STRATEGY.RLE, filter=row_filter))


def encode_for_sending(pixels: Grey | Mask) -> bytes:
    """Compressing a photograph takes longer than segmenting it, and only halves it, so a small one goes as it is."""
    return encode_png(pixels, compress=pixels.nbytes > _UNCOMPRESSED_BYTES)
