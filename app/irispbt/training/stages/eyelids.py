"""The frame's pixels on the iris: positive where a lid's edge crosses it."""

from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Scores
from irispbt.segmentation import eyelids
from irispbt.segmentation.frame import RADIUS, SIDE, Frame
from irispbt.segmentation.pyramid import Pyramid
from irispbt.training.boosting.growth import Design, Level
from irispbt.training.boosting.mining import Lesson
from irispbt.training.example import Example
from irispbt.training.stages.lead_in import Trees, frame_of

DESIGN = Design(levels=(Level(12, branches=False), Level(48), Level(100)), sure=(0.055, 0.97))
_ON_EDGE = 0.04  # iris radii


def teach(view: Example, trees: Trees, rng: np.random.Generator) -> Lesson | None:
    if view.truth is None or (frame := frame_of(view, Pyramid(view.grey), trees, rng)) is None:
        return None
    return Lesson(frame.planes, eyelids.searched(frame), distance_to_lid(frame, view.truth.lid_edge) < _ON_EDGE)


def distance_to_lid(frame: Frame, edge: Floats) -> Scores:
    """From each sample, in iris radii."""
    columns, rows = np.round(frame.grid.place(edge[:, 0], edge[:, 1])).clip(0, SIDE - 1).astype(int)
    off_edge = np.ones((SIDE, SIDE), np.uint8)
    off_edge[rows, columns] = 0
    return cast(Scores, cv2.distanceTransform(off_edge, cv2.DIST_L2, 3) / RADIUS)
