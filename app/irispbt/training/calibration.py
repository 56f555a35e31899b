"""Fitting `confidence`: a logistic regression of being right on what the stages saw."""

from collections.abc import Iterator

import numpy as np

from irispbt.arrays import Floats, Mask
from irispbt.model.file import Model
from irispbt.segmentation.confidence import SIGNS
from irispbt.segmentation.detector import detect
from irispbt.segmentation.pipeline import Eye, examine
from irispbt.segmentation.pyramid import Pyramid
from irispbt.segmentation.region import ON_IRIS
from irispbt.training.example import OUTSIDE, Example
from irispbt.training.tolerances import WRONG_CIRCLE, WRONG_F1, circle_miss, f1_score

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
    if circle_miss(truth.pupil, truth.iris, eye.shapes.pupil, eye.shapes.iris) > WRONG_CIRCLE:
        return False
    if view.labels is None:
        return True
    labelled, found = (eye.frame.grid.sample(view.labels) != OUTSIDE) & eye.frame.in_image, eye.region > ON_IRIS
    return f1_score(labelled, found) >= WRONG_F1
