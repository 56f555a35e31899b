"""Image files to pixels, and pixels to PNG."""

import cv2
import numpy as np

from irispbt.arrays import Colour, Grey, Mask
from irispbt.formats.headers import read_header
from irispbt.formats.limits import MAX_PIXELS
from irispbt.formats.orientation import upright
from irispbt.formats.pixels import luma, to_picture


def decode_image(data: bytes, max_pixels: int = MAX_PIXELS) -> Grey:
    """The file's upright luma."""
    return luma(decode_picture(data, max_pixels))


def decode_picture(data: bytes, max_pixels: int = MAX_PIXELS, white: int | None = None) -> Grey | Colour:
    """The file's upright pixels. `white` is used if the file does not state its own."""
    header = read_header(data, max_pixels)
    return upright(to_picture(header.decode(), header.file.white or white), header.file.orientation)


def encode_png(pixels: Grey | Mask, *, compress: bool = True) -> bytes:
    """An 8-bit PNG of a grey image, an RGB image or a mask, whose true pixels become 255."""
    unfiltered = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]
    if pixels.dtype == np.bool_:
        # Runs of one value pack best as they are. One bit a pixel is hardly faster, and some readers give it as 0/1.
        return cv2.imencode(".png", pixels * np.uint8(255), unfiltered)[1].tobytes()
    image = np.asarray(pixels, np.uint8)
    stored = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image
    return cv2.imencode(".png", stored, [] if compress else [cv2.IMWRITE_PNG_COMPRESSION, 0, *unfiltered])[1].tobytes()
