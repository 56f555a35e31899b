"""The whole eye, small, beside its mirror image. A tree is asked about the few samples at the centre of each."""

import math
from functools import lru_cache
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask, Planes, Scores
from irispbt.compiled import kernel
from irispbt.geometry import Circle
from irispbt.model.description import Overview
from irispbt.model.names import OverviewPlane
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import TOP
from irispbt.pbt.tree import Tree
from irispbt.segmentation.views.pyramid import Grid, Pyramid
from irispbt.segmentation.views.stack import PlaneTable, Stack

_SPREAD = 1  # samples each way from the centre
_TONED_RADII = 1.6
_PER_RADIUS_OF_OFFSET = 400
_SUREST = 1e-4


def build_overview(view: Overview, pyramid: Pyramid, iris: Circle) -> Stack:
    middle = view.reach + _SPREAD
    side, toned = 2 * middle + 1, min(middle, round(_TONED_RADII * view.iris_radius))
    sampled = pyramid.sample(Grid.centred(iris.x, iris.y, iris.radius / view.iris_radius, (side, side)))
    both = cv2.copyMakeBorder(sampled, 0, 0, 0, side, cv2.BORDER_REFLECT)
    return Stack(view, cast(Grey, both), (middle - toned, middle + toned + 1) * 2)


def overview_planes(overview: Stack, iris: Circle, pupil: Circle | None = None) -> Planes:
    overview.fill(PLANES, (pupil.x - iris.x) / iris.radius if pupil else 0)
    return overview.planes


@lru_cache(maxsize=4)
def centres(view: Overview) -> Mask:
    return np.tile(np.pad(np.ones((2 * _SPREAD + 1,) * 2, bool), view.reach), 2)


def log_odds(tree: Tree, view: Overview, planes: Planes) -> tuple[float, float]:
    """The tree's mean answer for the eye, and for its mirror image."""
    return _mean_log_odds(probabilities(tree, planes, centres(view)), view.reach)


@kernel
def _mean_log_odds(scores: Scores, reach: int) -> tuple[float, float]:
    means, side = np.zeros(2), 2 * _SPREAD + 1
    for half in range(2):
        for row in range(reach, reach + side):
            for column in range(reach, reach + side):
                score = min(max(float(scores[row, half * len(scores) + column]), _SUREST), 1 - _SUREST)
                means[half] += math.log(score / (1 - score)) / side**2
    return means[0], means[1]


def _pupil_offset(plane: Planes, offset: float) -> None:
    """The pupil lies a little toward the nose, by less than a sample."""
    level, half = min(max(round(TOP / 2 + _PER_RADIUS_OF_OFFSET * offset), 0), TOP), plane.shape[1] // 2
    plane[:, :half], plane[:, half:] = level, TOP - level


PLANES: PlaneTable[OverviewPlane, float] = {"pupil_offset": _pupil_offset}
