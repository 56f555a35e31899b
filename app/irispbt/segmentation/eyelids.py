"""Stage 4: take Canny's edges on the iris, ask the tree, and vote for a parabola above and below."""

from typing import NamedTuple

import numpy as np

from irispbt.arrays import Mask, Scores
from irispbt.geometry import Eyelids
from irispbt.model.forests import Forest
from irispbt.pbt.inference import probabilities
from irispbt.segmentation.fitting.canny import canny_edges
from irispbt.segmentation.fitting.parabolas import fit_lids
from irispbt.segmentation.fitting.peaks import edge_points, promising_rows
from irispbt.segmentation.views.frame import PER_SURE_POINT, Frame

_CLEAR_OF_LIMBUS = 0.03  # iris radii; the paper too leaves out the circles' own points
_PLAINLY_SEEN = np.int8(8 * PER_SURE_POINT)


class FoundLids(NamedTuple):
    parabolas: Eyelids
    scores: Scores
    """The tree's, for the region's tree to read."""


def searched(frame: Frame) -> Mask:
    return np.asarray(frame.in_image & (frame.stack["inside_limbus"] > frame.distance_value(_CLEAR_OF_LIMBUS)))


def find_eyelids(frame: Frame, forest: Forest) -> FoundLids:
    planes, offsets, sure = frame.stack.planes, frame.offsets, forest.description.edge_thresholds["eyelid"]
    scores = probabilities(forest.trees["eyelid"], planes, searched(frame))
    promising = promising_rows(scores)
    x, y, weights = edge_points(scores, promising, canny_edges(planes, promising), offsets, offsets)
    # The lower lid often shows two edges, and the higher must not pass for an upper lid over a limbus in plain view.
    seen = frame.stack["seen_above"]
    left, right = (float(offsets[seen[:-1, side].searchsorted(_PLAINLY_SEEN)]) for side in (0, -1))
    # Squared, or the many faint points on a richly patterned iris could add up to a lid that is not there.
    highest = forest.description.search.highest_lower_lid
    return FoundLids(fit_lids(frame.iris, x, y, weights * weights, sure * sure, (left, right), highest), scores)
