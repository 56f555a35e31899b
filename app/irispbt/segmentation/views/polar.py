"""Polar strips, in which the pupil's edge and the limbus run across."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Floats, Mask, Planes, Scores
from irispbt.compiled import kernel
from irispbt.geometry import Circle
from irispbt.model.description import StripView
from irispbt.model.names import StripPlane
from irispbt.pbt.planes import TOP
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.segmentation.views.stack import PlaneTable, Stack


@dataclass(frozen=True, eq=False)
class StripLayout:
    """Rows are distances from the origin and columns are rays, clockwise from 3 o'clock, padded all round."""

    view: StripView
    distances: Floats
    """Of each row, in iris radii. A negative one lies across the origin."""
    angles: Floats
    inside: Mask
    pattern: tuple[Scores, Scores]
    positions: Planes
    """How far out each sample is, how far toward the lower lid, and how far to the side."""


@dataclass(frozen=True, eq=False)
class Strip:
    layout: StripLayout
    origin: Circle
    stack: Stack
    dilations: Planes
    """For each row, the pupil's radius if the limbus were there: TOP is 1. Zeros where no pupil is known."""


def build_strip(
    view: StripView, pyramid: Pyramid, origin: Circle, pupil_radius: float = 0, slant: complex = 0j
) -> Strip:
    """With a `slant`, the rays reach as far as an ellipse of that squash does, so that it unwraps as a circle would."""
    layout = _lay_out(view)
    pattern = layout.pattern
    if slant:
        points = foreshortened(pattern[0] + 1j * pattern[1], slant)
        pattern = points.real.astype(np.float32), points.imag.astype(np.float32)
    sampled = pyramid.sample_pattern(origin.x, origin.y, origin.radius / view.rows_per_radius, pattern)
    dilations = np.zeros(len(layout.distances), np.int8)
    if pupil_radius:
        dilations[:] = np.minimum(TOP * pupil_radius / origin.radius / layout.distances.clip(1e-3), TOP)
    stack = Stack(view, sampled, (*view.toned_rows, view.reach, view.reach + view.rays))
    stack.fill(PLANES, strip := Strip(layout, origin, stack, dilations))
    return strip


def foreshortened(points: NDArray[Any], slant: complex) -> NDArray[Any]:
    """Moves the unit circle onto the ellipse of the same area whose squash is `slant`."""
    shear = slant / (1 + math.sqrt(1 - abs(slant) ** 2))
    return np.asarray((points + shear * points.conj()) / math.sqrt(1 - abs(shear) ** 2))


@lru_cache(maxsize=16)
def _lay_out(view: StripView) -> StripLayout:
    pad = view.reach
    distances = np.arange(view.first_row - pad, view.last_row + pad + 1) / view.rows_per_radius
    # Half a ray from the axes, so that a mirrored image is sampled at the same points.
    angles = (np.arange(-pad, view.rays + pad) + 0.5) * (2 * np.pi / view.rays)
    rows = distances[:, None] * view.rows_per_radius
    pattern = (rows * np.cos(angles)).astype(np.float32), (rows * np.sin(angles)).astype(np.float32)
    outward = np.linspace(0, 1, len(distances))[:, None]
    positions = TOP * np.array(np.broadcast_arrays(outward, (1 + np.sin(angles)) / 2, np.abs(np.cos(angles))))
    inside = np.pad(np.ones((len(distances) - 2 * pad, view.rays), bool), pad)
    return StripLayout(view, distances, angles, inside, pattern, positions.round().astype(np.int8))


@kernel
def _mirrored_ray(plane: Planes, boxes: Planes, pad: int) -> None:
    rays = plane.shape[1] - 2 * pad
    for column in range(plane.shape[1]):
        twin = pad + (rays // 2 - 1 + pad - column) % rays
        for row in range(len(plane)):
            plane[row, column] = boxes[row, np.uint64(twin)]


@kernel
def _mean_ray(plane: Planes, boxes: Planes, pad: int) -> None:
    """Of the rays that are clear of the upper lid."""
    count = plane.shape[1] // 2 - pad + 4
    for row in range(len(plane)):
        total = 0
        for column in range(pad - 2, pad - 2 + count):
            total += boxes[row, column]
        mean = total // count
        for column in range(plane.shape[1]):
            plane[row, column] = mean


PLANES: PlaneTable[StripPlane, Strip] = {
    "outward": lambda plane, strip: np.copyto(plane, strip.layout.positions[0]),
    "ray_downward": lambda plane, strip: np.copyto(plane, strip.layout.positions[1]),
    "ray_sideways": lambda plane, strip: np.copyto(plane, strip.layout.positions[2]),
    # An edge that is faint on this ray may be plain on others.
    "mirrored_ray": lambda plane, strip: _mirrored_ray(plane, strip.stack["box_3x9"], strip.layout.view.reach),
    "mean_ray": lambda plane, strip: _mean_ray(plane, strip.stack["box_3x9"], strip.layout.view.reach),
    "dilation": lambda plane, strip: np.copyto(plane, strip.dilations[:, None]),
}
