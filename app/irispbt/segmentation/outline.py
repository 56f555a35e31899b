"""The shapes that are reported: fitted again to the region's outline, which is finer than the edge points."""

import math
from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Floats, Grey, Mask
from irispbt.compiled import kernel
from irispbt.geometry import Boundary, Circle, Eyelids
from irispbt.segmentation import limbus, pupil
from irispbt.segmentation.fitting.parabolas import fit_lids
from irispbt.segmentation.fitting.rings import RingPoints, fit_ring_like
from irispbt.segmentation.region import ON_IRIS
from irispbt.segmentation.views.frame import Frame

RAYS = 80
_ANGLES = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_PUPIL_RULES = replace(pupil.RULES, tolerance=0.25)  # the whole outline counts, however far from round
_LIMBUS_RULES = replace(limbus.RULES, pull_to_origin=0.3)  # these points are surer than the strip's
_HALF = ON_IRIS + 0.5
_CLEAR_OF_LIDS = 0.06  # iris radii, as are the next two
_NEAR_LIMBUS = 0.14
_CLEAR_OF_LIMBUS = 0.025


@dataclass(frozen=True, eq=False)
class Shapes:
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    pupil_outline: Floats


def fit_outline(frame: Frame, region: Grey, highest_lower_lid: float) -> Shapes | None:
    origin = Circle(frame.pupil.x, frame.pupil.y, frame.iris.radius)
    column, row = frame.grid.place(origin.x, origin.y)
    stack, value = frame.stack, frame.distance_value
    clear_of_lids = np.minimum(stack["under_upper_lid"], stack["over_lower_lid"]) >= value(_CLEAR_OF_LIDS)
    near_limbus = stack["inside_limbus"] <= value(_NEAR_LIMBUS)
    traced = _trace(region, frame.in_image, clear_of_lids, near_limbus, column, row, frame.view.iris_radius)
    inner, outer, inner_open, outer_open = traced
    pupil_ring = fit_ring_like(frame.limbus.shape, RingPoints(origin, _ANGLES, inner, inner_open), _PUPIL_RULES)
    limbus_ring = fit_ring_like(frame.limbus.shape, RingPoints(origin, _ANGLES, outer, outer_open), _LIMBUS_RULES)
    if pupil_ring is None:
        return None
    found, iris = pupil_ring.boundary, limbus_ring.boundary if limbus_ring else frame.iris
    to_iris = (origin.x - iris.x) / iris.radius, (origin.y - iris.y) / iris.radius, origin.radius / iris.radius
    eyelids = fit_lids(iris, *_lid_points(outer, outer_open, *to_iris), highest=highest_lower_lid)
    outline = _bridged(inner, inner_open, origin.x - found.x, origin.y - found.y, origin.radius)
    return Shapes(found, iris, eyelids, outline)


@kernel
def _lid_points(
    distances: Floats, is_open: Floats, left: float, top: float, scale: float
) -> tuple[Floats, Floats, Floats]:
    """The outer outline in the iris's own radii, with weight where it is a lid's edge."""
    points = np.zeros((3, RAYS))
    for ray in range(RAYS):
        x, y = left + scale * distances[ray] * _COS[ray], top + scale * distances[ray] * _SIN[ray]
        on_lid = distances[ray] > 0 and not is_open[ray] and x * x + y * y < (1 - _CLEAR_OF_LIMBUS) ** 2
        points[0, ray], points[1, ray], points[2, ray] = x, y, on_lid
    return points[0], points[1], points[2]


@kernel
def _bridged(distances: Floats, is_open: Floats, left: float, top: float, scale: float) -> Floats:
    """The inner outline in pixels from the pupil's new centre. Rays that a lid hides are bridged from either side."""
    outline, last = np.zeros(RAYS), -1
    for turn in range(2 * RAYS):
        ray = turn % RAYS
        if is_open[ray]:
            # The new centre is close to the origin, so each ray keeps its angle.
            outline[ray] = scale * distances[ray] + left * _COS[ray] + top * _SIN[ray]
            for hidden in range(last + 1 if last >= 0 else turn, turn):
                share = (hidden - last) / (turn - last)
                outline[hidden % RAYS] = (1 - share) * outline[last % RAYS] + share * outline[ray]
            last = turn
    return outline


@kernel
def _trace(
    region: Grey, in_image: Mask, clear_of_lids: Mask, near_limbus: Mask, column: float, row: float, radius: int
) -> Floats:
    """Where each ray first enters the region and last leaves it, in iris radii, and for each, 1 if no lid is there.

    The distance is 0 where a ray has no such point, or meets the image's edge there.
    """
    traced = np.zeros((4, RAYS))
    distances, is_open = traced[:2], traced[2:]
    for ray in range(RAYS):
        previous = 0.0
        for step in range(2, round(1.6 * radius)):
            x, y = column + step * _COS[ray], row + step * _SIN[ray]
            left, top = math.floor(x), math.floor(y)
            if not (2 <= left < len(region) - 3 and 2 <= top < len(region) - 3):
                break
            across, down = x - left, y - top
            value = (1 - down) * ((1 - across) * region[top, left] + across * region[top, left + 1]) + down * (
                (1 - across) * region[top + 1, left] + across * region[top + 1, left + 1]
            )
            leaves = previous > _HALF >= value
            if leaves or (value > _HALF >= previous and distances[0, ray] == 0):
                end, seen = int(leaves), in_image[top - 1, left - 1] and in_image[top + 2, left + 2]
                distances[end, ray] = (step - (value - _HALF) / (value - previous)) / radius if seen else 0.0
                is_open[end, ray] = seen and clear_of_lids[top, left] and (near_limbus[top, left] or not leaves)
            previous = value
    return traced
