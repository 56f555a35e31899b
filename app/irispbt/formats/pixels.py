"""Any array of samples to the 8-bit grey or RGB that is segmented."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Colour, Grey

_SENSOR_DEPTHS = (8, 10, 12, 14, 16)


def to_picture(samples: NDArray[Any]) -> Grey | Colour:
    """Takes uint8 or uint16, (H, W) or (H, W, 1, 3 or 4). Alpha is ignored. May return `samples` itself."""
    if samples.ndim == 3:
        samples = samples[..., :3] if samples.shape[2] > 1 else samples[..., 0]
    picture = np.ascontiguousarray(_to_eight_bits(samples) if samples.itemsize == 2 else samples)
    if picture.ndim == 3 and _is_grey(picture):
        return luma(picture)
    return picture


def luma(picture: Grey | Colour) -> Grey:
    return picture if picture.ndim == 2 else np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


def _is_grey(rgb: Colour) -> bool:
    return bool((rgb[..., 0] == rgb[..., 1]).all() and (rgb[..., 1] == rgb[..., 2]).all())


def _to_eight_bits(pixels: NDArray[np.uint16]) -> Grey:
    """Files seldom say how many of their 16 bits the sensor filled, so the brightest pixel decides."""
    used = int(pixels.max()).bit_length()
    depth = next(depth for depth in _SENSOR_DEPTHS if depth >= used)
    return np.right_shift(pixels, depth - 8, out=np.empty(pixels.shape, np.uint8), casting="unsafe")
