"""Planes that hold each sample's distance from a curve."""

import math

import numpy as np

from irispbt.arrays import Planes, Scores
from irispbt.compiled import kernel, subroutine
from irispbt.geometry import Ellipse, Parabola
from irispbt.pbt.planes import TOP
from irispbt.segmentation.views.pyramid import Grid

ON_CURVE = 64
"""A distance plane's value on its curve. It is higher on the iris's side."""
PER_SAMPLE = 4
"""A distance plane's change per sample."""


def draw_ellipse(plane: Planes, grid: Grid, ellipse: Ellipse, iris_is_outside: bool) -> None:
    turn, stretch = math.radians(ellipse.angle), math.sqrt(ellipse.semi_major / ellipse.semi_minor)
    x, y = grid.place(ellipse.x, ellipse.y)
    gain = PER_SAMPLE if iris_is_outside else -PER_SAMPLE
    shape = x, y, ellipse.semi_major / stretch / grid.step, math.cos(turn), math.sin(turn), stretch, gain
    _ellipse_distances(plane, np.array(shape, np.float32))


def draw_lid(plane: Planes, grid: Grid, lid: Parabola | None) -> None:
    if lid is None:
        plane.fill(TOP)
    else:
        _lid_distances(plane, lid.a * grid.step, *grid.place(lid.b, lid.c))


@subroutine
def _to_plane(change: np.float32) -> np.int8:
    return np.int8(np.int32(min(max(change + np.float32(ON_CURVE + 0.5), np.float32(0)), np.float32(TOP))))


@kernel
def _ellipse_distances(plane: Planes, shape: Scores) -> None:
    x, y, radius, cos, sin, stretch, gain = shape
    shrink = np.float32(1) / stretch
    for row in range(plane.shape[0]):
        dy = np.float32(row) - y
        for column in range(plane.shape[1]):
            dx = np.float32(np.int32(column)) - x
            along, across = (dx * cos + dy * sin) * shrink, (dy * cos - dx * sin) * stretch
            plane[row, column] = _to_plane(gain * (np.sqrt(along * along + across * across) - radius))


@kernel
def _lid_distances(plane: Planes, a: float, b: float, c: float) -> None:
    lid_rows, gain = np.zeros(plane.shape[1], np.float32), np.float32(PER_SAMPLE if a > 0 else -PER_SAMPLE)
    for column in range(plane.shape[1]):
        lid_rows[column] = a * (column - b) ** 2 + c
    for row in range(plane.shape[0]):
        for column in range(plane.shape[1]):
            plane[row, column] = _to_plane(gain * (np.float32(row) - lid_rows[column]))
