"""Circles and edge points derived from a label, since most data sets have masks only."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from irispbt.arrays import Floats, Mask
from irispbt.geometry import Boundary, Circle, Ellipse, Eyelids, centre_gap
from irispbt.segmentation.fitting.parabolas import fit_lids
from irispbt.segmentation.fitting.rings import RingPoints, RingRules, fit_ring, squash_of

_PUPIL_RULES = RingRules(tolerance=0.12, furthest_centre=0.7, pull_to_origin=0.01, pull_to_round=0.1)
_LIMBUS_RULES = RingRules(tolerance=0.05, furthest_centre=0.25, pull_to_origin=0.6, pull_to_round=0.4)
_ASLANT = -0.3, 0.3, 0.3j, -0.3j
_ROUND_ENOUGH = 0.15  # a pupil's squash
_ON_RING = 0.03  # iris radii
_POINTS_PER_FIT = 160
_SLIVER = 5  # pixels
_SURELY_OPEN = math.radians(-10), math.radians(35)  # below the horizontal: where lids seldom hide the limbus


@dataclass(frozen=True, eq=False)
class Truth:
    """Edges are (n, 2) points as x and y, along the parts of each boundary that can be seen."""

    pupil: Circle
    iris: Circle
    pupil_edge: Floats
    limbus_edge: Floats
    lid_edge: Floats
    is_complete: bool
    """False if it came from circles alone, which do not say where the lids are."""

    def moved(self, move: Callable[[Floats], Floats], scale: float) -> Truth:
        centres = move(np.array([(self.pupil.x, self.pupil.y), (self.iris.x, self.iris.y)])).tolist()
        pupil, iris = (
            Circle(x, y, circle.radius * scale) for (x, y), circle in zip(centres, (self.pupil, self.iris), strict=True)
        )
        return Truth(pupil, iris, move(self.pupil_edge), move(self.limbus_edge), move(self.lid_edge), self.is_complete)

    def eyelids(self) -> Eyelids:
        x, y = ((_thinned(self.lid_edge) - (self.iris.x, self.iris.y)) / self.iris.radius).T.copy()
        return fit_lids(self.iris, x, y, np.ones(len(x)))


def truth_from_circles(pupil: Circle, iris: Circle) -> Truth:
    side = np.linspace(*_SURELY_OPEN, 40)
    limbus_edge = _arc(iris, np.concatenate([side, np.pi - side]))
    return Truth(pupil, iris, _arc(pupil, np.linspace(0, 2 * np.pi, 200)), limbus_edge, np.empty((0, 2)), False)


def truth_from_region(region: Mask, circles: tuple[Circle, Circle] | None = None) -> Truth | None:
    """None if the region does not look like a ring or part of one. `circles` say where to look for its two edges."""
    edge = _edge_points(region)
    if (hole := circles[0] if circles else _hole(region)) is None:
        return None
    pupil = _fit(_first_met(edge, hole), hole, _PUPIL_RULES, _ASLANT)
    if pupil is None:
        return None
    from_pupil = _outside(edge, pupil.ellipse)
    half_width = float(np.ptp(edge[:, 0])) / 2
    on_pupil = from_pupil < 2 * _ON_RING * half_width
    if on_pupil.all():
        return None
    # A lid cuts in toward the pupil, so the limbus is among the furthest points.
    distances, squash = polar(edge, Circle(pupil.x, pupil.y, 1))[1], squash_of(pupil.ellipse)
    furthest, is_aslant = float(np.percentile(distances[~on_pupil], 85)), abs(squash) > _ROUND_ENOUGH
    outer = edge[~on_pupil & (distances > (0.5 if is_aslant else 0.75) * furthest)]
    origin = circles[1] if circles else Circle(pupil.x, pupil.y, furthest)
    iris = _fit(outer, origin, _LIMBUS_RULES, [squash] * is_aslant, favour_sides=True)
    if iris is None or centre_gap(iris, pupil) + pupil.radius >= iris.radius:
        return None
    on_limbus = _outside(edge, iris.ellipse) > -_ON_RING * iris.radius
    return Truth(*circles or (pupil, iris), edge[on_pupil], edge[on_limbus], edge[~on_pupil & ~on_limbus], True)


def _hole(region: Mask) -> Circle | None:
    gap = convex_hull(region) & ~region
    _, depth, _, deepest = cv2.minMaxLoc(cv2.distanceTransform(gap.view(np.uint8), cv2.DIST_L2, 5))
    return Circle(deepest[0], deepest[1], depth) if depth >= 2 else None


def region_from_mask(mask: Mask) -> Mask:
    """Put back what lashes and glints cut out of a usable mask: its hull, less the pupil."""
    hull, truth = convex_hull(mask), truth_from_region(mask)
    if truth is None:
        return mask
    rows, columns = np.ogrid[: mask.shape[0], : mask.shape[1]]
    clear_of_pupil = np.hypot(columns - truth.pupil.x, rows - truth.pupil.y) > truth.pupil.radius
    # A drawn edge is never quite convex or round, and the slivers that leaves are no occluders.
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_SLIVER, _SLIVER))
    cut_out = cv2.morphologyEx((hull & clear_of_pupil & ~mask).view(np.uint8), cv2.MORPH_OPEN, pen)
    return np.asarray(cv2.morphologyEx(np.maximum(mask, cut_out), cv2.MORPH_CLOSE, pen) > 0)


def convex_hull(mask: Mask) -> Mask:
    hull = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), (1,))
    return hull.view(bool)


def convex_fill(points: Floats, shape: tuple[int, ...]) -> Mask:
    """The pixels within the hull of these points."""
    hull = np.zeros(shape, np.uint8)
    if len(points):
        # Drawing takes in each pixel that the outline touches, so the outline is first drawn in by half of one.
        spokes = points - points.mean(axis=0)
        drawn_in = points - 0.5 * spokes / np.maximum(np.hypot(*spokes.T), 1)[:, None]
        cv2.fillConvexPoly(hull, cv2.convexHull((16 * drawn_in).round().astype(np.int32)), (1,), shift=4)
    return hull.view(bool)


def polar(points: Floats, origin: Circle) -> tuple[Floats, Floats]:
    """Angles from 0 to 2π, and distances in the origin's radii."""
    x, y = points[:, 0] - origin.x, points[:, 1] - origin.y
    return np.arctan2(y, x) % (2 * np.pi), np.hypot(x, y) / origin.radius


