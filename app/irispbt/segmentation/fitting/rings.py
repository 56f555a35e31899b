"""Circles and ellipses through points given as angle and distance about a nearby origin.

Both are x² + y² = 2·cx·x + 2·cy·y + k + d·(x² − y²) + e·2xy, with d = e = 0 for a circle. Each point's
equation is divided by twice its distance, which makes its residual a length.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from irispbt.arrays import Floats
from irispbt.compiled import kernel
from irispbt.geometry import Boundary, Circle, Ellipse
from irispbt.segmentation.fitting.least_squares import refine, vote

_MOST_SQUASH = 0.65  # of (d, e): an axis ratio of 0.46
_MOST_FURTHER_SQUASH = 0.45  # than the shape that was voted for
_TOLERABLE_DISSENT = 0.2
_CIRCLES_ADVANTAGE = 1.1
_FIRST_WIDENING = 1.8
_TINY = 1e-9


@dataclass(frozen=True)
class RingRules:
    """Lengths are in iris radii; a pull counts as that many sure points."""

    tolerance: float
    furthest_centre: float
    pull_to_origin: float
    pull_to_round: float

    @cached_property
    def priors(self) -> Floats:
        pulls = self.pull_to_origin, self.pull_to_origin, _TINY, self.pull_to_round, self.pull_to_round
        return np.array([(0.0, pull) for pull in pulls])

    @cached_property
    def limits(self) -> Floats:
        return np.array([(-self.furthest_centre, self.furthest_centre)] * 2 + [(0, np.inf)])


@dataclass(frozen=True, eq=False)
class RingPoints:
    origin: Circle
    """Its radius is the unit of the distances."""
    angles: Floats
    distances: Floats
    weights: Floats


@dataclass(frozen=True)
class Ring:
    boundary: Boundary
    support: float
    """The summed weight of the points that agree with it."""
    dissent: float
    """Of those that do not."""
    points: RingPoints
    shape: complex = 0j
    """The one that was voted for."""


def fit_ring(points: RingPoints, rules: RingRules, sure: float = 0.5, shapes: Sequence[complex] = ()) -> Ring | None:
    """The circle that most points vote for, refined by least squares, and the ellipse near it.

    Where a circle leaves many points out, the vote is held again for ellipses of each of `shapes`, as d + ie.
    """
    best = fit_ring_like(0j, points, rules, sure, _MOST_SQUASH if shapes else _MOST_FURTHER_SQUASH)
    if best and best.dissent < _TOLERABLE_DISSENT * best.support:
        return best
    to_beat = best.support * _CIRCLES_ADVANTAGE if best else 0
    for shape in shapes:
        if (ring := fit_ring_like(shape, points, rules, sure)) and ring.support > to_beat:
            best, to_beat = ring, ring.support
    return best


def fit_ring_like(
    shape: complex, points: RingPoints, rules: RingRules, sure: float = 0.5, leeway: float = _MOST_FURTHER_SQUASH
) -> Ring | None:
    """The vote and the pull to be round are about this shape. An ellipse more than `leeway` from it is not believed."""
    circle, conic = np.zeros(3), np.zeros(5)
    support, everyone = _fit(
        points.angles,
        points.distances,
        points.weights,
        sure,
        complex(shape),
        rules.priors,
        rules.limits,
        rules.tolerance,
        circle,
        conic,
    )
    round_shape, squash = _ellipse(points.origin, *circle.tolist()), complex(*conic[3:].tolist())
    is_likely = abs(squash - shape) < leeway and abs(squash) < _MOST_SQUASH
    ellipse = _ellipse(points.origin, *conic.tolist()) if is_likely else round_shape
    if round_shape is None or ellipse is None:
        return None
    boundary = Boundary(round_shape.x, round_shape.y, round_shape.semi_major, ellipse)
    if ellipse is not round_shape and (shape or abs(squash) >= _MOST_FURTHER_SQUASH):
        # Least squares would draw the circle of so flat an ellipse much too small.
        boundary = Boundary(ellipse.x, ellipse.y, (ellipse.semi_major + ellipse.semi_minor) / 2, ellipse)
    return Ring(boundary, support, everyone - support, points, shape)


def squash_of(ellipse: Ellipse) -> complex:
    """Its d + ie."""
    major, minor = ellipse.semi_major**2, ellipse.semi_minor**2
    return cmath.rect((major - minor) / (major + minor), 2 * math.radians(ellipse.angle))


@kernel
def _fit(
    angles: Floats,
    distances: Floats,
    weights: Floats,
    sure: float,
    shape: complex,
    priors: Floats,
    limits: Floats,
    tolerance: float,
    circle: Floats,
    conic: Floats,
) -> tuple[float, float]:
    """Fill in both sets of coefficients, unless the vote fails. Returns the weight that agrees, and all the weight."""
    system, everyone = np.zeros((len(angles), 6)), 0.0
    for point in range(len(angles)):
        if weights[point] > 0:
            cos, sin, half = math.cos(angles[point]), math.sin(angles[point]), distances[point] / 2
            terms = cos, sin, 1 / (4 * half), half * (cos * cos - sin * sin), half * 2 * cos * sin, half
            for term in range(len(terms)):
                system[point, term] = terms[term]
            system[point, 5] -= shape.real * terms[3] + shape.imag * terms[4]
            everyone += weights[point]
    if not vote(system, weights, sure, priors, limits, tolerance, circle):
        return 0.0, everyone
    conic[0], conic[1], conic[2] = circle[0], circle[1], circle[2]
    # An ellipse's ends lie well off its circle, so it starts with a wider tolerance.
    refine(system, weights, priors, _FIRST_WIDENING * tolerance, conic)
    support = refine(system, weights, priors, tolerance, conic)
    conic[3], conic[4] = conic[3] + shape.real, conic[4] + shape.imag
    for point in range(len(angles)):
        system[point, 5] = distances[point] / 2
    # The circle answers to every point on the ellipse, however squashed that is.
    refine(system, weights, priors, tolerance + math.hypot(conic[3], conic[4]) * math.sqrt(abs(circle[2])), circle)
    return support, everyone


def _ellipse(origin: Circle, cx: float, cy: float, k: float, d: float = 0, e: float = 0) -> Ellipse | None:
    squash, unit = math.hypot(d, e), origin.radius
    x, y = ((1 + d) * cx + e * cy) / (1 - squash**2), ((1 - d) * cy + e * cx) / (1 - squash**2)
    size = k + cx * x + cy * y
    if not size > 0:
        return None
    semi_major, semi_minor = math.sqrt(size / (1 - squash)), math.sqrt(size / (1 + squash))
    angle = math.degrees(math.atan2(e, d)) / 2 % 180
    return Ellipse(origin.x + unit * x, origin.y + unit * y, unit * semi_major, unit * semi_minor, angle)
