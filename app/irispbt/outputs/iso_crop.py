"""The cropped (kind 3) and the cropped and masked (kind 7) images of ISO/IEC 19794-6."""

import cv2
import numpy as np

from irispbt.arrays import Grey
from irispbt.geometry import Circle, Eyelids, moved_lids
from irispbt.segmentation.opening import opening

CROP_WIDTH, CROP_HEIGHT = 3.2, 2.4  # iris radii
LID_GREY, SCLERA_GREY = 128, 200
# Edges are smoothed so that they cost a compressor little. This is the spread of the 7×7 binomial kernel.
SMOOTHING_REACH = 3
_SMOOTHING_SIZE, _SMOOTHING_SIGMA = (2 * SMOOTHING_REACH + 1,) * 2, 1.5**0.5


def crop_box(iris: Circle) -> tuple[int, int, int, int]:
    """Left, top, width and height of the crop, in whole pixels, so that no pixel is resampled."""
    width, height = round(CROP_WIDTH * iris.radius), round(CROP_HEIGHT * iris.radius)
    return round(iris.x - (width - 1) / 2), round(iris.y - (height - 1) / 2), width, height


def crop(grey: Grey, iris: Circle) -> Grey:
    """The iris at the centre of its margins. What lies outside the frame is black."""
    left, top, width, height = crop_box(iris)
    seen = grey[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    cropped = np.zeros((height, width), np.uint8)
    cropped[max(-top, 0) :, max(-left, 0) :][: seen.shape[0], : seen.shape[1]] = seen
    return cropped


def crop_and_mask(grey: Grey, iris: Circle, eyelids: Eyelids) -> Grey:
    """What lies outside the frame stays black, or a reader would take the paint there for a margin."""
    left, top, _, _ = crop_box(iris)
    painted = paint_surroundings(
        crop(grey, iris), Circle(iris.x - left, iris.y - top, iris.radius), moved_lids(eyelids, -left, -top)
    )
    return painted * crop(np.broadcast_to(np.uint8(1), grey.shape), iris)


def paint_surroundings(grey: Grey, iris: Circle, eyelids: Eyelids) -> Grey:
    """A copy with the lids and the sclera each painted one grey, and the paint's edges smoothed."""
    x, y = np.arange(grey.shape[1], dtype=np.float32), np.arange(grey.shape[0], dtype=np.float32)[:, None]
    upper, lower = opening(eyelids, x)
    lids = (y < upper) | (y > lower)
    sclera = (x - np.float32(iris.x)) ** 2 > np.float32(iris.radius) ** 2 - (y - np.float32(iris.y)) ** 2
    painted = grey.copy()
    painted[sclera] = SCLERA_GREY
    painted[lids] = LID_GREY
    near_paint = cv2.dilate((lids | sclera).view(np.uint8), np.ones(_SMOOTHING_SIZE, np.uint8))
    cv2.copyTo(cv2.GaussianBlur(painted, _SMOOTHING_SIZE, _SMOOTHING_SIGMA), near_paint, painted)
    return painted
