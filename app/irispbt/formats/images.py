"""Image files to pixels, and pixels to PNG."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Colour, Grey, Mask
from irispbt.formats.headers import Header, damaged, read_header, unread_variant
from irispbt.formats.jpeg import decode_regular_jpeg
from irispbt.formats.limits import MAX_PIXELS
from irispbt.formats.pixels import luma, to_picture
from irispbt.formats.tiff import decode_grey_tiff

# A failed decode is raised as an error, and OpenCV's own report of it can quote the file.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def decode_image(data: bytes, max_pixels: int = MAX_PIXELS) -> Grey:
    """The file's luma, turned as its EXIF orientation says."""
    return luma(decode_picture(data, max_pixels))


def decode_picture(data: bytes, max_pixels: int = MAX_PIXELS) -> Grey | Colour:
    header = read_header(data, max_pixels)
    if header.format == "JPEG" and (grey := decode_regular_jpeg(data, header)) is not None:
        return to_picture(grey)
    if header.format == "TIFF" and (grey := decode_grey_tiff(data)) is not None:
        return grey
    pixels = decode_pixels(data, header, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    return to_picture(pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))


def decode_pixels(data: bytes, header: Header, flags: int) -> NDArray[Any]:
    """uint8 or uint16 pixels as `cv2.imdecode` gives them with these flags."""
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        raise damaged(header.format) from None
    if pixels is None or sorted(pixels.shape[:2]) != sorted((header.width, header.height)):
        raise damaged(header.format)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise unread_variant(header.format)
    return pixels


def encode_png(pixels: Grey | Mask, *, compress: bool = True) -> bytes:
    """An 8-bit PNG of a grey image, an RGB image or a mask, whose true pixels become 255."""
    unfiltered = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]
    if pixels.dtype == np.bool_:
        # Runs of one value pack best as they are. One bit a pixel is hardly faster, and some readers give it as 0/1.
        return cv2.imencode(".png", pixels * np.uint8(255), unfiltered)[1].tobytes()
    image = np.asarray(pixels, np.uint8)
    stored = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image
    return cv2.imencode(".png", stored, [] if compress else [cv2.IMWRITE_PNG_COMPRESSION, 0, *unfiltered])[1].tobytes()
