"""Which way up an eye is, and which of a person's two it is."""

from typing import NamedTuple

from irispbt.geometry import Circle, Side
from irispbt.model.forests import Forest
from irispbt.segmentation.views.overview import build_overview, log_odds, overview_planes
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.segmentation.views.stack import Stack


class Orientation(NamedTuple):
    """Log odds. Each is None if the model has no tree for it."""

    upright: float | None
    left: float | None
    """That the nose is on the picture's left, as it is for a left eye."""


def overview_of(pyramid: Pyramid, iris: Circle, forest: Forest) -> Stack | None:
    view = forest.description.views.overview
    return build_overview(view, pyramid, iris) if view else None


def orientation_odds(overview: Stack | None, pupil: Circle, iris: Circle, forest: Forest) -> Orientation:
    view, trees, upright, left = forest.description.views.overview, forest.trees, None, None
    if view and overview:
        planes = overview_planes(overview, iris, pupil)
        if "upright" in trees:
            upright = sum(log_odds(trees["upright"], view, planes)) / 2
        if "side" in trees:
            plain, mirrored = log_odds(trees["side"], view, planes)
            left = (plain - mirrored) / 2
    return Orientation(upright, left)


def find_orientation(overview: Stack | None, pupil: Circle, iris: Circle, forest: Forest) -> tuple[bool, Side]:
    """Whether the eye is upright, as far as the model can tell, and its side."""
    (upright, left), limits = orientation_odds(overview, pupil, iris, forest), forest.description.limits
    if upright is not None and upright < limits.upright_log_odds:
        return False, "unknown"
    if left is None or abs(left) <= limits.side_log_odds:
        return True, "unknown"
    return True, "left" if left > 0 else "right"
