"""Stage 2: unwrap about a point in the pupil, take Canny's edges, ask the tree, and fit."""

from dataclasses import replace

from irispbt.geometry import Circle
from irispbt.model.forests import Forest
from irispbt.pbt.inference import probabilities
from irispbt.segmentation.fitting.canny import canny_edges
from irispbt.segmentation.fitting.peaks import edge_points, promising_rows
from irispbt.segmentation.fitting.rings import RingPoints, RingRules
from irispbt.segmentation.views.polar import build_strip
from irispbt.segmentation.views.pyramid import Pyramid

RULES = RingRules(tolerance=0.06, furthest_centre=0.4, pull_to_origin=0.01, pull_to_round=0.02)
CENTRED_RULES = replace(RULES, furthest_centre=0.25, pull_to_origin=2, pull_to_round=1)
"""For when the origin is the centre of a limbus that was found, and the pupil may be faint."""


def pupil_points(pyramid: Pyramid, origin: Circle, forest: Forest) -> RingPoints:
    """The candidates that the tree does not dismiss. `origin` is a point in the pupil, with the iris's rough radius."""
    strip = build_strip(forest.description.views.pupil, pyramid, origin)
    layout, planes = strip.layout, strip.stack.planes
    scores = probabilities(forest.trees["pupil"], planes, layout.inside)
    rows = promising_rows(scores)
    return RingPoints(origin, *edge_points(scores, rows, canny_edges(planes, rows), layout.angles, layout.distances))
