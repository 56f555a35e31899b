"""Stage 4: take Canny's edges on the iris, ask the tree, and vote for a parabola above and below."""

import cv2
import numpy as np

from irispbt.arrays import Floats, Mask, Planes, Scores
from irispbt.compiled import kernel
from irispbt.geometry import Eyelids
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import BOX_3X3, TOP, Window
from irispbt.pbt.tree import Tree
from irispbt.segmentation import frame as layout
from irispbt.segmentation.frame import PAD, RADIUS, SIDE, Frame
from irispbt.segmentation.parabolas import fit_lids

WINDOW = Window(reach=PAD, large_boxes=True, context=layout.UNDER_UPPER - layout.WINDOW.first_context)
_CANNY_THRESHOLDS = 6, 12
_LEAST_PROBABILITY = 0.1  # the paper too lowers the threshold here: lashes hide much of a lid's edge
_CLEAR_OF_LIMBUS = 0.03  # iris radii; the paper too leaves out the circles' own points
_NUDGE = 2
"""Rows that a candidate may move, toward where the tree scores highest."""


def searched(frame: Frame) -> Mask:
    return frame.in_image & (frame.planes[layout.INSIDE_LIMBUS] > layout.distance_value(_CLEAR_OF_LIMBUS))


def candidates(frame: Frame) -> Mask:
    edges = np.zeros((SIDE, SIDE), bool)
    smooth = frame.planes[BOX_3X3, PAD:-PAD, PAD:-PAD].view(np.uint8)
    edges[PAD:-PAD, PAD:-PAD] = cv2.Canny(smooth, *_CANNY_THRESHOLDS)
    return edges


def find_eyelids(frame: Frame, tree: Tree, sure: float) -> Eyelids:
    """Also leaves the tree's scores in the frame, for the region's tree to read."""
    scores = probabilities(tree, frame.planes, searched(frame))
    x, y, weights = _weigh(scores, candidates(frame), frame.planes[layout.LID_EDGE])
    return fit_lids(frame.iris, x, y, weights, sure)


@kernel
def _weigh(scores: Scores, edges: Mask, plane: Planes) -> tuple[Floats, Floats, Floats]:
    """The best candidate of each column in each half of the frame."""
    for row in range(SIDE):
        for column in range(SIDE):
            plane[row, column] = np.int32(scores[row, column] * np.float32(TOP))
    points, count, middle = np.zeros((3, 2 * SIDE)), 0, (SIDE - 1) / 2
    for top, bottom in ((PAD, SIDE // 2), (SIDE // 2, SIDE - PAD)):
        for column in range(PAD, SIDE - PAD):
            best, best_row = _LEAST_PROBABILITY, 0
            for row in range(top, bottom):
                if scores[row, column] > best:
                    for near in range(row - _NUDGE, row + _NUDGE + 1):
                        if edges[near, column]:
                            best, best_row = scores[row, column], row
            if best_row:
                total = moment = 0.0
                for near in range(best_row - _NUDGE, best_row + _NUDGE + 1):
                    total, moment = total + scores[near, column], moment + near * scores[near, column]
                points[0, count], points[1, count] = (column - middle) / RADIUS, (moment / total - middle) / RADIUS
                points[2, count] = best
                count += 1
    return points[0, :count], points[1, :count], points[2, :count]
