"""Fitting `confidence`: a logistic regression of being right on what the stages saw."""

from collections.abc import Iterator

import numpy as np

from irispbt.arrays import Floats, Mask
from irispbt.geometry import circle_gap
from irispbt.segmentation.confidence import SIGNS
from irispbt.segmentation.detector import detect
from irispbt.segmentation.model import Model
from irispbt.segmentation.pipeline import Eye, examine
from irispbt.segmentation.pyramid import Pyramid
from irispbt.training.example import OUTSIDE, Example

# A result is right if its circles are this close, in iris radii, and its region overlaps the label this well.
_PUPIL_GAP, _IRIS_GAP, _LEAST_F1 = 0.2, 0.4, 0.75
_RIDGE = 1.0
_NEWTON_STEPS = 25


def outcomes(view: Example, model: Model) -> Iterator[tuple[Floats, bool]]:
    """For each detection that gets through the stages: its signs, and whether it is right."""
    pyramid = Pyramid(view.grey)
    for detection in detect(pyramid, model.trees["detector"]):
        if eye := examine(pyramid, detection, model):
            yield eye.signs, _is_right(eye, view)


def fit_confidence(results: list[tuple[Floats, bool]]) -> Floats:
    """Weights for the signs, of which the last is the constant 1."""
    if not results:
        return np.zeros(SIGNS)
    signs, right = (np.array(column) for column in zip(*results, strict=True))
    centre, spread = signs.mean(axis=0), signs.std(axis=0) + 1e-6
    centre[-1], spread[-1] = 0, 1
    weights = _logistic_regression((signs - centre) / spread, right) / spread
    weights[-1] -= weights @ centre
    return np.asarray(weights)


def _logistic_regression(inputs: Floats, labels: Mask) -> Floats:
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        fitted = (1 + np.tanh(inputs @ weights / 2)) / 2
        curvature = (inputs.T * (fitted * (1 - fitted))) @ inputs + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (labels - fitted) - _RIDGE * weights)
    return weights


def _is_right(eye: Eye, view: Example) -> bool:
    if (truth := view.truth) is None:
        return False
    radius = truth.iris.radius
    if (
        circle_gap(eye.shapes.pupil, truth.pupil) > _PUPIL_GAP * radius
        or circle_gap(eye.shapes.iris, truth.iris) > _IRIS_GAP * radius
    ):
        return False
    if view.labels is None:
        return True
    labelled, found = (eye.frame.grid.sample(view.labels) != OUTSIDE) & eye.frame.in_image, eye.region > 127
    return bool(2 * (labelled & found).sum() >= _LEAST_F1 * (labelled.sum() + found.sum()))
