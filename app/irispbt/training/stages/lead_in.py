"""What the stages before a tree would hand it, with their usual errors, so that it learns to put up with them."""

import math
from collections.abc import Mapping

import numpy as np

from irispbt.geometry import Circle, circle_gap
from irispbt.pbt.tree import Tree
from irispbt.segmentation.detector import detect
from irispbt.segmentation.frame import Frame, build_frame
from irispbt.segmentation.pipeline import find_rings
from irispbt.segmentation.pyramid import Pyramid
from irispbt.training.example import Example
from irispbt.training.truth import Truth

Trees = Mapping[str, Tree]
SURE = dict.fromkeys(("pupil", "limbus", "eyelid"), 0.7)
"""Stands in for the edge trees' thresholds, which are set last."""
_LOST = 0.35  # iris radii of error in the limbus, past which later stages cannot help


def nudged(circle: Circle, shift: float, growth: float, rng: np.random.Generator) -> Circle:
    """`shift` is a spread in pixels, and `growth` a spread in log radius."""
    dx, dy, grow = rng.standard_normal(3).tolist()
    return Circle(circle.x + shift * dx, circle.y + shift * dy, circle.radius * math.exp(growth * grow))


def rough_detection(truth: Truth, rng: np.random.Generator) -> Circle:
    return nudged(Circle(truth.pupil.x, truth.pupil.y, truth.iris.radius), 0.035 * truth.iris.radius, 0.08, rng)


def false_detection(pyramid: Pyramid, trees: Trees) -> Circle | None:
    """In an image without an iris, the window that most fools the detector."""
    return next(iter(detect(pyramid, trees["detector"])), None)


def frame_of(view: Example, pyramid: Pyramid, trees: Trees, rng: np.random.Generator) -> Frame | None:
    if view.truth is None or not (rings := find_rings(pyramid, rough_detection(view.truth, rng), trees, SURE)):
        return None
    pupil, iris = (ring.boundary for ring in rings)
    return build_frame(pyramid, pupil, iris) if circle_gap(iris, view.truth.iris) < _LOST * iris.radius else None
