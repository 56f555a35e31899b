"""Stage 4: take Canny's edges on the iris, ask the tree, and vote for a parabola above and below."""

import cv2
import numpy as np

from irispbt.arrays import Mask
from irispbt.geometry import Eyelids
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import TOP, Window
from irispbt.pbt.tree import Tree
from irispbt.segmentation import frame as layout
from irispbt.segmentation.canny import canny_edges
from irispbt.segmentation.frame import OFFSETS, PAD, Frame
from irispbt.segmentation.parabolas import fit_lids
from irispbt.segmentation.peaks import edge_points, promising_rows

WINDOW = Window(reach=PAD, large_boxes=True, context=layout.UNDER_UPPER - layout.WINDOW.first_context)
_CLEAR_OF_LIMBUS = 0.03  # iris radii; the paper too leaves out the circles' own points
_PLAINLY_SEEN = np.int8(8 * layout.PER_SURE_POINT)


def searched(frame: Frame) -> Mask:
    return np.asarray(frame.in_image & (frame.planes[layout.INSIDE_LIMBUS] > layout.distance_value(_CLEAR_OF_LIMBUS)))


def find_eyelids(frame: Frame, tree: Tree, sure: float) -> Eyelids:
    """Also leaves the tree's scores in the frame, for the region's tree to read."""
    scores = probabilities(tree, frame.planes, searched(frame))
    cv2.convertScaleAbs(scores, frame.planes[layout.LID_EDGE].view(np.uint8), TOP)
    promising = promising_rows(scores)
    x, y, weights = edge_points(scores, promising, canny_edges(frame.planes, promising), OFFSETS, OFFSETS)
    # The lower lid often shows two edges, and the higher must not pass for an upper lid over a limbus in plain view.
    seen = frame.planes[layout.SEEN_ABOVE]
    left, right = (float(OFFSETS[seen[:-1, side].searchsorted(_PLAINLY_SEEN)]) for side in (0, -1))
    # Squared, or the many faint points on a richly patterned iris could add up to a lid that is not there.
    return fit_lids(frame.iris, x, y, weights * weights, sure * sure, (left, right))
