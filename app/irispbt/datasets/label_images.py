"""A region or mask file, in whichever colours it was drawn."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Mask
from irispbt.errors import DataError
from irispbt.formats.headers import read_header
from irispbt.formats.orientation import upright

_ADVICE = "Draw the iris in one colour on black, and save it in a lossless format."
_LOSSY_FORMATS = ("JPEG", "HEIC", "AVIF")
# A shade that fills a square this wide is a class of its own, not a smoothed edge.
_CLASS_WIDTH = 5


def decode_label(data: bytes) -> Mask:
    """True where the label has its one colour; false where it is black or transparent."""
    header = read_header(data)
    if header.format in _LOSSY_FORMATS:
        raise DataError(f"{header.format} changes a label's values. {_ADVICE}")
    pixels = np.atleast_3d(upright(header.decode(alpha=True), header.file.orientation))
    level = pixels[..., 0] if pixels.shape[2] == 1 else _colour_level(pixels)
    top = level.max()
    shades = ((level > 0) & (level < top)).view(np.uint8)
    inside: Mask = level > top // 2
    if (inside[[0, -1]].all() and inside[:, [0, -1]].all()) or level.min() > 0:
        raise DataError(f"the label's background is not black. {_ADVICE}")
    if shades.any() and cv2.erode(shades, np.ones((_CLASS_WIDTH, _CLASS_WIDTH), np.uint8)).any():
        raise _several_classes()
    return inside


def _colour_level(pixels: NDArray[Any]) -> NDArray[Any]:
    colours = pixels[..., :3]
    level = np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
    if pixels.shape[2] == 4 and np.ptp(alpha := pixels[..., 3]):
        # A shape drawn in black on a transparent layer has nothing but its opacity.
        level = level.astype(np.uint32) * alpha if level[alpha > 0].any() else alpha
    brightest = colours[level == level.max()]
    if level.any() and (brightest != brightest[0]).any():
        raise _several_classes()
    return np.asarray(level)


def _several_classes() -> DataError:
    return DataError(f"the label has several values besides black, so which is the iris is unclear. {_ADVICE}")
