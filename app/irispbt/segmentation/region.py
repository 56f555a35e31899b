"""Stage 5: Otsu's threshold and the fitted shapes go to a tree that judges each pixel near them."""

from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask, Planes
from irispbt.compiled import kernel
from irispbt.geometry import Eyelids
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import PIXEL
from irispbt.pbt.tree import Tree
from irispbt.segmentation import frame as layout
from irispbt.segmentation.frame import Frame, distance_value, draw_lid
from irispbt.segmentation.otsu import compare_to_band

WINDOW = layout.WINDOW
ON_IRIS = 127
"""A sample of the region is iris if it is above this."""
_PUPIL_BAND = distance_value(-0.1), distance_value(0.1)
_BEYOND_FIT = distance_value(-0.16)  # how far past an ellipse that the region may reach
_SMOOTHING = 5, 5  # samples; a binomial kernel with σ = 1


def add_context(frame: Frame, eyelids: Eyelids) -> Mask:
    """Fill in the frame's last planes, and return the pixels to judge."""
    planes = frame.planes
    draw_lid(planes[layout.UNDER_UPPER], frame.iris, eyelids.upper)
    draw_lid(planes[layout.OVER_LOWER], frame.iris, eyelids.lower)
    near_pupil, wanted = _combine_distances(planes.reshape(len(planes), -1), frame.in_image.ravel())
    compare_to_band(planes[PIXEL].ravel(), near_pupil, 0, planes[layout.PUPIL_OTSU].ravel())
    return wanted.reshape(frame.in_image.shape)


def find_region(frame: Frame, eyelids: Eyelids, tree: Tree) -> Grey:
    """How likely each sample of the frame is to be iris, from 0 to 255."""
    scores = probabilities(tree, frame.planes, add_context(frame, eyelids))
    return cast(Grey, cv2.GaussianBlur(cv2.convertScaleAbs(scores, alpha=255), _SMOOTHING, 0))


@kernel
def _combine_distances(planes: Planes, in_image: Mask) -> tuple[Mask, Mask]:
    """Fill in the distance to the nearest curve. Returns the band along the pupil's edge, and the pixels to judge."""
    past_pupil, inside_limbus, inside_all = (
        planes[layout.PAST_PUPIL],
        planes[layout.INSIDE_LIMBUS],
        planes[layout.INSIDE_ALL],
    )
    under_upper, over_lower = planes[layout.UNDER_UPPER], planes[layout.OVER_LOWER]
    near_pupil, wanted = np.zeros(len(in_image), np.bool_), np.zeros(len(in_image), np.bool_)
    for index in range(len(in_image)):
        to_rings, to_lids = min(past_pupil[index], inside_limbus[index]), min(under_upper[index], over_lower[index])
        inside_all[index] = min(to_rings, to_lids)
        near_pupil[index] = (past_pupil[index] < _PUPIL_BAND[1]) & (min(to_rings, to_lids) > _PUPIL_BAND[0])
        wanted[index] = in_image[index] & (to_rings > _BEYOND_FIT)
    return near_pupil, wanted
