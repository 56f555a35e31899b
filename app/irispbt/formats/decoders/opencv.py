"""OpenCV's decoder, which serves PNG, JPEG 2000, BMP, WebP and PGM."""

import cv2
import numpy as np

from irispbt.formats.image_file import DamageError
from irispbt.formats.pixels import Samples

_WITHOUT_ALPHA = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION


def decode(data: bytes, alpha: bool) -> Samples:
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED if alpha else _WITHOUT_ALPHA)
    if samples is None:
        raise DamageError
    if samples.ndim == 3:
        return cv2.cvtColor(samples, cv2.COLOR_BGR2RGB if samples.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
    return samples
