"""A segmentation drawn over its image, for a person to check."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Grey
from irispbt.outputs.iso_crop import CROP_WIDTH
from irispbt.segmentation.opening import opening
from irispbt.segmentation.result import Segmentation

# RGB, from Okabe and Ito's palette for colour-blind readers.
USABLE, DROPPED = (0, 158, 115), (213, 94, 0)
PUPIL, LIMBUS, LID = (240, 228, 66), (86, 180, 233), (204, 121, 167)
_TINT = 0.35
_RADIUS_PER_LINE_WIDTH = 150
_FRACTION_BITS = 4  # OpenCV draws at fixed-point positions
_POINTS = 128


def draw_overlay(grey: Grey, segmentation: Segmentation) -> Grey:
    """RGB: usable texture in green, the rest of the region in orange, and the circles and lids as lines."""
    canvas = np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)
    left, top, width, height = cv2.boundingRect(segmentation.region.view(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    if width:
        for area, colour in ((segmentation.region, DROPPED), (segmentation.mask, USABLE)):
            ramp = ((1 - _TINT) * np.arange(256)[:, None, None] + _TINT * np.array(colour)).astype(np.uint8)
            cv2.copyTo(cv2.applyColorMap(grey[box], ramp), area[box].view(np.uint8), canvas[box])

    iris = segmentation.iris
    line_width = max(1, round(iris.radius / _RADIUS_PER_LINE_WIDTH))
    x = (iris.x + iris.radius * CROP_WIDTH / 2 * np.linspace(-1, 1, _POINTS)).astype(np.float32)
    upper, lower = opening(segmentation.eyelids, x)
    for y in (upper, lower):
        # The lids end where they meet, at the corners of the eye.
        drawn = (upper <= lower) & (np.abs(y - iris.y) < 2 * iris.radius)
        _draw_line(canvas, x[drawn], y[drawn], LID, line_width)
    angles = np.linspace(0, 2 * np.pi, _POINTS, dtype=np.float32)
    for circle, colour in ((segmentation.pupil, PUPIL), (iris, LIMBUS)):
        across, down = circle.radius * np.cos(angles), circle.radius * np.sin(angles)
        _draw_line(canvas, circle.x + across, circle.y + down, colour, line_width)
    return canvas


def _draw_line(
    canvas: Grey, x: NDArray[np.floating], y: NDArray[np.floating], colour: tuple[int, int, int], width: int
) -> None:
    if len(x):
        points = np.rint(np.column_stack([x, y]) * 2**_FRACTION_BITS).astype(np.int32)
        cv2.polylines(canvas, [points], False, colour, width, cv2.LINE_AA, _FRACTION_BITS)
