"""The black lines with which a crop is filled where its source ended. They are no part of the capture."""

import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.compiled import kernel, subroutine
from irispbt.formats.captures import Capture
from irispbt.model.forests import Model
from irispbt.segmentation.pipeline import find_eye, find_eyes
from irispbt.segmentation.result import Segmentation

Box = tuple[slice, slice]
"""Rows, then columns."""

_BLACK = 2  # the mean grey below which a line is padding, allowing for lossy compression


def captured_box(grey: Grey) -> Box:
    """The whole image, if less than half of its height or width is left: that is a dark picture, and no crop."""
    height, width = grey.shape
    top, bottom, left, right = _black_edges(grey)
    if 2 * (top + bottom) > height or 2 * (left + right) > width:
        return np.s_[0:height, 0:width]
    return np.s_[top : height - bottom, left : width - right]


@kernel
def _black_edges(grey: Grey) -> tuple[int, int, int, int]:
    return _black_lines(grey[::1]), _black_lines(grey[::-1]), _black_lines(grey.T[::1]), _black_lines(grey.T[::-1])


@subroutine
def _black_lines(lines: Grey) -> int:
    """Counted as far as the middle."""
    for index in range(len(lines) // 2 + 1):
        total = 0
        for value in lines[index]:
            total += value
            if total >= _BLACK * lines.shape[1]:
                return index
    return len(lines) // 2 + 1


def find_captured_eye(capture: Capture, model: Model, last: Segmentation | None = None) -> Segmentation:
    """As `find_eye`, whose trees would take padding for lashes or a brow. Positions are those of the whole image."""
    grey, colour, left, top = _unpadded(capture, model)
    return find_eye(grey, model, colour, last and last.moved(-left, -top)).moved(left, top)


def find_captured_eyes(capture: Capture, model: Model) -> list[Segmentation]:
    grey, colour, left, top = _unpadded(capture, model)
    return [eye.moved(left, top) for eye in find_eyes(grey, model, colour)]


def _unpadded(capture: Capture, model: Model) -> tuple[Grey, Colour | None, int, int]:
    rows, columns = box = captured_box(capture.grey) if model.grey.description.search.trims_padding else np.s_[0:, 0:]
    colour = None if capture.colour is None else np.ascontiguousarray(capture.colour[box])
    return np.ascontiguousarray(capture.grey[box]), colour, columns.start, rows.start
