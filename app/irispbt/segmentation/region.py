"""Stage 5: Otsu's threshold and the fitted shapes go to a tree that judges each pixel near them."""

from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask
from irispbt.geometry import Eyelids
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import PIXEL
from irispbt.pbt.tree import Tree
from irispbt.segmentation import frame as layout
from irispbt.segmentation.frame import Frame, distance_value, draw_lid
from irispbt.segmentation.otsu import compare, otsu_threshold

WINDOW = layout.WINDOW
_PUPIL_BAND = 0.1  # iris radii each side of the pupil's ellipse
_BEYOND_FIT = 0.18  # iris radii past an ellipse that the region may reach
_SMOOTHING = 1.0  # σ in samples


def add_context(frame: Frame, eyelids: Eyelids) -> Mask:
    """Fill in the frame's last planes, and return the pixels to judge."""
    planes = frame.planes
    draw_lid(planes[layout.UNDER_UPPER], frame.iris, eyelids.upper)
    draw_lid(planes[layout.OVER_LOWER], frame.iris, eyelids.lower)
    np.min(planes[layout.PAST_PUPIL : layout.OVER_LOWER + 1], axis=0, out=planes[layout.INSIDE_ALL])
    near_pupil = (planes[layout.PAST_PUPIL] < distance_value(_PUPIL_BAND)) & (
        planes[layout.INSIDE_ALL] > distance_value(-_PUPIL_BAND)
    )
    pixels = planes[PIXEL].ravel()
    compare(pixels, otsu_threshold(pixels, near_pupil.ravel()), planes[layout.PUPIL_OTSU].ravel())
    between_rings = np.minimum(planes[layout.PAST_PUPIL], planes[layout.INSIDE_LIMBUS])
    return cast(Mask, frame.in_image & (between_rings > distance_value(-_BEYOND_FIT)))


def find_region(frame: Frame, eyelids: Eyelids, tree: Tree) -> Grey:
    """How likely each sample of the frame is to be iris, from 0 to 255."""
    scores = probabilities(tree, frame.planes, add_context(frame, eyelids))
    return cast(Grey, cv2.convertScaleAbs(cv2.GaussianBlur(scores, (5, 5), _SMOOTHING), alpha=255))
