"""Stage 5, for the usable mask: a tree finds the lashes, lid shadow and reflections on the region."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask, Planes
from irispbt.compiled import kernel, subroutine
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import BOX_9X9, PIXEL, Window, build_planes
from irispbt.pbt.tree import Tree
from irispbt.segmentation import frame as layout
from irispbt.segmentation.frame import Frame, distance_value
from irispbt.segmentation.otsu import compare_to_band
from irispbt.segmentation.pyramid import Grid, Pyramid
from irispbt.segmentation.tones import tone_curve

_REACH = 8
WINDOW = Window(reach=_REACH, large_boxes=False, context=7)
UNDER_LID, _INSIDE, _SURROUND, _MID_LEVEL, _RESOLUTION, UNTONED, LASH_OTSU = range(
    WINDOW.first_context, WINDOW.plane_count
)
_ZOOM = 2  # a lash is too thin for the frame's samples
_CROP = layout.PAD - WINDOW.reach // _ZOOM + 3
_SIDE = _ZOOM * (layout.SIDE - 2 * _CROP)
LASH_BAND = distance_value(0.3)  # under the upper lid
_SHADOW_ALLOWANCE = 3  # plane levels: the paper raises the threshold here, to take in the lid's shadow
_NEAR_REGION = 40  # of 255: a little beyond the region, so that its edge is judged too


@dataclass(frozen=True, eq=False)
class CloseUp:
    grid: Grid
    planes: Planes
    wanted: Mask


def close_up(pyramid: Pyramid, frame: Frame, region: Grey) -> CloseUp:
    grid = Grid.centred(frame.iris.x, frame.iris.y, frame.grid.step / _ZOOM, (_SIDE, _SIDE))
    grey, corner = pyramid.sample(grid), _SIDE // 5
    planes = build_planes(grey, tone_curve(grey, corner, _SIDE - corner, corner, _SIDE - corner), WINDOW)
    band, wanted = _enlarge_context(frame.planes, region.view(np.int8), planes)
    planes[_MID_LEVEL : _RESOLUTION + 1] = frame.planes[layout.MID_LEVEL : layout.RESOLUTION + 1, :1, :1]
    # The tone curve leaves a glint little whiter than a pale iris.
    np.right_shift(grey, 1, out=planes[UNTONED].view(np.uint8))
    compare_to_band(planes[PIXEL].ravel(), band.ravel(), _SHADOW_ALLOWANCE, planes[LASH_OTSU].ravel())
    return CloseUp(grid, planes, wanted)


def find_occluders(view: CloseUp, tree: Tree) -> Grey:
    """How likely each sample of the close-up is to be hidden, from 0 to 255."""
    return cast(Grey, cv2.convertScaleAbs(probabilities(tree, view.planes, view.wanted), alpha=255))


@subroutine
def _double(source: Planes, target: Planes) -> None:
    """Enlarge the middle of one of the frame's planes, by repeating each sample."""
    for row in range(_SIDE):
        line, doubled = source[_CROP + row // _ZOOM, _CROP:], target[row]
        for column in range(_SIDE // _ZOOM):
            doubled[2 * column] = doubled[2 * column + 1] = line[column]


@kernel
def _enlarge_context(frame: Planes, region: Planes, planes: Planes) -> tuple[Mask, Mask]:
    """Copy the distances across. Returns the band under the upper lid, and the pixels to judge."""
    band, wanted = np.zeros((_SIDE, _SIDE), np.bool_), np.zeros((_SIDE, _SIDE), np.bool_)
    under_lid, on_iris = planes[UNDER_LID], planes[-1]
    _double(frame[layout.UNDER_UPPER], under_lid)
    _double(frame[layout.INSIDE_ALL], planes[_INSIDE])
    _double(frame[BOX_9X9], planes[_SURROUND])
    _double(region, on_iris)
    for row in range(_REACH, _SIDE - _REACH):
        for column in range(_REACH, _SIDE - _REACH):
            is_wanted = np.uint8(on_iris[row, column]) > _NEAR_REGION
            wanted[row, column], band[row, column] = is_wanted, is_wanted & (under_lid[row, column] < LASH_BAND)
    return band, wanted
