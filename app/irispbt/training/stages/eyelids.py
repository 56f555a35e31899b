"""The frame's pixels on the iris: positive where a lid's edge crosses it."""

from typing import Literal, cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Mask, Scores
from irispbt.model.description import FrameView
from irispbt.model.forests import Forest
from irispbt.model.names import FramePlane, RegionPlane
from irispbt.segmentation.eyelids import searched
from irispbt.segmentation.views.frame import Frame
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.augmentation import Augmentation
from irispbt.training.boosting.growth import Level, TreeShape
from irispbt.training.boosting.mining import LabelledPlanes
from irispbt.training.example import Example
from irispbt.training.stages.recipe import Recipe, picture
from irispbt.training.stages.upstream import frame_of
from irispbt.training.truth import convex_fill

_ON_EDGE = 0.04  # iris radii
CIRCLES_ONLY_FAVOUR = 0.3


def frame_view(in_colour: bool) -> FrameView:
    shown = picture(in_colour, True, Literal[FramePlane, RegionPlane])
    return FrameView(**shown, reach=12, iris_radius=44, extent=1.2, longest_axis=1.12)


def _label(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    if view.truth is None or (frame := frame_of(view, Pyramid(view.image), forest, rng)) is None:
        return None
    known = searched(frame) if view.truth.is_complete else searched(frame) & hull_in(frame, view.truth.limbus_edge)
    return LabelledPlanes(frame.stack.planes, known, distance_to_lid(frame, view.truth.lid_edge) < _ON_EDGE)


def distance_to_lid(frame: Frame, edge: Floats) -> Scores:
    """From each sample, in iris radii."""
    columns, rows = np.round(frame.grid.place(edge[:, 0], edge[:, 1])).clip(0, frame.view.side - 1).astype(int)
    off_edge = np.ones(frame.grid.shape, np.uint8)
    off_edge[rows, columns] = 0
    return cast(Scores, cv2.distanceTransform(off_edge, cv2.DIST_L2, 3) / frame.view.iris_radius)


def hull_in(frame: Frame, edge: Floats) -> Mask:
    """The samples within an edge. For a limbus that comes from a circle alone, a band that lids seldom hide."""
    return convex_fill(np.column_stack(frame.grid.place(edge[:, 0], edge[:, 1])), frame.grid.shape)


EYELID = Recipe(
    TreeShape((Level(12, branches=False), Level(48), Level(140)), sure=(0.055, 0.97)),
    _label,
    favour=lambda example: 1 if example.labels is not None else CIRCLES_ONLY_FAVOUR * bool(example.truth),
    augmentation=Augmentation(largest_radius=100),
    view_share=0.8,
)
