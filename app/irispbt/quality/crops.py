"""What cropping and masking did to an image, so that it can be judged as its source would have been."""

import math
from dataclasses import replace

import cv2
import numpy as np

from irispbt.arrays import Grey
from irispbt.geometry import Circle
from irispbt.outputs.iso_crop import CROP_HEIGHT, CROP_WIDTH, LID_GREY, SCLERA_GREY, SMOOTHING_REACH
from irispbt.padding import Box
from irispbt.segmentation.opening import opening
from irispbt.segmentation.result import Segmentation

_PAINT_TOLERANCE = 1  # grey levels, for lossy compression
_PAINTED_SHARE = 0.75  # the rest allows for the smoothed edges
_RING = 1.15 * np.exp(2j * np.pi * np.arange(32) / 32)  # iris radii: outside the iris, and inside a crop of it
_RIM = 0.025  # iris radii. The mask of a small iris is too coarse to leave out all of the smoothed edge
_INSCRIBED = math.sqrt(0.5)


def margin_adequacy(iris: Circle, shape: tuple[int, ...], captured: Box, is_crop: bool) -> float:
    """How much of the margins of an ISO crop was captured. An edge is half a pixel past its last pixel.

    A crop's own edge says nothing of its source's, only of the radius that its maker found. Its padding does.
    """
    adequacy = 1.0
    for centre, lines, length, size in zip((iris.y, iris.x), captured, shape, (CROP_HEIGHT, CROP_WIDTH), strict=True):
        for reach, is_padded in (
            (centre + 0.5 - lines.start, lines.start > 0),
            (lines.stop - 0.5 - centre, lines.stop < length),
        ):
            if is_padded or not is_crop:
                adequacy = min(adequacy, (reach / iris.radius - 1) / (size / 2 - 1))
    return 100 * max(0, adequacy)


def looks_painted(grey: Grey, iris: Circle, captured: Box) -> bool:
    """Whether the iris is ringed by the two greys of ISO kind 7, for a bare image that does not state its kind."""
    points, (rows, columns) = complex(iris.x, iris.y) + iris.radius * _RING, captured
    x, y = points.real.astype(int), points.imag.astype(int)
    inside = (x >= columns.start) & (x < columns.stop) & (y >= rows.start) & (y < rows.stop)
    levels = grey[y[inside], x[inside]].tolist()
    painted = sum(min(abs(level - LID_GREY), abs(level - SCLERA_GREY)) <= _PAINT_TOLERANCE for level in levels)
    return painted > _PAINTED_SHARE * len(levels)


def unpainted_box(found: Segmentation, captured: Box) -> Box:
    """A box between the lids and inside the limbus, clear of the paint's edges, which would pass for sharp detail."""
    iris, reach = found.iris, _INSCRIBED * found.iris.radius - SMOOTHING_REACH
    upper, lower = opening(found.eyelids, np.linspace(iris.x - reach, iris.x + reach, 9, dtype=np.float32))
    top = max(iris.y - reach, float(upper.max() + SMOOTHING_REACH))
    bottom = min(iris.y + reach, float(lower.min() - SMOOTHING_REACH))
    return _within(captured[0], top, bottom), _within(captured[1], iris.x - reach, iris.x + reach)


def _within(lines: slice, start: float, stop: float) -> slice:
    return slice(*(min(max(round(float(edge)), lines.start), lines.stop) for edge in (start, stop)))


def before_painting(found: Segmentation) -> Segmentation:
    """With the rim of usable iris that the paint's smoothed edge has spread over."""
    reach = min(round(_RIM * found.iris.radius), SMOOTHING_REACH)
    rim = (cv2.dilate(found.mask.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)) > 0) & ~found.region
    return replace(found, mask=found.mask | rim)
