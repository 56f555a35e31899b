"""The eye resampled to a fixed size about the iris, with planes that tell a tree where each pixel lies."""

import math
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Floats, Mask, Planes, Scores
from irispbt.compiled import kernel, subroutine
from irispbt.geometry import Boundary, Circle, Ellipse, Parabola
from irispbt.pbt.planes import TOP, Window, build_planes
from irispbt.segmentation.pyramid import Grid, Pyramid
from irispbt.segmentation.rings import Ring
from irispbt.segmentation.tones import tone_curve

RADIUS = 44
"""Of the iris, in samples."""
PAD = 12
SIDE = 2 * (round(1.2 * RADIUS) + PAD)
WINDOW = Window(reach=PAD, large_boxes=True, context=14)
# What is known before the lids are found, and then what is known after.
DOWNWARD, SIDEWAYS, BLACK_LEVEL, MID_LEVEL, RESOLUTION, PAST_PUPIL, INSIDE_LIMBUS, SEEN_ABOVE, SEEN_BELOW = range(
    WINDOW.first_context, WINDOW.plane_count - 5
)
UNDER_UPPER, OVER_LOWER, INSIDE_ALL, LID_EDGE, PUPIL_OTSU = range(WINDOW.plane_count - 5, WINDOW.plane_count)
ON_CURVE = 64
"""A distance plane's value on its curve. It is higher on the iris's side."""
PER_SAMPLE = 4
"""A distance plane's change per sample."""
PER_SURE_POINT = 8
"""What a sure point on the limbus adds to a plane of what was seen."""

_ON_LIMBUS = 4 * PER_SAMPLE
_TONES = np.array([6, 64], np.int8)
_FULL_RESOLUTION = 100  # 90 pixels of radius: no stage looks closer

_MIDDLE = (SIDE - 1) / 2
OFFSETS = (np.arange(SIDE) - _MIDDLE) / RADIUS
"""Of each row or column from the iris's centre, in iris radii."""
_POSITIONS = np.array(np.broadcast_arrays(ON_CURVE + 40 * OFFSETS[:, None], 80 * np.abs(OFFSETS))).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Frame:
    """The stages after the limbus fill in the remaining context planes as they go."""

    iris: Boundary
    grid: Grid
    planes: Planes
    in_image: Mask
    """The samples that a tree may be asked about: on the image, and clear of the frame's edge."""


def build_frame(pyramid: Pyramid, pupil: Boundary, limbus: Ring) -> Frame:
    iris, points = limbus.boundary, limbus.points
    grid = Grid.centred(iris.x, iris.y, iris.radius / RADIUS, (SIDE, SIDE))
    grey = pyramid.sample(grid)
    tones = tone_curve(grey, PAD, SIDE - PAD, PAD, SIDE - PAD)
    planes = build_planes(grey, tones, WINDOW)
    # The exposure and resolution that resampling and toning took out: they bear on where a soft edge ends.
    planes[BLACK_LEVEL], planes[MID_LEVEL] = (min(level // 2, TOP) for level in tones.searchsorted(_TONES).tolist())
    planes[RESOLUTION] = min(max(0, round(40 * math.log2(iris.radius / 16))), _FULL_RESOLUTION)
    planes[DOWNWARD : SIDEWAYS + 1] = _POSITIONS
    _draw_ellipse(planes[PAST_PUPIL], grid, pupil.ellipse, 1.0)
    _draw_ellipse(planes[INSIDE_LIMBUS], grid, iris.ellipse, -1.0)
    column, row = grid.place(points.origin.x, points.origin.y)
    _draw_limbus_seen(
        planes, points.angles, points.distances, points.weights, column, row, points.origin.radius / grid.step
    )
    in_image = np.zeros(grid.shape, bool)
    in_image[_span(grid.top, grid.step, pyramid.height), _span(grid.left, grid.step, pyramid.width)] = True
    return Frame(iris, grid, planes, in_image)


def distance_value(iris_radii: float) -> int:
    """A distance plane's value this far to the iris's side of its curve."""
    return round(ON_CURVE + iris_radii * RADIUS * PER_SAMPLE)


def draw_lid(plane: Planes, iris: Circle, lid: Parabola | None) -> None:
    if lid is None:
        plane[:] = TOP
        return
    samples = RADIUS / iris.radius
    _lid_distances(plane, lid.a / samples, (lid.b - iris.x) * samples + _MIDDLE, (lid.c - iris.y) * samples + _MIDDLE)


def _span(start: float, step: float, length: int) -> slice:
    # One sample past the image, so that a mask drawn from these reaches its edge.
    first, last = math.ceil(-start / step) - 1, math.floor((length - 1 - start) / step) + 1
    return slice(max(PAD, first), max(PAD, min(SIDE - PAD, last + 1)))


def _draw_ellipse(plane: Planes, grid: Grid, ellipse: Ellipse, sign: float) -> None:
    turn, stretch = math.radians(ellipse.angle), math.sqrt(ellipse.semi_major / ellipse.semi_minor)
    x, y = grid.place(ellipse.x, ellipse.y)
    shape = x, y, ellipse.semi_major / stretch / grid.step, math.cos(turn), math.sin(turn), stretch, sign * PER_SAMPLE
    _ellipse_distances(plane, np.array(shape, np.float32))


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
def _draw_limbus_seen(
    planes: Planes, angles: Floats, distances: Floats, weights: Floats, x: float, y: float, scale: float
) -> None:
    """On each side, how much of the limbus was seen above each row, and below it. No lid can hide what was seen."""
    seen, half = np.zeros((2, SIDE)), SIDE // 2
    for point in range(len(angles)):
        reach = scale * distances[point]
        column, row = int(x + reach * math.cos(angles[point]) + 0.5), int(y + reach * math.sin(angles[point]) + 0.5)
        if 0 <= column < SIDE and 0 <= row < SIDE and abs(planes[INSIDE_LIMBUS, row, column] - ON_CURVE) < _ON_LIMBUS:
            seen[column // half, row] += PER_SURE_POINT * weights[point]
    for plane in range(SEEN_ABOVE, SEEN_BELOW + 1):
        for side in range(2):
            total = 0.0
            for passed in range(SIDE):
                row = passed if plane == SEEN_ABOVE else SIDE - 1 - passed
                total += seen[side, row]
                line, level = planes[plane, row, side * half :], np.int8(min(total, float(TOP)))
                for column in range(half):
                    line[column] = level


@kernel
def _lid_distances(plane: Planes, a: float, b: float, c: float) -> None:
    lid_rows, gain = np.zeros(SIDE, np.float32), np.float32(PER_SAMPLE if a > 0 else -PER_SAMPLE)
    for column in range(SIDE):
        lid_rows[column] = a * (column - b) ** 2 + c
    for row in range(plane.shape[0]):
        for column in range(plane.shape[1]):
            plane[row, column] = _to_plane(gain * (np.float32(row) - lid_rows[column]))
