"""Drawing the two masks at full resolution, within the region's box."""

import math

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask
from irispbt.segmentation.region import ON_IRIS
from irispbt.segmentation.views.pyramid import Grid

_OCCLUDED = 90
"""Of 255. Under a half, because a lash left in a template costs more than a little texture left out."""


def draw_masks(
    shape: tuple[int, int], region: Grey, region_grid: Grid, occluders: Grey, occluder_grid: Grid
) -> tuple[Mask, Mask, tuple[int, int]]:
    """The region and the usable part of it, within their box on an image of this shape; and its left and top."""
    left, top, width, height = cv2.boundingRect((region > ON_IRIS).view(np.uint8))
    rows, columns = (
        slice(*(min(max(0, math.ceil(start + region_grid.step * at)), length) for at in (first - 1, first + count)))
        for start, first, count, length in (
            (region_grid.top, top, height, shape[0]),
            (region_grid.left, left, width, shape[1]),
        )
    )
    box = Grid(columns.start, rows.start, 1.0, (rows.stop - rows.start, columns.stop - columns.start))
    whole = usable = np.zeros(box.shape, bool)
    if min(box.shape) > 0:
        whole = box.within(region_grid).sample(region, cv2.BORDER_CONSTANT) > ON_IRIS
        usable = whole & (box.within(occluder_grid).sample(occluders, cv2.BORDER_CONSTANT) < _OCCLUDED)
    return whole, usable, (columns.start, rows.start)
