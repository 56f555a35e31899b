"""Stage 2: unwrap about a point in the pupil, take Canny's edges, ask the tree, and fit."""

from irispbt.geometry import Circle
from irispbt.pbt.planes import Window
from irispbt.pbt.tree import Tree
from irispbt.segmentation.canny import canny_edges
from irispbt.segmentation.polar import PAD, POSITION_PLANES, Strip, StripLayout
from irispbt.segmentation.pyramid import Pyramid
from irispbt.segmentation.ray_context import RAY_PLANES, add_other_rays
from irispbt.segmentation.rings import Ring, RingRules, fit_ring

WINDOW = Window(reach=PAD, large_boxes=True, context=POSITION_PLANES + RAY_PLANES)
LAYOUT = StripLayout(rows_per_radius=48, first_row=3, last_row=46, toned_rows=range(PAD, PAD + 40), window=WINDOW)
RULES = RingRules(tolerance=0.06, furthest_centre=0.4, pull_to_origin=0.01, pull_to_round=0.02)


def pupil_strip(pyramid: Pyramid, origin: Circle) -> Strip:
    planes = LAYOUT.planes(pyramid, origin)
    add_other_rays(planes, WINDOW.first_context + POSITION_PLANES)
    return Strip(LAYOUT, origin, planes, canny_edges)


def find_pupil(pyramid: Pyramid, origin: Circle, tree: Tree, sure: float) -> Ring | None:
    """`origin` is a point in the pupil, with the iris's rough radius."""
    return fit_ring(pupil_strip(pyramid, origin).edge_points(tree), RULES, sure)
