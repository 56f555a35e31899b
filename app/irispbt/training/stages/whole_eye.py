"""The trees that judge an eye as one: whether its circles are an iris's, which way up it is, and its side."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from irispbt.arrays import Planes
from irispbt.geometry import Circle, circle_gap
from irispbt.model.description import Overview
from irispbt.model.forests import Forest
from irispbt.model.names import OverviewPlane
from irispbt.segmentation.boundaries import STARTS
from irispbt.segmentation.detector import detect
from irispbt.segmentation.views.overview import build_overview, centres, overview_planes
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.augmentation import Augmentation
from irispbt.training.boosting.growth import TreeShape, cascade
from irispbt.training.boosting.mining import LabelledPlanes
from irispbt.training.example import Example
from irispbt.training.stages.recipe import Recipe, picture
from irispbt.training.stages.upstream import nudged, shuffled_starts
from irispbt.training.truth import Truth

_RIGHT, _WRONG = 0.15, 0.3  # iris radii off the true circle
_MISTAKEN_SIZES = 0.3, 2.8  # from a pupil, through the collarette, to the whole opening
_TURNED_SHARE = 0.1  # of the verifier's eyes, so that one on its side is answered and told so
_SURE = 0.002, 0.998


def overview(in_colour: bool) -> Overview:
    return Overview(**picture(in_colour, True, OverviewPlane), reach=27, iris_radius=8.0)


def _label_verifier(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    """On the circles that the earlier stages find, and on true and mistaken ones that are made up."""
    pyramid, truth = Pyramid(view.image), view.truth
    find_rings = STARTS[shuffled_starts(forest, rng)[0]]
    found = (find_rings(pyramid, detection, forest) for detection in chain(*detect(pyramid, forest)))
    irises: list[Circle] = [rings.limbus.boundary for rings in found if rings]
    if truth:
        size = truth.iris.radius * math.exp(rng.uniform(*np.log(_MISTAKEN_SIZES)))
        irises.append(nudged(Circle(truth.iris.x, truth.iris.y, size), 0.12 * size, 0, rng))
    gaps = [circle_gap(iris, truth.iris) / truth.iris.radius if truth else math.inf for iris in irises]
    cases = [
        (_planes(forest, pyramid, iris), gap < _RIGHT, gap < _RIGHT)
        for iris, gap in zip(irises, gaps, strict=True)
        if not _RIGHT <= gap <= _WRONG
    ]
    if truth:
        turns = int(rng.integers(1, 4)) if rng.random() < _TURNED_SHARE else 0
        turned, iris, _ = _turned(view, truth, turns, rng)
        cases.append((_planes(forest, turned, nudged(iris, 0.03 * iris.radius, 0, rng)), True, True))
    return _stacked(forest, cases)


def _label_upright(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    if view.truth is None:
        return None
    turnings = 0, int(rng.choice([1, 2, 2, 3]))
    return _stacked(forest, [(_planes(forest, *_turned(view, view.truth, n, rng)), n == 0, n == 0) for n in turnings])


def _label_side(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    if view.truth is None or view.nose_is_left is None:
        return None
    planes = _planes(forest, *_turned(view, view.truth, 0, rng))
    return _stacked(forest, [(planes, view.nose_is_left, not view.nose_is_left)])


def _turned(
    view: Example, truth: Truth, quarter_turns: int, rng: np.random.Generator
) -> tuple[Pyramid, Circle, Circle]:
    """With the true iris and pupil, give or take what the earlier stages would."""
    image, circles = view.image, [nudged(truth.iris, 0.008 * truth.iris.radius, 0.03, rng), truth.pupil]
    for _ in range(quarter_turns):
        circles = [Circle(circle.y, image.shape[1] - 1 - circle.x, circle.radius) for circle in circles]
        image = np.rot90(image)
    return Pyramid(np.ascontiguousarray(image)), circles[0], circles[1]


def _planes(forest: Forest, pyramid: Pyramid, iris: Circle, pupil: Circle | None = None) -> Planes:
    assert forest.description.views.overview is not None
    return overview_planes(build_overview(forest.description.views.overview, pyramid, iris), iris, pupil)


def _stacked(forest: Forest, cases: Sequence[tuple[Planes, bool, bool]]) -> LabelledPlanes | None:
    """Overviews one above another. Each has the class of the eye, and of its mirror image."""
    if not cases or (view := forest.description.views.overview) is None:
        return None
    wanted = centres(view)
    positive = np.array([case[1:] for case in cases]).repeat(len(wanted), axis=0).repeat(len(wanted), axis=1)
    return LabelledPlanes(
        np.concatenate([case[0] for case in cases], axis=1), np.tile(wanted, (len(cases), 1)), positive
    )


VERIFIER = Recipe(
    TreeShape(cascade(100, 150, 200), _SURE),
    _label_verifier,
    favour=lambda example: 1 if example.truth else 3,
    augmentation=Augmentation(largest_radius=50),
    pixels_per_view=10,
)
UPRIGHT = Recipe(
    TreeShape(cascade(100, 200), _SURE),
    _label_upright,
    favour=lambda example: example.truth is not None,
    augmentation=Augmentation(largest_radius=40),
    view_share=0.7,
    pixels_per_view=10,
    in_colour=False,
)
SIDE = Recipe(
    TreeShape(cascade(100, 150, 200), _SURE),
    _label_side,
    favour=lambda example: example.truth is not None and example.nose_is_left is not None,
    augmentation=Augmentation(largest_radius=40),
    view_share=0.7,
    pixels_per_view=10,
    in_colour=False,
)
