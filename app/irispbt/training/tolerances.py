"""What counts as located, and as wrong. The evaluator reports these, and `confidence` is fitted to predict them."""

import numpy as np

from irispbt.arrays import Mask
from irispbt.geometry import Circle, circle_gap

_PUPIL_TOLERANCE, _IRIS_TOLERANCE = 0.1, 0.2  # iris radii within which a circle is located
WRONG_CIRCLE = 2
"""Tolerances."""
WRONG_F1 = 0.75


def circle_miss(pupil: Circle, iris: Circle, found_pupil: Circle, found_iris: Circle) -> float:
    """The worse circle's gap from its label, in tolerances."""
    return float(max(circle_gap(pupil, found_pupil) / _PUPIL_TOLERANCE / iris.radius, iris_miss(iris, found_iris)))


def iris_miss(iris: Circle, found: Circle) -> float:
    return circle_gap(iris, found) / _IRIS_TOLERANCE / iris.radius


def f1_score(label: Mask, predicted: Mask) -> float:
    total = int(np.count_nonzero(label) + np.count_nonzero(predicted))
    return float(2 * np.count_nonzero(label & predicted) / max(1, total))
