"""The two cascades' windows: positive on an eye's centre at its scale, and negative everywhere clearly else."""

import math
from typing import NamedTuple

import numpy as np

from irispbt.geometry import Circle
from irispbt.model.description import AtlasView
from irispbt.model.forests import Forest
from irispbt.segmentation.detector import find_closed_eye
from irispbt.segmentation.views.atlas import lay_out_atlas, smallest_radius
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.augmentation import Augmentation
from irispbt.training.boosting.growth import TreeShape, cascade
from irispbt.training.boosting.mining import LabelledPlanes
from irispbt.training.example import Example, centre_of
from irispbt.training.stages.recipe import Recipe, picture

_NARROW = 0.42  # of the ring between the circles: an eye that shows less is one for both cascades to find


class _Hit(NamedTuple):
    """Samples off centre and scale steps off size: within which a window is positive, and then unknown."""

    centre: float
    size: float
    near_centre: float
    near_size: float
    positive_weight: float
    """A few windows in tens of thousands are positive, and a cascade must keep them."""


_IRIS_HIT = _Hit(0.85, 0.75, 1.6, 1.5, 250)
# Closed lids say little of where the iris is, or how large.
_SEAM_HIT, _OPEN_EYE = _Hit(1.1, 0.75, 6, 3, 25), _Hit(0, 0, 6, 3, 0)


def detector_view(in_colour: bool) -> AtlasView:
    return AtlasView(**picture(in_colour, large_boxes=False), reach=9, iris_radius=5.5, scales_per_octave=3)


# Coarser, so that a window holds both corners of the eye.
CLOSED_EYE_VIEW = AtlasView(**picture(False, large_boxes=False), reach=10, iris_radius=3.5, scales_per_octave=2)


def _label_irises(view: Example, forest: Forest, _: np.random.Generator) -> LabelledPlanes | None:
    target = Circle(view.truth.pupil.x, view.truth.pupil.y, view.truth.iris.radius) if view.truth else None
    return _label_windows(forest.description.views.detector, Pyramid(view.image), target, _IRIS_HIT)


def _label_closed_eyes(view: Example, forest: Forest, _: np.random.Generator) -> LabelledPlanes | None:
    pyramid, atlas_view = Pyramid(view.image), forest.description.views.closed_eye
    target = view.seam
    if view.truth:
        target = view.truth.iris if view.labels is None else centre_of(view.labels, view.truth.iris)
    if view.is_closed and target is None:
        # Nobody marked where this eye is, so the likeliest window so far stands for it.
        target = find_closed_eye(pyramid, forest) if len(forest.trees["closed_eye"].votes) else None
        if target is None:
            return None
    assert atlas_view is not None
    return _label_windows(atlas_view, pyramid, target, _SEAM_HIT if view.visible < _NARROW else _OPEN_EYE)


def _label_windows(view: AtlasView, pyramid: Pyramid, target: Circle | None, hit: _Hit) -> LabelledPlanes | None:
    atlas = lay_out_atlas(view, pyramid.height, pyramid.width, smallest_radius(pyramid.height, pyramid.width))
    if atlas is None:
        return None
    known, positive = atlas.wanted.copy(), np.zeros(atlas.wanted.shape, bool)
    for grid, place in atlas.tiles:
        if target is None:
            break
        off_size = abs(math.log2(grid.step * view.iris_radius / target.radius)) * view.scales_per_octave
        if off_size < hit.near_size:
            windows = atlas.windows[place]
            off_centre = np.hypot(windows[..., 0] - target.x, windows[..., 1] - target.y) / grid.step
            positive[place] = (off_centre < hit.centre) & (off_size < hit.size)
            known[place] &= positive[place] | (off_centre > hit.near_centre)
    return LabelledPlanes(atlas.planes(pyramid), known, positive, hit.positive_weight)


DETECTOR = Recipe(
    TreeShape(cascade(14, 28, 72, 160, 260), sure=(0.035, 1)),
    _label_irises,
    favour=lambda example: 1 if example.truth else 2,
    augmentation=Augmentation(largest_radius=60),
)
CLOSED_EYE = Recipe(
    TreeShape(cascade(16, 48, 120, 160), sure=(0.035, 1)),
    _label_closed_eyes,
    favour=lambda example: 8 if example.is_closed else 0.5 if example.truth else 5,
    augmentation=Augmentation(largest_radius=40),
    view_share=0.6,
    in_colour=False,
)
