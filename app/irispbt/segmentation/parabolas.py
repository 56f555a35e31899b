"""Eyelid parabolas through weighted points, by voting and then least squares."""

import numpy as np

from irispbt.arrays import Floats, Mask
from irispbt.geometry import Circle, Eyelids, Parabola
from irispbt.segmentation.fitting import refine, vote

# A lid is fitted as depth = bend·x² + slope·x + offset, in iris radii from the iris's centre, with
# depth running from that lid toward the other. The limits leave room for flat lids and a rolled camera.
_LEAST_BEND = 0.02
_UPPER_LIMITS = np.array([(-0.25, 1.0), (-0.9, 0.9), (-1.3, 0.35)])
_LOWER_LIMITS = np.array([(-0.1, 1.0), (-0.9, 0.9), (-1.3, -0.3)])
_PRIORS = np.array([(0.2, 0.05), (0.0, 0.02), (0.0, 1e-9)])
_FLATTEST = np.array([(_LEAST_BEND, 1e6), *_PRIORS[1:]])
_TOLERANCE = 0.08
_LEAST_SUPPORT = 2.5  # sure points
_OVERLAP = 0.6  # a drooping or rolled upper lid reaches this far below the centre
_SMALLEST_GAP = 0.15


def fit_lids(iris: Circle, x: Floats, y: Floats, weights: Floats, sure: float = 0.5) -> Eyelids:
    """Both lids, from points in iris radii about the iris's centre."""
    lower = _fit_lid(x, -y, weights, y > 0, _LOWER_LIMITS, sure)
    clear = y < _OVERLAP
    if lower is not None:
        clear &= y < -((lower[0] * x + lower[1]) * x + lower[2]) - _SMALLEST_GAP
    upper = _fit_lid(x, y, weights, clear, _UPPER_LIMITS, sure)
    return Eyelids(_in_image(iris, upper, 1), _in_image(iris, lower, -1))


def _fit_lid(x: Floats, depth: Floats, weights: Floats, chosen: Mask, limits: Floats, sure: float) -> Floats | None:
    x, weights = x[chosen], weights[chosen]
    system, curve = np.ones((len(x), 4)), np.zeros(3)
    system[:, 0], system[:, 1], system[:, 3] = x * x, x, depth[chosen]
    if not vote(system, weights, sure, _PRIORS, limits, _TOLERANCE, curve):
        return None
    support = refine(system, weights, _PRIORS, _TOLERANCE, curve)
    if curve[0] < _LEAST_BEND:
        support = refine(system, weights, _FLATTEST, _TOLERANCE, curve)
    return curve if support >= _LEAST_SUPPORT else None


def _in_image(iris: Circle, curve: Floats | None, sign: int) -> Parabola | None:
    if curve is None:
        return None
    bend, slope, offset = curve.tolist()
    vertex_x, vertex_depth = -slope / (2 * bend), offset - slope**2 / (4 * bend)
    return Parabola(
        sign * bend / iris.radius, iris.x + iris.radius * vertex_x, iris.y + sign * iris.radius * vertex_depth
    )
