"""The whole eye, small, beside its mirror image. A tree is asked about the few samples at the centre of each."""

from functools import lru_cache

import cv2
import numpy as np

from irispbt.arrays import Mask, Planes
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


def overview_planes(view: Overview, pyramid: Pyramid, iris: Circle, pupil: Circle | None = None) -> Planes:
    middle = view.reach + _SPREAD
    side, toned = 2 * middle + 1, min(middle, round(_TONED_RADII * view.iris_radius))
    sampled = pyramid.sample(Grid.centred(iris.x, iris.y, iris.radius / view.iris_radius, (side, side)))
    stack = Stack(view, np.hstack([sampled, cv2.flip(sampled, 1)]), (middle - toned, middle + toned + 1) * 2)
    stack.fill(PLANES, (pupil.x - iris.x) / iris.radius if pupil else 0)
    return stack.planes


@lru_cache(maxsize=4)
def centres(view: Overview) -> Mask:
    return np.tile(np.pad(np.ones((2 * _SPREAD + 1,) * 2, bool), view.reach), 2)


def log_odds(tree: Tree, view: Overview, planes: Planes) -> tuple[float, float]:
    """The tree's mean answer for the eye, and for its mirror image."""
    wanted = centres(view)
    scores = probabilities(tree, planes, wanted)[wanted].clip(_SUREST, 1 - _SUREST)
    plain, mirrored = np.log(scores / (1 - scores)).reshape(-1, 2, 2 * _SPREAD + 1).mean(axis=(0, 2)).tolist()
    return plain, mirrored


def _pupil_offset(plane: Planes, offset: float) -> None:
    """The pupil lies a little toward the nose, by less than a sample."""
    level, half = min(max(round(TOP / 2 + _PER_RADIUS_OF_OFFSET * offset), 0), TOP), plane.shape[1] // 2
    plane[:, :half], plane[:, half:] = level, TOP - level


PLANES: PlaneTable[OverviewPlane, float] = {"pupil_offset": _pupil_offset}
