"""The middle of the frame at twice the resolution, with the frame's context carried over."""

from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Grey, Mask, Planes
from irispbt.compiled import kernel
from irispbt.model.description import CloseUpView
from irispbt.model.names import CloseUpPlane
from irispbt.segmentation.otsu import compare_to_band
from irispbt.segmentation.views.frame import Frame
from irispbt.segmentation.views.pyramid import Grid, Pyramid
from irispbt.segmentation.views.stack import PlaneTable, Stack

LASH_BAND = 0.3
"""Iris radii under the upper lid."""
_SHADOW_ALLOWANCE = 3  # plane levels: the paper raises the threshold here, to take in the lid's shadow
_NEAR_REGION = 40  # of 255: a little beyond the region, so that its edge is judged too


@dataclass(frozen=True, eq=False)
class CloseUp:
    frame: Frame
    grid: Grid
    stack: Stack
    wanted: Mask


def build_close_up(view: CloseUpView, pyramid: Pyramid, frame: Frame, region: Grey) -> CloseUp:
    side = view.zoom * (frame.view.side - 2 * view.crop)
    grid, corner = Grid.centred(frame.iris.x, frame.iris.y, frame.grid.step / view.zoom, (side, side)), side // 5
    wanted, pad = np.empty(grid.shape, bool), view.reach
    _double(wanted.view(np.int8), (region > _NEAR_REGION).view(np.int8))
    wanted[:pad] = wanted[-pad:] = wanted[:, :pad] = wanted[:, -pad:] = False
    stack = Stack(view, pyramid.sample(grid), (corner, side - corner, corner, side - corner))
    stack.fill(PLANES, close_up := CloseUp(frame, grid, stack, wanted))
    return close_up


@kernel
def _double(target: Planes, source: Planes) -> None:
    """Enlarge the middle of one of the frame's planes, by repeating each sample."""
    half = len(target) // 2
    crop = (len(source) - half) // 2
    for row in range(len(target)):
        line, doubled = source[crop + row // 2, crop:], target[row]
        for column in range(half):
            doubled[2 * column] = doubled[2 * column + 1] = line[column]


def _compare_to_lashes(plane: Planes, close: CloseUp) -> None:
    band = close.wanted & (close.stack["under_upper_lid"] < close.frame.distance_value(LASH_BAND))
    compare_to_band(close.stack["pixel"].ravel(), band.ravel(), _SHADOW_ALLOWANCE, plane.ravel())


PLANES: PlaneTable[CloseUpPlane, CloseUp] = {
    "under_upper_lid": lambda plane, close: _double(plane, close.frame.stack["under_upper_lid"]),
    "inside_all": lambda plane, close: _double(plane, close.frame.stack["inside_all"]),
    "surround": lambda plane, close: _double(plane, close.frame.stack["box_9x9"]),
    "mid_level": lambda plane, close: plane.fill(close.frame.stack["mid_level"][0, 0]),
    "resolution": lambda plane, close: plane.fill(close.frame.stack["resolution"][0, 0]),
    # The tone curve leaves a glint little whiter than a pale iris.
    "untoned": lambda plane, close: np.right_shift(close.stack.grey, 1, out=plane.view(np.uint8)),
    "lash_otsu": _compare_to_lashes,
}
