"""The black lines with which a crop is filled where its source ended. They are no part of the capture."""

from dataclasses import replace

import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.geometry import Boundary
from irispbt.model.forests import Model
from irispbt.outputs.iso_crop import moved_lids
from irispbt.segmentation.pipeline import segment
from irispbt.segmentation.result import Segmentation

Box = tuple[slice, slice]
"""Rows, then columns."""

_BLACK = 2  # the mean grey below which a line is padding, allowing for lossy compression


def captured_box(grey: Grey) -> Box:
    """The whole image, if less than half of its height or width is left: that is a dark picture, and no crop."""
    height, width = grey.shape
    top, bottom, left, right = map(_black_lines, (grey, grey[::-1], grey.T, grey.T[::-1]))
    if 2 * (top + bottom) > height or 2 * (left + right) > width:
        return np.s_[0:height, 0:width]
    return np.s_[top : height - bottom, left : width - right]


def _black_lines(lines: Grey) -> int:
    half = lines[: len(lines) // 2 + 1]
    return next((index for index, line in enumerate(half) if line.sum() >= _BLACK * len(line)), len(half))


def segment_captured(grey: Grey, model: Model, colour: Colour | None = None) -> Segmentation:
    """As `segment`, whose trees would take padding for lashes or a brow. Positions are those of the whole image."""
    rows, columns = box = captured_box(grey)
    if grey[box].shape == grey.shape:
        return segment(grey, model, colour)
    found = segment(grey[box].copy(), model, None if colour is None else colour[box].copy())
    margins = (rows.start, grey.shape[0] - rows.stop), (columns.start, grey.shape[1] - columns.stop)
    return replace(
        found,
        pupil=_moved(found.pupil, columns.start, rows.start),
        iris=_moved(found.iris, columns.start, rows.start),
        eyelids=moved_lids(found.eyelids, columns.start, rows.start),
        mask=np.pad(found.mask, margins),
        region=np.pad(found.region, margins),
    )


def _moved(boundary: Boundary, right: int, down: int) -> Boundary:
    ellipse = replace(boundary.ellipse, x=boundary.ellipse.x + right, y=boundary.ellipse.y + down)
    return Boundary(boundary.x + right, boundary.y + down, boundary.radius, ellipse)
