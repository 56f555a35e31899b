"""The black lines with which a crop is filled where its source ended. They are no part of the capture."""

import numpy as np

from irispbt.arrays import Colour, Grey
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
    top, bottom, left, right = map(_black_lines, (grey, grey[::-1], grey.T, grey.T[::-1]))
    if 2 * (top + bottom) > height or 2 * (left + right) > width:
        return np.s_[0:height, 0:width]
    return np.s_[top : height - bottom, left : width - right]


def _black_lines(lines: Grey) -> int:
    half = lines[: len(lines) // 2 + 1]
    return next((index for index, line in enumerate(half) if line.sum() >= _BLACK * len(line)), len(half))


def find_captured_eye(capture: Capture, model: Model, last: Segmentation | None = None) -> Segmentation:
    """As `find_eye`, whose trees would take padding for lashes or a brow. Positions are those of the whole image."""
    grey, colour, left, top = _unpadded(capture)
    return find_eye(grey, model, colour, last and last.moved(-left, -top)).moved(left, top)


def find_captured_eyes(capture: Capture, model: Model) -> list[Segmentation]:
    grey, colour, left, top = _unpadded(capture)
    return [eye.moved(left, top) for eye in find_eyes(grey, model, colour)]


def _unpadded(capture: Capture) -> tuple[Grey, Colour | None, int, int]:
    rows, columns = box = captured_box(capture.grey)
    colour = None if capture.colour is None else np.ascontiguousarray(capture.colour[box])
    return np.ascontiguousarray(capture.grey[box]), colour, columns.start, rows.start
