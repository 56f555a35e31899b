"""Stages 2 and 3 in either order. In infrared the pupil's edge is the plainer one; in visible light, the limbus."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from irispbt.geometry import Boundary, Circle, Ellipse, centre_gap, circle_gap
from irispbt.model.forests import Forest
from irispbt.model.names import Start
from irispbt.segmentation import limbus, pupil
from irispbt.segmentation.fitting.rings import Ring, fit_ring, fit_ring_like, squash_of
from irispbt.segmentation.views.pyramid import Pyramid

# Shares of the rays that have a sure edge point, below which the later stages are not worth running.
LEAST_PUPIL_SUPPORT, _LEAST_LIMBUS_SUPPORT = 8 / 64, 5 / 64
_PLAIN_PUPIL_SUPPORT = 42 / 64
_RECENTRE = 0.15  # pupil radii off the strip's origin, past which a pupil that is not plain is unwrapped again
_RESCALE = 1.2  # likewise, the ratio of the iris's radius to the strip's
_LIMBUS_MOVED = 0.06  # iris radii, past which a limbus that was found first is unwrapped again
_FAINTEST_PUPIL_SUPPORT = 2 / 64
USUAL_DILATION = 0.36  # in daylight
_SEEN_ASLANT = 0.15  # a pupil's squash; less is no more than its own unevenness
_SLANT_ODDS = 4  # a very oval pupil is far more often seen aslant than misshapen


class Rings(NamedTuple):
    pupil: Ring
    limbus: Ring


def start_from_pupil(pyramid: Pyramid, origin: Circle, forest: Forest) -> Rings | None:
    """Each ring is sought once more if it lies far from where its strip expected it."""
    views = forest.description.views
    inner = _find_pupil(pyramid, origin, forest)
    is_plain = inner and inner.support > _PLAIN_PUPIL_SUPPORT * views.pupil.rays
    if inner and not is_plain and centre_gap(inner.boundary, origin) > _RECENTRE * inner.boundary.radius:
        inner = _find_pupil(pyramid, Circle(inner.boundary.x, inner.boundary.y, origin.radius), forest)
    if inner is None or inner.support < LEAST_PUPIL_SUPPORT * views.pupil.rays:
        return None
    outer = _find_limbus_around(pyramid, inner.boundary, origin.radius, forest)
    if outer and not 1 / _RESCALE < outer.boundary.radius / origin.radius < _RESCALE:
        outer = _find_limbus_around(pyramid, inner.boundary, outer.boundary.radius, forest)
    return Rings(inner, outer) if outer and outer.support >= _LEAST_LIMBUS_SUPPORT * views.limbus.rays else None


def start_from_limbus(pyramid: Pyramid, origin: Circle, forest: Forest) -> Rings | None:
    """Where no pupil shows, one of the usual size is put at the centre, with no support."""
    views, sure = forest.description.views, forest.description.edge_thresholds
    outer = fit_ring(limbus.limbus_points(pyramid, origin, forest), limbus.RULES, sure["limbus"])
    if outer and circle_gap(outer.boundary, origin) > _LIMBUS_MOVED * origin.radius:
        outer = fit_ring(limbus.limbus_points(pyramid, outer.boundary, forest), limbus.RULES, sure["limbus"])
    if outer is None or outer.support < _LEAST_LIMBUS_SUPPORT * views.limbus.rays:
        return None
    iris, points = outer.boundary, pupil.pupil_points(pyramid, outer.boundary, forest)
    inner = fit_ring(points, pupil.CENTRED_RULES, sure["pupil"], _shapes_like(iris, forest))
    is_faint = inner is None or inner.support < _FAINTEST_PUPIL_SUPPORT * views.pupil.rays
    if inner and not is_faint and centre_gap(inner.boundary, iris) + inner.boundary.radius < 0.9 * iris.radius:
        return Rings(inner, outer)
    radius = USUAL_DILATION * iris.radius
    guess = Boundary(iris.x, iris.y, radius, Ellipse(iris.x, iris.y, radius, radius, 0))
    return Rings(Ring(guess, 0, float(points.weights.sum()), points), outer)


STARTS: Mapping[Start, Callable[[Pyramid, Circle, Forest], Rings | None]] = {
    "pupil": start_from_pupil,
    "limbus": start_from_limbus,
}


def _find_pupil(pyramid: Pyramid, origin: Circle, forest: Forest) -> Ring | None:
    squash = forest.description.search.trial_squash
    shapes = (-squash, squash, squash * 1j, -squash * 1j) if squash else ()
    points = pupil.pupil_points(pyramid, origin, forest)
    return fit_ring(points, pupil.RULES, forest.description.edge_thresholds["pupil"], shapes)


def _find_limbus_around(pyramid: Pyramid, inner: Boundary, rough_radius: float, forest: Forest) -> Ring | None:
    """Side gaze squashes both rings alike, but an oval pupil may lie in a round iris. So both are tried."""
    origin, sure = Circle(inner.x, inner.y, rough_radius), forest.description.edge_thresholds["limbus"]
    rings = (
        fit_ring_like(slant, limbus.limbus_points(pyramid, origin, forest, inner.radius, slant), limbus.RULES, sure)
        for slant in (0j, *_shapes_like(inner, forest))
    )
    return max(
        filter(None, rings), key=lambda ring: ring.support * (1 + _SLANT_ODDS * abs(ring.shape) ** 2), default=None
    )


def _shapes_like(other: Boundary, forest: Forest) -> tuple[complex, ...]:
    squash = squash_of(other.ellipse)
    return (squash,) if forest.description.search.trial_squash and abs(squash) > _SEEN_ASLANT else ()
