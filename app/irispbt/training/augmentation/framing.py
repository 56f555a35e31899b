"""Scale, roll, mirroring, off-axis gaze, and where the frame's edges fall."""

import math
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.geometry import Circle
from irispbt.outputs.iso_crop import CROP_HEIGHT, CROP_WIDTH
from irispbt.training.example import Example

_HALVED_BELOW = 0.5
_SMALLEST_RADIUS = 17
_LONGEST_SIDE = 720


def rescale(example: Example, scale: float) -> Example:
    size = np.maximum(np.array(example.image.shape[1::-1]) * scale, 8)
    return _warped(example, scale * np.eye(2), np.full(2, (scale - 1) / 2), size, scale, cv2.BORDER_REPLICATE, 0)


def reframe(example: Example, scale: float, gentle: bool, rng: np.random.Generator) -> Example:
    height, width = example.image.shape[:2]
    truth = example.truth
    linear = scale * _pose(truth is not None or example.is_closed, gentle, rng)
    size = np.array([width, height]) * scale
    shift = (size - 1) / 2 - linear @ np.array([width - 1, height - 1]) / 2
    if truth is None:
        start, stop = size * rng.uniform(0, 0.2, 2), size * rng.uniform(0.8, 1, 2)
    else:
        start, stop = _edges(
            linear @ (truth.iris.x, truth.iris.y) + shift, truth.iris.radius * scale, size, gentle, rng
        )
    border = cv2.BORDER_CONSTANT if not gentle and rng.random() < 0.25 else cv2.BORDER_REPLICATE
    padding = float(rng.choice([0, 0, 128, 255]))
    return _warped(example, linear, shift - start, np.maximum(stop - start, 8), scale, border, padding)


def _warped(
    example: Example, linear: Floats, shift: Floats, size: Floats, scale: float, border: int, padding: float
) -> Example:
    matrix, shape, source = np.column_stack([linear, shift]), size.astype(int).tolist(), example.image
    to_source, source_scale = matrix, scale
    while source_scale < _HALVED_BELOW and min(source.shape[:2]) > 1:
        source, source_scale, to_source = cast(Grey, cv2.pyrDown(source)), 2 * source_scale, to_source * (2, 2, 1)
    source = source if source_scale > 0.7 else cast(Grey, cv2.GaussianBlur(source, (0, 0), 0.4 / source_scale))
    image = cv2.warpAffine(source, to_source, shape, borderMode=border, borderValue=(padding,) * 3)
    view = replace(example, image=cast(Grey, image))
    if example.labels is not None:
        view = replace(view, labels=cast(Grey, cv2.warpAffine(example.labels, matrix, shape, flags=cv2.INTER_NEAREST)))
    if example.truth is not None:
        view = replace(view, truth=example.truth.moved(lambda points: points @ linear.T + shift, scale))
    if iris := example.seam:
        x, y = (matrix @ (iris.x, iris.y, 1)).tolist()
        view = replace(view, seam=Circle(x, y, scale * iris.radius))
    if example.nose_is_left is not None and np.linalg.det(linear) < 0:
        view = replace(view, nose_is_left=not example.nose_is_left)
    return view


def random_scale(example: Example, gentle: bool, largest_radius: float, rng: np.random.Generator) -> float:
    if (truth := example.truth) is None:
        return min(math.exp(rng.uniform(math.log(120), math.log(420))) / max(example.image.shape), 4)
    radius = min(truth.iris.radius * rng.uniform(0.85, 1.1), largest_radius * rng.uniform(0.9, 1))
    if not gentle and rng.random() < 0.3:
        radius = min(radius, _SMALLEST_RADIUS * 2 ** rng.uniform(0, 1.8))
    return radius / truth.iris.radius


def _pose(is_eye: bool, gentle: bool, rng: np.random.Generator) -> Floats:
    """A mirroring, squash and roll that keeps areas."""
    roll = rng.uniform(-30, 30) if not gentle and rng.random() < 0.3 else rng.normal(0, 3)
    if not is_eye and rng.random() < 0.3:
        roll = rng.uniform(-180, 180)
    squash = math.sqrt(rng.uniform(0.5, 1) if not gentle and rng.random() < 0.35 else 1)
    gaze = _rotation(rng.choice([0, 0, 90]) + rng.normal(0, 25))
    mirror = np.diag([rng.choice([-1, 1]), 1])
    return np.asarray(_rotation(roll) @ gaze @ np.diag([squash, 1 / squash]) @ gaze.T @ mirror)


def _rotation(degrees: float) -> Floats:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def _edges(
    centre: Floats, radius: float, size: Floats, gentle: bool, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The new frame's two corners."""
    start, stop, kind = np.zeros(2), size, 1.0 if gentle else rng.random()
    if kind < 0.25:  # cut close, or through the iris
        start = np.maximum(start, centre - radius * rng.uniform(0.55, 2.6, 2))
        stop = np.minimum(stop, centre + radius * rng.uniform(0.55, 2.6, 2))
    elif kind < 0.35:
        half = radius * np.array([CROP_WIDTH, CROP_HEIGHT]) / 2
        start, stop = centre - half, centre + half
    elif kind < 0.45:  # a wide frame, whose tones are mostly not the eye's
        start, stop = -size * rng.uniform(0, 0.5, 2), size * rng.uniform(1, 1.5, 2)
    return np.maximum(start, centre - _LONGEST_SIDE / 2), np.minimum(stop, centre + _LONGEST_SIDE / 2)
