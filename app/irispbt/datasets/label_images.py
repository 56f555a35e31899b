"""A region or mask file, in whichever colours it was drawn."""

import io
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from irispbt.arrays import Mask
from irispbt.errors import DataError
from irispbt.formats.headers import read_header
from irispbt.formats.orientation import upright

_ADVICE = "Draw the iris in one colour on black, and save it in a lossless format."
_LOSSY_FORMATS = ("JPEG", "HEIC", "AVIF")
_PALETTE_FORMATS = ("PNG", "BMP")
# A shade that fills a square this wide is a class of its own, not a smoothed edge.
_CLASS_WIDTH = 5

IrisValue = int | tuple[int, int, int]
"""A grey level or a palette's index, or else red, green and blue."""


def decode_label(data: bytes, iris_value: IrisValue | None = None) -> Mask:
    """True where the label has that value. Without one, wherever it is neither black nor transparent."""
    header = read_header(data)
    if header.format in _LOSSY_FORMATS:
        raise DataError(f"{header.format} changes a label's values. {_ADVICE}")
    pixels = np.atleast_3d(upright(header.decode(alpha=True), header.file.orientation))
    if iris_value is not None:
        if isinstance(iris_value, int) and header.format in _PALETTE_FORMATS:
            with Image.open(io.BytesIO(data), formats=[header.format]) as image:
                if image.mode == "P":
                    pixels = np.atleast_3d(upright(np.asarray(image), header.file.orientation))
        return _class_of(pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., :1], iris_value)
    level = pixels[..., 0] if pixels.shape[2] == 1 else _colour_level(pixels)
    top = level.max()
    shades = ((level > 0) & (level < top)).view(np.uint8)
    inside: Mask = level > top // 2
    if (inside[[0, -1]].all() and inside[:, [0, -1]].all()) or level.min() > 0:
        raise DataError("the label's background is not black. Name the iris's value with --iris-value.")
    if shades.any() and cv2.erode(shades, np.ones((_CLASS_WIDTH, _CLASS_WIDTH), np.uint8)).any():
        raise _several_classes()
    return inside


def _class_of(pixels: NDArray[Any], value: IrisValue) -> Mask:
    inside: Mask = (pixels == np.array(value)).all(axis=2)
    if pixels.any() and not inside.any():
        values = (",".join(map(str, one)) for one in np.unique(pixels.reshape(-1, pixels.shape[2]), axis=0)[:8])
        raise DataError(f"no pixel has the value of --iris-value. The label's values include {'; '.join(values)}.")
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
    return DataError(
        "the label has several values besides black, so which is the iris is unclear. Name it with --iris-value."
    )
