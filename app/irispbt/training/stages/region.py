"""The frame's pixels near the iris: positive on the region."""

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask
from irispbt.model.forests import Forest
from irispbt.segmentation.eyelids import find_eyelids
from irispbt.segmentation.region import add_context
from irispbt.segmentation.views.pyramid import Grid, Pyramid
from irispbt.training.augmentation import Augmentation
from irispbt.training.boosting.growth import Level, TreeShape, cascade
from irispbt.training.boosting.mining import LabelledPlanes
from irispbt.training.example import OUTSIDE, Example
from irispbt.training.stages.eyelids import EYELID, hull_in
from irispbt.training.stages.recipe import Recipe
from irispbt.training.stages.upstream import frame_of

_SIDEWAYS = np.ones((1, 17), np.uint8)


def _label(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    if view.truth is None or (frame := frame_of(view, Pyramid(view.image), forest, rng)) is None:
        return None
    judged = add_context(frame, find_eyelids(frame, forest))
    if view.labels is not None:
        return LabelledPlanes(frame.stack.planes, judged, resampled(view.labels != OUTSIDE, frame.grid))
    band = hull_in(frame, view.truth.limbus_edge)
    known = judged & (cv2.dilate(band.view(np.uint8), _SIDEWAYS) > 0)
    return LabelledPlanes(frame.stack.planes, known, band & ~hull_in(frame, view.truth.pupil_edge))


def resampled(mask: Mask, grid: Grid) -> Mask:
    levels: Grey = mask.view(np.uint8) * np.uint8(255)
    return grid.sample(levels, cv2.BORDER_REPLICATE) > 127


REGION = Recipe(
    TreeShape((*cascade(16, 64), Level(72), Level(150)), sure=(0.08, 0.92)),
    _label,
    EYELID.favour,
    augmentation=Augmentation(gentle_share=0.62),
)
