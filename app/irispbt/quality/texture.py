"""What can be seen inside the iris: its detail at three scales and in four directions, its noise, and its pupil's edge.

Nothing outside the limbus is read, so a crop, a black bar or paint leaves these figures as they were.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey, Mask, Scores
from irispbt.compiled import kernel, subroutine
from irispbt.segmentation.result import Segmentation

_RADIUS = 40  # samples of the patch to an iris radius
_LAGS = 1, 2, 4  # samples. The middle one answers most to the wavelength of the matcher's finer filter
_DIRECTIONS = (0, 1), (1, 1), (1, 0), (1, -1)  # down, across
_SIDE = 2 * (_RADIUS + max(_LAGS))
_SMOOTHING = 0.45  # samples, as a Gaussian's σ: enough that noise does not alias into detail
_CLEARANCE = np.ones((3, 3), np.uint8)  # keeps samples off the mask's edge, where lashes, glints and paint bleed in
_EDGE_RAYS, _EDGE_REACH = 32, 4  # the reach is in samples, either side of the pupil's edge
_PIXEL_POINTS_PER_RADIUS = 20


@dataclass(frozen=True, eq=False)
class Texture:
    """The first five are in grey levels, and 0 where there was nothing to measure."""

    grey: float
    detail: Floats
    """(scales, directions), finest first: the size of a second difference. Its root is what is averaged, so that the
    lashes which a mask misses do not pass for texture."""
    noise: float
    """The mean size of the finest chequered pattern of pixels, of which a lens passes next to nothing."""
    next_row: float
    """The mean size of a second difference down a column of pixels."""
    next_row_of_field: float
    """The same over every other row. It is the larger, unless the eye moved between two interlaced fields."""
    occluded: float
    """The share of the region that the mask leaves out. Where there are many lashes, it misses many too."""
    steepness: Floats
    """For each direction in view: the share of the rise across the pupil's edge that its steepest step makes."""


def survey_texture(grey: Grey, segmentation: Segmentation) -> Texture:
    pupil, iris = segmentation.pupil, segmentation.iris
    left, top = (max(0, math.floor(centre - iris.radius)) for centre in (iris.x, iris.y))
    stride = max(1, int(iris.radius / (2 * _RADIUS)))  # of a large iris, two pixels to a sample are enough
    box = np.s_[top : math.ceil(iris.y + iris.radius) + 1, left : math.ceil(iris.x + iris.radius) + 1]
    pixels, mask = np.ascontiguousarray(grey[box]), np.ascontiguousarray(segmentation.mask[box])

    step = iris.radius / _RADIUS
    to_box = np.array([[step, 0, iris.x - left - step * _SIDE / 2], [0, step, iris.y - top - step * _SIDE / 2]])
    taps = cv2.getGaussianKernel(2 * math.ceil(2 * _SMOOTHING * step / stride) + 1, _SMOOTHING * step / stride)
    smooth = cv2.sepFilter2D(pixels[::stride, ::stride], cv2.CV_32F, taps, taps)
    size, inverse = (_SIDE, _SIDE), cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(smooth, to_box / stride, size, flags=cv2.INTER_LINEAR | inverse)
    usable = cv2.erode(cv2.warpAffine(mask.view(np.uint8), to_box, size, flags=cv2.INTER_NEAREST | inverse), _CLEARANCE)

    detail, steepness = np.zeros((len(_LAGS), len(_DIRECTIONS))), np.zeros((2, len(_DIRECTIONS)))
    centre = (pupil.x - iris.x) / step + _SIDE / 2, (pupil.y - iris.y) / step + _SIDE / 2
    outline, spacing = segmentation.pupil_outline / step, max(1, round(iris.radius / _PIXEL_POINTS_PER_RADIUS))
    sums = _survey(patch, usable, centre, outline, pixels, mask, spacing, detail, steepness)  # type: ignore[arg-type]
    totals, counts = steepness
    occluded = 1 - int(np.count_nonzero(mask)) / max(int(np.count_nonzero(segmentation.region[box])), 1)
    return Texture(sums[0], detail, *sums[1:], occluded, totals[counts > 0] / counts[counts > 0])


