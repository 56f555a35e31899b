"""Scale, roll, mirroring, off-axis gaze, and where the frame's edges fall."""

import math
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.outputs.iso_crop import CROP_HEIGHT, CROP_WIDTH
from irispbt.training.example import Example
from irispbt.training.truth import Truth

_LARGEST_RADIUS = 115  # pixels; no stage looks closer, so larger only costs time
_SMALLEST_RADIUS = 17
_LONGEST_SIDE = 720


def reframe(example: Example, gentle: bool, rng: np.random.Generator) -> Example:
    height, width = example.grey.shape
    truth = example.truth
    scale = _scale(truth, max(height, width), gentle, rng)
    linear = scale * _pose(truth is not None, gentle, rng)
    size = np.array([width, height]) * scale
    shift = (size - 1) / 2 - linear @ np.array([width - 1, height - 1]) / 2
    if truth is None:
        start, stop = size * rng.uniform(0, 0.2, 2), size * rng.uniform(0.8, 1, 2)
    else:
        start, stop = _edges(
            linear @ (truth.iris.x, truth.iris.y) + shift, truth.iris.radius * scale, size, gentle, rng
        )
    shift -= start
    matrix, shape = np.column_stack([linear, shift]), np.maximum(stop - start, 8).astype(int).tolist()

    source = example.grey if scale > 0.7 else cv2.GaussianBlur(example.grey, (0, 0), 0.4 / scale)
    border = cv2.BORDER_CONSTANT if not gentle and rng.random() < 0.25 else cv2.BORDER_REPLICATE
    grey = cv2.warpAffine(source, matrix, shape, borderMode=border, borderValue=(float(rng.choice([0, 0, 128, 255])),))
    view = replace(example, grey=cast(Grey, grey))
    if example.labels is not None:
        view = replace(view, labels=cast(Grey, cv2.warpAffine(example.labels, matrix, shape, flags=cv2.INTER_NEAREST)))
    if truth is not None:
        view = replace(view, truth=truth.moved(lambda points: points @ linear.T + shift, scale))
    return view


def _scale(truth: Truth | None, long_side: int, gentle: bool, rng: np.random.Generator) -> float:
    if truth is None:
        return min(math.exp(rng.uniform(math.log(120), math.log(500))) / long_side, 4)
    radius = min(truth.iris.radius * rng.uniform(0.85, 1.1), _LARGEST_RADIUS)
    if not gentle and rng.random() < 0.3:
        radius = min(radius, _SMALLEST_RADIUS * 2 ** rng.uniform(0, 1.8))
    return radius / truth.iris.radius


def _pose(is_eye: bool, gentle: bool, rng: np.random.Generator) -> Floats:
    """A mirroring, squash and roll that keeps areas."""
    roll = rng.uniform(-30, 30) if not gentle and rng.random() < 0.3 else rng.normal(0, 3)
    if not is_eye and rng.random() < 0.3:
        roll = rng.uniform(-180, 180)
    squash = math.sqrt(rng.uniform(0.68, 1) if not gentle and rng.random() < 0.3 else 1)
    gaze = _rotation(rng.normal(0, 60))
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
