"""Whether an image's colour says anything that its grey does not."""

import cv2
import numpy as np

from irispbt.arrays import Colour

_THUMBNAIL, _POOLED = (64, 48), (16, 12)  # pooling takes out most of the sensor's noise
_LEAST_COLOUR = 1.2  # grey levels, as a standard deviation


def has_several_hues(image: Colour) -> bool:
    """False for a tinted picture, as many infrared cameras give: each of its greys has one hue."""
    thumbnail = cv2.resize(image, _THUMBNAIL, interpolation=cv2.INTER_NEAREST).astype(np.float32)
    pixels = cv2.resize(thumbnail, _POOLED, interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(np.float64)
    terms = np.vander(pixels.mean(axis=1) / 128 - 1, 3)
    tint = terms @ np.linalg.lstsq(terms, pixels)[0]
    return bool((pixels - tint).std() > _LEAST_COLOUR)
