"""Which way up an eye is, and which of a person's two it is."""

from typing import NamedTuple

from irispbt.geometry import Circle, Side
from irispbt.model.forests import Forest
from irispbt.segmentation.views.overview import log_odds, overview_planes
from irispbt.segmentation.views.pyramid import Pyramid


class Orientation(NamedTuple):
    """Log odds. Each is None if the model has no tree for it."""

    upright: float | None
    left: float | None
    """That the nose is on the picture's left, as it is for a left eye."""


def orientation_odds(pyramid: Pyramid, pupil: Circle, iris: Circle, forest: Forest) -> Orientation:
    view, trees, upright, left = forest.description.views.overview, forest.trees, None, None
    if view is not None:
        planes = overview_planes(view, pyramid, iris, pupil)
        if "upright" in trees:
            upright = sum(log_odds(trees["upright"], view, planes)) / 2
        if "side" in trees:
            plain, mirrored = log_odds(trees["side"], view, planes)
            left = (plain - mirrored) / 2
    return Orientation(upright, left)


def find_orientation(pyramid: Pyramid, pupil: Circle, iris: Circle, forest: Forest) -> tuple[bool, Side]:
    """Whether the eye is upright, as far as the model can tell, and its side."""
    (upright, left), limits = orientation_odds(pyramid, pupil, iris, forest), forest.description.limits
    if upright is not None and upright < limits.upright_log_odds:
        return False, "unknown"
    if left is None or abs(left) <= limits.side_log_odds:
        return True, "unknown"
    return True, "left" if left > 0 else "right"
