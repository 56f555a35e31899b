"""Stage 5: Otsu's threshold and the fitted shapes go to a tree that judges each pixel near them."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask, Planes
from irispbt.model.names import RegionPlane
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import TOP
from irispbt.pbt.tree import Tree
from irispbt.segmentation.eyelids import FoundLids
from irispbt.segmentation.otsu import compare_to_band
from irispbt.segmentation.views.distances import draw_lid
from irispbt.segmentation.views.frame import Frame
from irispbt.segmentation.views.stack import PlaneTable

ON_IRIS = 127
"""A sample of the region is iris if it is above this."""
_PUPIL_BAND = 0.1  # iris radii each side of its edge
_BEYOND_FIT = 0.16  # iris radii past an ellipse that the region may reach
_SMOOTHING = 5, 5  # samples; a binomial kernel with σ = 1


class _Shapes(NamedTuple):
    frame: Frame
    lids: FoundLids
    to_rings: Planes


def add_context(frame: Frame, lids: FoundLids) -> Mask:
    """Fill in the frame's last planes, and return the pixels to judge."""
    to_rings = np.minimum(frame.stack["past_pupil"], frame.stack["inside_limbus"])
    frame.stack.fill(PLANES, _Shapes(frame, lids, to_rings))
    return np.asarray(frame.in_image & (to_rings > frame.distance_value(-_BEYOND_FIT)))


def find_region(frame: Frame, lids: FoundLids, tree: Tree) -> Grey:
    """How likely each sample of the frame is to be iris, from 0 to 255."""
    scores = probabilities(tree, frame.stack.planes, add_context(frame, lids))
    return cast(Grey, cv2.GaussianBlur(cv2.convertScaleAbs(scores, alpha=255), _SMOOTHING, 0))


def _inside_all(plane: Planes, shapes: _Shapes) -> None:
    stack = shapes.frame.stack
    np.minimum(np.minimum(stack["under_upper_lid"], stack["over_lower_lid"], out=plane), shapes.to_rings, out=plane)


def _compare_to_pupil_edge(plane: Planes, shapes: _Shapes) -> None:
    stack, value = shapes.frame.stack, shapes.frame.distance_value
    band = (stack["past_pupil"] < value(_PUPIL_BAND)) & (stack["inside_all"] > value(-_PUPIL_BAND))
    compare_to_band(stack["pixel"].ravel(), band.ravel(), 0, plane.ravel())


PLANES: PlaneTable[RegionPlane, _Shapes] = {
    "under_upper_lid": lambda plane, shapes: draw_lid(plane, shapes.frame.grid, shapes.lids.parabolas.upper),
    "over_lower_lid": lambda plane, shapes: draw_lid(plane, shapes.frame.grid, shapes.lids.parabolas.lower),
    "inside_all": _inside_all,
    "lid_edge": lambda plane, shapes: cv2.convertScaleAbs(shapes.lids.scores, plane.view(np.uint8), TOP),
    "pupil_otsu": _compare_to_pupil_edge,
}
