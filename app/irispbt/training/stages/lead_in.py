"""What the stages before a tree would hand it, with their usual errors, so that it learns to put up with them."""

import math
from collections.abc import Mapping

import numpy as np

from irispbt.geometry import Boundary, Circle, Ellipse, circle_gap
from irispbt.pbt.tree import Tree
from irispbt.segmentation.detector import detect
from irispbt.segmentation.frame import Frame, build_frame
from irispbt.segmentation.pipeline import find_rings
from irispbt.segmentation.pyramid import Pyramid
from irispbt.stage_names import EDGE_TREES
from irispbt.training.example import Example
from irispbt.training.truth import Truth

Trees = Mapping[str, Tree]
SURE = dict.fromkeys(EDGE_TREES, 0.7)
"""Stands in for the edge trees' thresholds, which are set last."""
_FAR_OFF_SHARE = 0.25  # the middle of a large, faint pupil is hard for the detector to tell
_PART_FIT_SHARE = 0.06
_LOST = 0.35  # iris radii of error in the limbus, past which later stages cannot help


def nudged(circle: Circle, shift: float, growth: float, rng: np.random.Generator) -> Circle:
    """`shift` is a spread in pixels, and `growth` a spread in log radius."""
    dx, dy, grow = rng.standard_normal(3).tolist()
    return Circle(circle.x + shift * dx, circle.y + shift * dy, circle.radius * math.exp(growth * grow))


def rough_detection(truth: Truth, rng: np.random.Generator) -> Circle:
    shift = 0.035 * truth.iris.radius if rng.random() > _FAR_OFF_SHARE else 0.22 * truth.pupil.radius
    return nudged(Circle(truth.pupil.x, truth.pupil.y, truth.iris.radius), shift, 0.08, rng)


def false_detection(pyramid: Pyramid, trees: Trees) -> Circle | None:
    """In an image without an iris, the window that most fools the detector."""
    return next(iter(detect(pyramid, trees["detector"])), None)


def frame_of(view: Example, pyramid: Pyramid, trees: Trees, rng: np.random.Generator) -> Frame | None:
    if view.truth is None or not (rings := find_rings(pyramid, rough_detection(view.truth, rng), trees, SURE)):
        return None
    pupil, iris = (ring.boundary for ring in rings)
    if circle_gap(iris, view.truth.iris) >= _LOST * iris.radius:
        return None
    return build_frame(pyramid, _part_of(pupil, rng) if rng.random() < _PART_FIT_SHARE else pupil, rings[1])


def _part_of(pupil: Boundary, rng: np.random.Generator) -> Boundary:
    """What the fit makes of a pupil that is far from round: a smaller circle that follows one side of it."""
    radius, toward = pupil.radius * rng.uniform(0.55, 0.9), rng.uniform(0, 2 * math.pi)
    x, y = pupil.x + (pupil.radius - radius) * math.cos(toward), pupil.y + (pupil.radius - radius) * math.sin(toward)
    return Boundary(x, y, radius, Ellipse(x, y, radius, radius, 0))
