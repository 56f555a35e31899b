"""The eye resampled to a fixed size about the iris, with planes that tell a tree where each sample lies."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from irispbt.arrays import Floats, Mask, Planes
from irispbt.compiled import kernel
from irispbt.geometry import Boundary
from irispbt.model.description import FrameView
from irispbt.model.names import FramePlane
from irispbt.pbt.planes import TOP
from irispbt.segmentation.fitting.rings import Ring
from irispbt.segmentation.views.distances import ON_CURVE, PER_SAMPLE, draw_ellipse
from irispbt.segmentation.views.pyramid import Grid, Pyramid
from irispbt.segmentation.views.stack import PlaneTable, Stack

PER_SURE_POINT = 8
"""What a sure point on the limbus adds to a plane of what was seen."""
_ON_LIMBUS = 4 * PER_SAMPLE
_BLACK_TONE, _MID_TONE = np.int8(6), np.int8(64)
_FULL_RESOLUTION = 100  # 90 pixels of radius: no stage looks closer


@dataclass(frozen=True, eq=False)
class Frame:
    """The region's stage fills in the planes that need the lids."""

    view: FrameView
    pupil: Boundary
    limbus: Ring
    iris: Boundary
    """Its radius is the frame's unit."""
    grid: Grid
    stack: Stack
    in_image: Mask
    """The samples that a tree may be asked about: on the image, and clear of the frame's edge."""

    @property
    def offsets(self) -> Floats:
        """Of each row or column from the iris's centre, in iris radii."""
        return _positions(self.view)[0]

    def distance_value(self, iris_radii: float) -> int:
        """A distance plane's value this far to the iris's side of its curve."""
        return round(ON_CURVE + iris_radii * self.view.iris_radius * PER_SAMPLE)


def build_frame(view: FrameView, pyramid: Pyramid, pupil: Boundary, limbus: Ring) -> Frame:
    iris, side, pad = limbus.boundary, view.side, view.reach
    if iris.ellipse.semi_major > view.longest_axis * iris.radius:
        iris = replace(iris, radius=iris.ellipse.semi_major / view.longest_axis)
    grid = Grid.centred(iris.x, iris.y, iris.radius / view.iris_radius, (side, side))
    in_image = np.zeros(grid.shape, bool)
    in_image[_span(view, grid.top, grid.step, pyramid.height), _span(view, grid.left, grid.step, pyramid.width)] = True
    stack = Stack(view, pyramid.sample(grid), (pad, side - pad, pad, side - pad))
    stack.fill(PLANES, frame := Frame(view, pupil, limbus, iris, grid, stack, in_image))
    return frame


@lru_cache(maxsize=16)
def _positions(view: FrameView) -> tuple[Floats, Planes, Planes]:
    offsets = (np.arange(view.side) - (view.side - 1) / 2) / view.iris_radius
    downward, sideways = np.array(np.broadcast_arrays(ON_CURVE + 40 * offsets[:, None], 80 * np.abs(offsets)))
    return offsets, downward.clip(0, TOP).astype(np.int8), sideways.clip(0, TOP).astype(np.int8)


def _span(view: FrameView, start: float, step: float, length: int) -> slice:
    # One sample past the image, so that a mask drawn from these reaches its edge.
    first, last = math.ceil(-start / step) - 1, math.floor((length - 1 - start) / step) + 1
    return slice(max(view.reach, first), max(view.reach, min(view.side - view.reach, last + 1)))


def _untoned(frame: Frame, tone: np.int8) -> int:
    return min(int(frame.stack.tones.searchsorted(tone)) // 2, TOP)


def _resolution(frame: Frame) -> int:
    return min(max(0, round(40 * math.log2(frame.iris.radius / 16))), _FULL_RESOLUTION)


def _spread_pupil_column(plane: Planes, frame: Frame, source: str) -> None:
    column = min(max(round(frame.grid.place(frame.pupil.x, frame.pupil.y)[0]), 0), frame.view.side - 1)
    np.copyto(plane, frame.stack[source][:, column, None].copy())


def _draw_limbus_seen(plane: Planes, frame: Frame, above: bool) -> None:
    points, grid = frame.limbus.points, frame.grid
    origin = (*grid.place(points.origin.x, points.origin.y), points.origin.radius / grid.step)
    _sum_limbus_seen(
        plane, frame.stack["inside_limbus"], points.angles, points.distances, points.weights, origin, above
    )


@kernel
def _sum_limbus_seen(
    plane: Planes,
    inside_limbus: Planes,
    angles: Floats,
    distances: Floats,
    weights: Floats,
    origin: tuple[float, float, float],
    above: bool,
) -> None:
    """On each side, how much of the limbus was seen above each row, or below it. No lid can hide what was seen."""
    (x, y, scale), size = origin, len(plane)
    seen, half = np.zeros((2, size)), size // 2
    for point in range(len(angles)):
        reach = scale * distances[point]
        column, row = int(x + reach * math.cos(angles[point]) + 0.5), int(y + reach * math.sin(angles[point]) + 0.5)
        if 0 <= column < size and 0 <= row < size and abs(inside_limbus[row, column] - ON_CURVE) < _ON_LIMBUS:
            seen[column // half, row] += PER_SURE_POINT * weights[point]
    for side in range(2):
        total = 0.0
        for passed in range(size):
            row = passed if above else size - 1 - passed
            total += seen[side, row]
            line, level = plane[row, side * half :], np.int8(min(total, float(TOP)))
            for column in range(half):
                line[column] = level


PLANES: PlaneTable[FramePlane, Frame] = {
    "downward": lambda plane, frame: np.copyto(plane, _positions(frame.view)[1]),
    "sideways": lambda plane, frame: np.copyto(plane, _positions(frame.view)[2]),
    # The exposure and resolution that resampling and toning took out: they bear on where a soft edge ends.
    "black_level": lambda plane, frame: plane.fill(_untoned(frame, _BLACK_TONE)),
    "mid_level": lambda plane, frame: plane.fill(_untoned(frame, _MID_TONE)),
    "resolution": lambda plane, frame: plane.fill(_resolution(frame)),
    "past_pupil": lambda plane, frame: draw_ellipse(plane, frame.grid, frame.pupil.ellipse, iris_is_outside=True),
    "inside_limbus": lambda plane, frame: draw_ellipse(plane, frame.grid, frame.iris.ellipse, iris_is_outside=False),
    "seen_above": lambda plane, frame: _draw_limbus_seen(plane, frame, above=True),
    "seen_below": lambda plane, frame: _draw_limbus_seen(plane, frame, above=False),
    # A lid of the iris's own grey shows only where it cuts across the pupil.
    "pupil_column": lambda plane, frame: _spread_pupil_column(plane, frame, "box_3x9"),
    "pupil_column_depth": lambda plane, frame: _spread_pupil_column(plane, frame, "past_pupil"),
}
