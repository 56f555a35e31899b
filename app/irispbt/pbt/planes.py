"""Box-filtered copies of an image, built once, so that any Haar or HOG feature is two byte loads.

Values run from 0 to TOP, so a difference of two fits a signed byte.
"""

from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Grey, Planes
from irispbt.compiled import kernel, subroutine

TOP = 127
ZERO, PIXEL, BOX_3X3, SMALL_CELLS, BOX_3X9, BOX_9X3, BOX_9X9, LARGE_CELLS = 0, 1, 2, 3, 7, 8, 9, 10
ORIENTATIONS = 4
SMALL_PLANES = ("zero", "pixel", "box_3x3", "cell_3x3_0", "cell_3x3_45", "cell_3x3_90", "cell_3x3_135")
LARGE_PLANES = (
    *SMALL_PLANES,
    *("box_3x9", "box_9x3", "box_9x9", "cell_9x9_0", "cell_9x9_45", "cell_9x9_90", "cell_9x9_135"),
)


@dataclass(frozen=True)
class Window:
    """What a tree may look at around a pixel."""

    reach: int
    """The furthest box centre, in pixels each way."""
    large_boxes: bool
    """Whether there are boxes and cells 9 pixels long, or only 3."""
    context: int = 0
    """Further planes, which the caller fills."""
    pictures: int = 0
    """How many of those, from the first, show the scene as the boxes do, and so deserve as many features."""

    @property
    def first_context(self) -> int:
        return len(LARGE_PLANES if self.large_boxes else SMALL_PLANES)

    @property
    def plane_count(self) -> int:
        return self.first_context + self.context


def build_planes(grey: Grey, tones: Planes, window: Window) -> Planes:
    """The planes of tones[grey], with the context planes left to fill.

    One spare plane at the end is scratch space, and room for a run of pixels to overshoot.
    """
    planes = np.empty((window.plane_count + 1, *grey.shape), np.int8)
    _fill(grey.ravel(), tones, grey.shape[1], window.large_boxes, planes.reshape(len(planes), -1))
    return planes


@subroutine
def _mean_of_three(source: Planes, stride: int | np.int64, target: Planes) -> None:
    """The mean of each element and those `stride` either side. Rows run on into each other, which keeps it one loop."""
    for index in range(stride):
        target[index], target[-1 - index] = source[index], source[-1 - index]
    before, middle, after, inner = source, source[stride:], source[2 * stride :], target[stride:]
    for index in range(len(after)):
        total = np.uint16(np.uint8(before[index]) + np.uint8(middle[index]) + np.uint8(after[index]) + 1)
        inner[index] = np.uint16(total // np.uint16(3))


@subroutine
def _bin_gradients(pixels: Planes, width: int, bins: Planes) -> None:
    """Give each pixel's gradient strength to the nearest of four unsigned orientations."""
    above, left, right, below = pixels, pixels[width - 1 :], pixels[width + 1 :], pixels[2 * width :]
    for orientation in range(ORIENTATIONS):
        for index in range(width):
            bins[orientation, index] = bins[orientation, -1 - index] = 0
    across, falling, down, rising = bins[0, width:], bins[1, width:], bins[2, width:], bins[3, width:]
    for index in range(len(below)):
        dx, dy = np.int16(right[index] - left[index]), np.int16(below[index] - above[index])
        wide, tall = np.int16(max(dx, np.int16(-dx))), np.int16(max(dy, np.int16(-dy)))
        strength = min(np.int16(2 * (wide + tall)), np.int16(TOP))
        # 2/5 is tan 22°, half way to the diagonal.
        is_across, is_down = np.int16(5 * tall) <= np.int16(2 * wide), np.int16(5 * wide) < np.int16(2 * tall)
        is_diagonal, is_rising = not (is_across | is_down), np.int16(dx ^ dy) < 0
        across[index], down[index] = strength * is_across, strength * is_down
        falling[index], rising[index] = strength * (is_diagonal & (not is_rising)), strength * (is_diagonal & is_rising)


@kernel
def _fill(grey: Grey, tones: Planes, width: int, large_boxes: bool, planes: Planes) -> None:
    # A plain 1 would be its own type to numba, and compile the subroutine again.
    zero, pixels, scratch, one = planes[ZERO], planes[PIXEL], planes[-1], np.int64(1)
    for index in range(len(grey)):
        zero[index] = 0
    for index in range(len(grey)):
        pixels[index] = tones[grey[index]]
    _bin_gradients(pixels, width, planes[SMALL_CELLS:])
    for small in range(BOX_3X3, SMALL_CELLS + ORIENTATIONS):
        _mean_of_three(pixels if small == BOX_3X3 else planes[small], one, scratch)
        _mean_of_three(scratch, width, planes[small])
        if large_boxes:
            wide = planes[BOX_3X9] if small == BOX_3X3 else scratch
            _mean_of_three(planes[small], 3 * one, wide)
            _mean_of_three(wide, 3 * width, planes[small + BOX_9X9 - BOX_3X3])
    if large_boxes:
        _mean_of_three(planes[BOX_3X3], 3 * width, planes[BOX_9X3])
