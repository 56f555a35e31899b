"""JPEG, decoded so that damage is noticed. OpenCV paints over what is missing, and the rest can pass for an eye."""

import re

import cv2
import numpy as np
import simplejpeg

from irispbt.arrays import Grey
from irispbt.formats.headers import Header, damaged

# libjpeg's warnings of wrong pixels. Its others, such as of a few spare bytes, are common in cameras' sound files.
_DAMAGE = re.compile(
    r"premature end of data|bad (Huffman|arithmetic) code|instead of RST|Inconsistent progression"
    r"|\d{3} extraneous bytes before marker 0xd[0-7]"  # far more than padding: a restart marker was lost
)
# EXIF's orientations: those that swap rows and columns, and OpenCV's code for the flip that follows.
_TRANSPOSED = (5, 6, 7, 8)
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


def decode_regular_jpeg(data: bytes, header: Header) -> Grey | None:
    """The upright pixels, or None if the file has some oddity other than damage."""
    try:
        is_grey = simplejpeg.decode_jpeg_header(data)[2] == "Gray"
        grey = np.empty((header.height, header.width, 1 if is_grey else 3), np.uint8)
        decoded = simplejpeg.decode_jpeg(data, "GRAY" if is_grey else "RGB", buffer=grey)
    except ValueError as complaint:
        if _DAMAGE.search(str(complaint)):
            raise damaged(header.format) from None
        return None
    if decoded.shape != grey.shape:
        raise damaged(header.format)
    turned = cv2.transpose(grey) if header.orientation in _TRANSPOSED else grey
    if header.orientation in _FLIPS:
        cv2.flip(turned, _FLIPS[header.orientation], turned)
    return np.asarray(turned, np.uint8)
