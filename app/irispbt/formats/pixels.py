"""Samples of any depth to the 8-bit grey and colour that are segmented."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Colour, Grey

Samples = NDArray[Any]
"""uint8 or uint16, of shape (H, W), or (H, W, C) for grey, RGB or RGBA."""

_SENSOR_WHITES = tuple(2**bits - 1 for bits in (14, 12, 10, 8))
_MOST_HOT_SHARE = 0.02
_FEW_SQUARES = 8
"""A patch of 3 × 3 hot pixels holds 4 squares of 2 × 2, and a glint of 4 × 4 holds 9."""
_BAND_PIXELS = 2**15
"""Few enough to stay in the processor's cache."""


def to_picture(samples: Samples, white: int | None = None) -> Grey | Colour:
    """Scaled so that `white`, or else the one inferred, is 255. Alpha is ignored. May return `samples` itself."""
    samples = np.ascontiguousarray(samples, samples.dtype.newbyteorder("="))
    if samples.shape[2:] == (1,):
        samples = samples[..., 0]
    if samples.itemsize == 2 or (white and white < 255):
        white = white if white and _fits(samples, white) else infer_white(samples)
        # Rounding down keeps the top 8 bits exactly.
        scale, offset = (256 / (white + 1), 128 / (white + 1) - 0.5) if white > 255 else (255 / white, 0)
        samples = cv2.convertScaleAbs(samples, alpha=scale, beta=offset)
    return np.asarray(cv2.cvtColor(samples, cv2.COLOR_RGBA2RGB) if samples.shape[2:] == (4,) else samples, np.uint8)


def infer_white(samples: Samples) -> int:
    """Cameras put 10 or 12 bits in files that say 16, so this is the white of the fewest bits that hold the image."""
    white, brightest = int(np.iinfo(samples.dtype).max), samples.max()
    for lower in _SENSOR_WHITES:
        if brightest > lower and not _fits(samples, lower):
            break
        white = min(white, lower)
    return white


def luma(picture: Grey | Colour) -> Grey:
    return picture if picture.ndim == 2 else np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


def has_colour(picture: Grey | Colour, grey: Grey) -> bool:
    """Whether any pixel differs from its luma. A colour image shows it in the first band."""
    rows = _BAND_PIXELS // grey.shape[1] + 1
    return picture.ndim == 3 and any(
        cv2.norm(picture[top : top + rows], cv2.cvtColor(grey[top : top + rows], cv2.COLOR_GRAY2RGB), cv2.NORM_L1)
        for top in range(0, len(grey), rows)
    )


def inverted_cmyk_to_rgb(samples: Samples) -> Samples:
    """Takes inks whose largest value means no ink."""
    black = cv2.cvtColor(cv2.extractChannel(samples, 3), cv2.COLOR_GRAY2RGB)
    return cv2.multiply(cv2.cvtColor(samples, cv2.COLOR_RGBA2RGB), black, black, 1 / np.iinfo(samples.dtype).max)


def _fits(samples: Samples, white: int) -> bool:
    """Whether nothing is brighter than `white`, but for hot pixels: lone ones, lines of them, or a small patch."""
    limits = np.array([white, white, white, 2**16], float)[: np.atleast_3d(samples).shape[2]]  # alpha has none
    within = cv2.inRange(samples, 0 * limits, limits)
    if within.size - cv2.countNonZero(within) > _MOST_HOT_SHARE * within.size:
        return False
    cv2.dilate(within, np.ones((2, 2), np.uint8), within)
    return within.size - cv2.countNonZero(within) <= min(_FEW_SQUARES, within.size // 100)
