"""Stage 3: unwrap about the pupil's centre, take the step operator's peaks, ask the tree, and fit."""

import numpy as np

from irispbt.arrays import Mask, Planes
from irispbt.compiled import kernel
from irispbt.geometry import Circle
from irispbt.pbt.planes import BOX_3X3, TOP, Window
from irispbt.pbt.tree import Tree
from irispbt.segmentation.polar import PAD, POSITION_PLANES, Strip, StripLayout
from irispbt.segmentation.pyramid import Pyramid
from irispbt.segmentation.ray_context import RAY_PLANES, add_other_rays
from irispbt.segmentation.rings import Ring, RingRules, fit_ring

WINDOW = Window(reach=PAD, large_boxes=True, context=POSITION_PLANES + RAY_PLANES + 1)
LAYOUT = StripLayout(rows_per_radius=32, first_row=20, last_row=48, toned_rows=range(4, PAD + 29), window=WINDOW)
# Lids often leave only the two sides, which say little about the centre's height or the roundness.
RULES = RingRules(tolerance=0.08, furthest_centre=0.35, pull_to_origin=0.7, pull_to_round=0.3)
DILATIONS = 0.09, 0.85
"""The least and most pupil radius, in iris radii."""
_DILATION = WINDOW.plane_count - 1
_HALF_STEP = 2  # rows


def limbus_strip(pyramid: Pyramid, pupil: Circle, rough_radius: float) -> Strip:
    origin = Circle(pupil.x, pupil.y, rough_radius)
    planes = LAYOUT.planes(pyramid, origin)
    add_other_rays(planes, WINDOW.first_context + POSITION_PLANES)
    planes[_DILATION] = np.minimum(TOP * pupil.radius / rough_radius / LAYOUT.distances, TOP).astype(np.int8)[:, None]
    return Strip(LAYOUT, origin, planes, _step_peaks)


def find_limbus(pyramid: Pyramid, pupil: Circle, rough_radius: float, tree: Tree, sure: float) -> Ring | None:
    return fit_ring(limbus_strip(pyramid, pupil, rough_radius).edge_points(tree), RULES, sure)


@kernel
def _step_peaks(planes: Planes, _rows: Mask) -> Mask:
    """Where the rise in grey along a ray peaks, within the range that the pupil's size allows."""
    smooth, peaks = planes[BOX_3X3], np.zeros(planes.shape[1:], np.bool_)
    for row in range(PAD, len(smooth) - PAD):
        if DILATIONS[0] * TOP < planes[_DILATION, row, 0] < DILATIONS[1] * TOP:
            for column in range(smooth.shape[1]):
                before = smooth[row - 1 + _HALF_STEP, column] - smooth[row - 1 - _HALF_STEP, column]
                step = smooth[row + _HALF_STEP, column] - smooth[row - _HALF_STEP, column]
                after = smooth[row + 1 + _HALF_STEP, column] - smooth[row + 1 - _HALF_STEP, column]
                peaks[row, column] = (step > before) & (step >= after)
    return peaks