@kernel
def _survey(
    patch: Scores,
    usable: Grey,
    centre: tuple[float, float],
    outline: Floats,
    pixels: Grey,
    mask: Mask,
    spacing: int,
    detail: Floats,
    steepness: Floats,
) -> tuple[float, float, float, float]:
    """Fills `detail`, and the sums and counts of `steepness`. Returns the grey, the noise and the two row figures."""
    values, clear = patch.reshape(-1), usable.reshape(-1)
    for scale in range(len(_LAGS)):
        for direction in range(len(_DIRECTIONS)):
            lag = _LAGS[scale] * (_DIRECTIONS[direction][0] * _SIDE + _DIRECTIONS[direction][1])
            middles, ends, clear_middles, clear_ends = values[lag:], values[2 * lag :], clear[lag:], clear[2 * lag :]
            total = count = 0
            for at in range(len(ends)):
                is_clear = clear[at] & clear_middles[at] & clear_ends[at]
                bend = abs(values[at] + ends[at] - middles[at] - middles[at])
                total += is_clear * np.int32(np.sqrt(bend) * np.float32(64))  # whole numbers, whose sum vectorises
                count += is_clear
            detail[scale, direction] = (total / 64 / max(count, 1)) ** 2

    for ray in range(_EDGE_RAYS):
        cos, sin = math.cos(2 * math.pi * ray / _EDGE_RAYS), math.sin(2 * math.pi * ray / _EDGE_RAYS)
        least, most, steepest, last, ends_clear = 255.0, 0.0, 0.0, -1.0, False
        for place in range(-_EDGE_REACH, _EDGE_REACH + 1):
            reach = outline[ray * len(outline) // _EDGE_RAYS] + place
            x, y = (
                min(max(centre[0] + reach * cos, 0.0), _SIDE - 2.0),
                min(max(centre[1] + reach * sin, 0.0), _SIDE - 2.0),
            )
            column, row = int(x), int(y)
            above = patch[row, column] + (x - column) * (patch[row, column + 1] - patch[row, column])
            below = patch[row + 1, column] + (x - column) * (patch[row + 1, column + 1] - patch[row + 1, column])
            value = above + (y - row) * (below - above)
            steepest = max(steepest, abs(value - last) if last >= 0 else 0.0)
            least, most, last, ends_clear = min(least, value), max(most, value), value, usable[row, column] > 0
        if ends_clear:
            direction = (8 * ray + _EDGE_RAYS // 2) // _EDGE_RAYS % len(_DIRECTIONS)
            steepness[0, direction] += steepest / (most - least + 1)
            steepness[1, direction] += 1

    grey = noise = next_row = next_row_of_field = count = 0
    for row in range(2, pixels.shape[0] - 2, spacing):
        for column in range(1 + spacing, pixels.shape[1] - 1, spacing):
            if (
                mask[row - 2, column]
                and mask[row + 2, column]
                and mask[row, column - spacing]
                and mask[row, column + 1]
            ):
                # Taken against another column, since some cameras' two fields differ in brightness.
                next_row += abs(_bend(pixels, row, column, 1) - _bend(pixels, row, column - spacing, 1))
                next_row_of_field += abs(_bend(pixels, row, column, 2) - _bend(pixels, row, column - spacing, 2))
                sides = _bend(pixels, row, column - 1, 1) + _bend(pixels, row, column + 1, 1)
                noise += abs(sides - 2 * _bend(pixels, row, column, 1))
                grey, count = grey + pixels[row, column], count + 1
    count = max(count, 1)
    return grey / count, noise / count / 6, next_row / count, next_row_of_field / count


@subroutine
def _bend(pixels: Grey, row: int, column: int, lag: int) -> int:
    return int(np.int64(pixels[row - lag, column]) + pixels[row + lag, column] - 2 * np.int64(pixels[row, column]))
