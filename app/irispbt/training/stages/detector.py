"""Detector windows: positive on the pupil's centre at the iris's scale, and negative everywhere clearly else."""

import numpy as np

from irispbt.segmentation.detector import IRIS_RADIUS, SCALE_STEP, atlas_planes, lay_out_atlas, smallest_radius
from irispbt.segmentation.pyramid import Pyramid
from irispbt.training.boosting.growth import Design, Level
from irispbt.training.boosting.mining import Lesson
from irispbt.training.example import Example
from irispbt.training.stages.lead_in import Trees

DESIGN = Design(
    levels=tuple(Level(learners, branches=False) for learners in (12, 24, 64, 160, 200)),
    sure=(0.035, 1),
)
_POSITIVE_WEIGHT = 150  # a few windows in tens of thousands are positive, and a cascade must keep them
_HIT = 0.85, 0.75  # samples off centre, and scale steps off size
_NEAR_MISS = 1.6, 1.5


def teach(view: Example, _: Trees, rng: np.random.Generator) -> Lesson | None:
    atlas = lay_out_atlas(*view.grey.shape, smallest_radius(*view.grey.shape))
    if atlas is None:
        return None
    known, positive = atlas.wanted.copy(), np.zeros(atlas.wanted.shape, bool)
    for grid, place in atlas.tiles:
        if (truth := view.truth) is None:
            break
        off_size = abs(np.log(grid.step * IRIS_RADIUS / truth.iris.radius) / np.log(SCALE_STEP))
        if off_size < _NEAR_MISS[1]:
            windows = atlas.windows[place]
            off_centre = np.hypot(windows[..., 0] - truth.pupil.x, windows[..., 1] - truth.pupil.y) / grid.step
            positive[place] = (off_centre < _HIT[0]) & (off_size < _HIT[1])
            known[place] &= positive[place] | (off_centre > _NEAR_MISS[0])
    return Lesson(atlas_planes(Pyramid(view.grey), atlas), known, positive, _POSITIVE_WEIGHT)
