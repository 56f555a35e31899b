"""Logistic regression, with a little ridge."""

import numpy as np

from irispbt.arrays import Floats, Mask

_NEWTON_STEPS = 25


def fit_logistic(features: Floats, labels: Mask, start: Floats | float = 0, ridge: float = 1) -> tuple[Floats, float]:
    """A weight for each column, and the constant. They add to the log odds that each case has at the `start`."""
    centre, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    inputs = np.column_stack([(features - centre) / spread, np.ones(len(labels))])
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        fitted = (1 + np.tanh((start + inputs @ weights) / 2)) / 2
        curvature = (inputs.T * (fitted * (1 - fitted))) @ inputs + ridge * np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (labels - fitted) - ridge * weights)
    slopes = weights[:-1] / spread
    return slopes, float(weights[-1] - slopes @ centre)
