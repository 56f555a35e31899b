"""Stage 5, for the usable mask: a tree finds the lashes, lid shadow and reflections on the region."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask, Planes
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import PIXEL, Window, build_planes
from irispbt.pbt.tree import Tree
from irispbt.segmentation import frame as layout
from irispbt.segmentation.frame import Frame, distance_value
from irispbt.segmentation.otsu import compare, otsu_threshold
from irispbt.segmentation.pyramid import Grid, Pyramid
from irispbt.segmentation.tones import tone_curve

WINDOW = Window(reach=8, large_boxes=False, context=3)
UNDER_LID, _INSIDE, _LASH_OTSU = range(WINDOW.first_context, WINDOW.plane_count)
_ZOOM = 2  # a lash is too thin for the frame's samples
_CROP = layout.PAD - WINDOW.reach // _ZOOM + 3
_SIDE = _ZOOM * (layout.SIDE - 2 * _CROP)
_CLEAR_OF_EDGE = np.pad(np.ones((_SIDE - 2 * WINDOW.reach,) * 2, bool), WINDOW.reach)
_LASH_BAND = 0.3  # iris radii under the upper lid
_SHADOW_ALLOWANCE = 3  # plane levels: the paper raises the threshold here, to take in the lid's shadow
_NEAR_REGION = 64  # of 255: a little beyond the region, so that its edge is judged too


@dataclass(frozen=True, eq=False)
class CloseUp:
    grid: Grid
    planes: Planes
    wanted: Mask


def close_up(pyramid: Pyramid, frame: Frame, region: Grey) -> CloseUp:
    grid = Grid.centred(frame.iris.x, frame.iris.y, frame.grid.step / _ZOOM, (_SIDE, _SIDE))
    grey, corner = pyramid.sample(grid), _SIDE // 5
    planes = build_planes(grey, tone_curve(grey, corner, _SIDE - corner, corner, _SIDE - corner), WINDOW)
    for source, target in ((layout.UNDER_UPPER, UNDER_LID), (layout.INSIDE_ALL, _INSIDE)):
        _zoom(frame.planes[source].view(np.uint8), planes[target].view(np.uint8))
    wanted = (_zoom(region) > _NEAR_REGION) & _CLEAR_OF_EDGE
    band, pixels = wanted & (planes[UNDER_LID] < distance_value(_LASH_BAND)), planes[PIXEL].ravel()
    compare(pixels, otsu_threshold(pixels, band.ravel()) + _SHADOW_ALLOWANCE, planes[_LASH_OTSU].ravel())
    return CloseUp(grid, planes, wanted)


def find_occluders(view: CloseUp, tree: Tree) -> Grey:
    """How likely each sample of the close-up is to be hidden, from 0 to 255."""
    return cast(Grey, cv2.convertScaleAbs(probabilities(tree, view.planes, view.wanted), alpha=255))


def _zoom(plane: Grey, out: Grey | None = None) -> Grey:
    return cast(Grey, cv2.resize(plane[_CROP:-_CROP, _CROP:-_CROP], (_SIDE, _SIDE), out))
