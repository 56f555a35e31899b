"""Robust least squares. Circles, ellipses and parabolas are all written as linear models and fitted here."""

import numpy as np

from irispbt.arrays import Floats
from irispbt.compiled import kernel, subroutine

_BALLOTS = 64
_ENOUGH_AGREEMENT = 0.8  # the paper's rule for ending the vote
_TYPICAL_SUPPORT = 30  # points; scales the priors' cost, which then ranks curves but rules none out
_REFINEMENTS = 3


@kernel
def _solve(system: Floats, weights: Floats, priors: Floats, coefficients: Floats) -> None:
    """Weighted least squares. Each row of `system` is a point's terms, and last its target.

    Each row of `priors` is a coefficient's expected value and the weight of that expectation.
    """
    size = len(coefficients)
    normal = np.zeros((size, size + 1))
    for row in range(size):
        normal[row, row], normal[row, size] = priors[row, 1], priors[row, 1] * priors[row, 0]
    for point in range(len(system)):
        if weights[point] > 0:
            for row in range(size):
                term = weights[point] * system[point, row]
                normal[row, size] += term * system[point, -1]
                for column in range(np.uint64(row), np.uint64(size)):
                    normal[row, column] += term * system[point, column]
    for row in range(size):
        for column in range(row):
            normal[row, column] = normal[column, row]
    for pivot in range(size):
        for row in range(size):
            factor = 0.0 if row == pivot else normal[row, pivot] / normal[pivot, pivot]
            for column in range(size + 1):
                normal[row, column] -= factor * normal[pivot, column]
    for row in range(size):
        coefficients[row] = normal[row, size] / normal[row, row]


@subroutine
def _agreement(system: Floats, weights: Floats, coefficients: Floats, tolerance: float, agreeing: Floats) -> float:
    """Scale each point's weight by Tukey's biweight of its residual, and return the sum."""
    total = 0.0
    for point in range(len(system)):
        residual = system[point, -1]
        for term in range(len(coefficients)):
            residual -= system[point, term] * coefficients[term]
        agreeing[point] = weights[point] * max(0.0, 1 - (residual / tolerance) ** 2) ** 2
        total += agreeing[point]
    return total


@kernel
def vote(
    system: Floats, weights: Floats, sure: float, priors: Floats, limits: Floats, tolerance: float, best: Floats
) -> bool:
    """Set `best` to the curve that most weight agrees with, among curves through a few points.

    Curves are drawn through points whose weight is above `sure`, and then through any. Each row of
    `limits` bounds a coefficient. A curve loses weight as it strays from the priors.
    False if no curve was within the limits.
    """
    size, count = len(best), len(system)
    chosen, agreeing, trial = np.zeros(count), np.zeros(count), np.zeros(size)
    everyone, voters, most, state = 0.0, 0, 0.0, 1
    for point in range(count):
        everyone, voters = everyone + weights[point], voters + (weights[point] > 0)
    for ballot in range(_BALLOTS if voters >= size else 0):
        for point in range(count):
            chosen[point] = 0
        for _ in range(size):
            point = 0
            for _ in range(16):
                state = state * 48271 % 2147483647  # a fixed sequence, so the same image gives the same answer
                point = state % count
                if chosen[point] == 0 and weights[point] > (sure if ballot < _BALLOTS // 2 else state % 97 / 97):
                    break
            chosen[point] = 10
        _solve(system, chosen, priors, trial)
        allowed = True
        for term in range(size):
            allowed &= limits[term, 0] <= trial[term] <= limits[term, 1]
        support = _agreement(system, weights, trial, tolerance, agreeing) if allowed else 0.0
        for term in range(size):
            support /= 1 + priors[term, 1] * ((trial[term] - priors[term, 0]) / tolerance) ** 2 / _TYPICAL_SUPPORT
        if support > most:
            most = support
            for term in range(size):
                best[term] = trial[term]
        if most > _ENOUGH_AGREEMENT * everyone:
            break
    return most > 0


@kernel
def refine(system: Floats, weights: Floats, priors: Floats, tolerance: float, coefficients: Floats) -> float:
    """Improve `coefficients` by reweighted least squares, and return the weight that agrees with them."""
    agreeing = np.zeros(len(system))
    for _ in range(_REFINEMENTS):
        if _agreement(system, weights, coefficients, tolerance, agreeing) > 0:
            _solve(system, agreeing, priors, coefficients)
    return _agreement(system, weights, coefficients, tolerance, agreeing)
