"""Any array of pixels to the 8-bit grey that is segmented."""

from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Grey

_SENSOR_DEPTHS = (8, 10, 12, 14, 16)


def to_grey(pixels: NDArray[Any], order: Literal["rgb", "bgr"]) -> Grey:
    """Luma of uint8 or uint16 pixels, (H, W) or (H, W, 1, 3 or 4). Alpha is ignored. May return `pixels` itself."""
    if pixels.dtype.itemsize == 2:
        pixels = _to_eight_bits(pixels[..., :3] if pixels.ndim == 3 else pixels)
    pixels = np.ascontiguousarray(pixels)
    if pixels.ndim == 2 or pixels.shape[2] == 1:
        return pixels.reshape(pixels.shape[:2])
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY if order == "rgb" else cv2.COLOR_BGR2GRAY), np.uint8)


def _to_eight_bits(pixels: NDArray[np.uint16]) -> Grey:
    """Files seldom say how many of their 16 bits the sensor filled, so the brightest pixel decides."""
    used = int(pixels.max()).bit_length()
    depth = next(depth for depth in _SENSOR_DEPTHS if depth >= used)
    return np.right_shift(pixels, depth - 8, out=np.empty(pixels.shape, np.uint8), casting="unsafe")
