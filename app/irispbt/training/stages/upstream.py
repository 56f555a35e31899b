"""What the stages before a tree would hand it, with their usual errors, so that it learns to put up with them."""

import math

import numpy as np

from irispbt.geometry import Boundary, Circle, Ellipse, circle_gap
from irispbt.model.forests import Forest
from irispbt.model.names import Start
from irispbt.segmentation.boundaries import STARTS
from irispbt.segmentation.detector import detect
from irispbt.segmentation.views.frame import Frame, build_frame
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.example import Example
from irispbt.training.truth import Truth

_LAST_START_SHARE = 0.22
_FAR_OFF_SHARE = 0.25  # the middle of a large, faint pupil is hard for the detector to tell
_PART_FIT_SHARE = 0.06
_LOST = 0.35  # iris radii of error in the limbus, past which later stages cannot help


def nudged(circle: Circle, shift: float, growth: float, rng: np.random.Generator) -> Circle:
    """`shift` is a spread in pixels, and `growth` a spread in log radius."""
    dx, dy, grow = rng.standard_normal(3).tolist()
    return Circle(circle.x + shift * dx, circle.y + shift * dy, circle.radius * math.exp(growth * grow))


def shuffled_starts(forest: Forest, rng: np.random.Generator) -> list[Start]:
    """Mostly in the order that the forest tries them."""
    return list(forest.description.confidence)[:: -1 if rng.random() < _LAST_START_SHARE else 1]


def rough_detection(truth: Truth, rng: np.random.Generator) -> Circle:
    shift = 0.035 * truth.iris.radius if rng.random() > _FAR_OFF_SHARE else 0.22 * truth.pupil.radius
    return nudged(Circle(truth.pupil.x, truth.pupil.y, truth.iris.radius), shift, 0.08, rng)


def best_detection(pyramid: Pyramid, forest: Forest) -> Circle | None:
    return next(iter(next(detect(pyramid, forest))), None)


def frame_of(view: Example, pyramid: Pyramid, forest: Forest, rng: np.random.Generator) -> Frame | None:
    if view.truth is None:
        return None
    origin = rough_detection(view.truth, rng)
    for start in shuffled_starts(forest, rng):
        if rings := STARTS[start](pyramid, origin, forest):
            pupil, iris = rings.pupil.boundary, rings.limbus.boundary
            if circle_gap(iris, view.truth.iris) < _LOST * iris.radius:
                pupil = _part_of(pupil, rng) if rng.random() < _PART_FIT_SHARE else pupil
                return build_frame(forest.description.views.frame, pyramid, pupil, rings.limbus)
    return None


def _part_of(pupil: Boundary, rng: np.random.Generator) -> Boundary:
    """What the fit makes of a pupil that is far from round: a smaller circle that follows one side of it."""
    radius, toward = pupil.radius * rng.uniform(0.55, 0.9), rng.uniform(0, 2 * math.pi)
    x, y = pupil.x + (pupil.radius - radius) * math.cos(toward), pupil.y + (pupil.radius - radius) * math.sin(toward)
    return Boundary(x, y, radius, Ellipse(x, y, radius, radius, 0))