def _edge_points(region: Mask) -> Floats:
    """Half way between each two neighbours that differ, so the image's own border is no edge."""
    across = np.argwhere(region[:, 1:] != region[:, :-1])[:, ::-1] + np.array([0.5, 0])
    down = np.argwhere(region[1:] != region[:-1])[:, ::-1] + np.array([0, 0.5])
    return np.concatenate([across, down])


def _first_met(points: Floats, hole: Circle) -> Floats:
    """The nearest point in each direction from the hole, unless it is too far off to be the hole's own edge."""
    angles, distances = polar(points, hole)
    order = np.argsort(distances)
    nearest = order[np.unique((angles[order] * min(hole.radius / 2, 16)).astype(int), return_index=True)[1]]
    return points[nearest[distances[nearest] < 2]]


def _fit(
    points: Floats, origin: Circle, rules: RingRules, shapes: Sequence[complex], favour_sides: bool = False
) -> Boundary | None:
    angles, distances = polar(_thinned(points), origin)
    weights = 0.1 + 0.9 * np.cos(angles) ** 2 if favour_sides else np.ones(len(angles))
    ring = fit_ring(RingPoints(origin, angles, distances, weights), rules, shapes=shapes)
    return ring.boundary if ring else None


def _thinned(points: Floats) -> Floats:
    return points[:: len(points) // _POINTS_PER_FIT + 1]


def _outside(points: Floats, ellipse: Ellipse) -> Floats:
    """About how many pixels each point lies outside the ellipse."""
    turned = ((points - (ellipse.x, ellipse.y)) @ np.array([1, 1j])) * np.exp(-1j * math.radians(ellipse.angle))
    size = np.hypot(turned.real / ellipse.semi_major, turned.imag / ellipse.semi_minor)
    return np.asarray((size - 1) * math.sqrt(ellipse.semi_major * ellipse.semi_minor))


def _arc(circle: Circle, angles: Floats) -> Floats:
    return np.column_stack([circle.x + circle.radius * np.cos(angles), circle.y + circle.radius * np.sin(angles)])
