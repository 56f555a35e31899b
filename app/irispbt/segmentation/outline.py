"""The shapes that are reported: fitted again to the region's outline, which is finer than the edge points."""

import math
from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Floats, Grey, Mask, Planes
from irispbt.compiled import kernel
from irispbt.geometry import Boundary, Circle, Eyelids
from irispbt.segmentation import frame as layout
from irispbt.segmentation import limbus, pupil
from irispbt.segmentation.frame import RADIUS, SIDE, Frame
from irispbt.segmentation.parabolas import fit_lids
from irispbt.segmentation.rings import RingPoints, fit_ring

RAYS = 80
_ANGLES = np.arange(RAYS) * (2 * np.pi / RAYS)
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_PUPIL_RULES = replace(pupil.RULES, tolerance=0.25)  # the whole outline counts, however far from round
_HALF = 127.5
_CLEAR_OF_LIDS = layout.distance_value(0.06)
_NEAR_LIMBUS = layout.distance_value(0.14)
_CLEAR_OF_LIMBUS = 0.025  # iris radii


@dataclass(frozen=True, eq=False)
class Shapes:
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    pupil_outline: Floats


def fit_outline(frame: Frame, region: Grey, first_pupil: Boundary) -> Shapes | None:
    origin, grid = Circle(first_pupil.x, first_pupil.y, frame.iris.radius), frame.grid
    column, row = (origin.x - grid.left) / grid.step, (origin.y - grid.top) / grid.step
    (inner, outer), (inner_open, outer_open) = _trace(region, frame.in_image, frame.planes, column, row)
    pupil_ring, limbus_ring = (
        fit_ring(RingPoints(origin, _ANGLES[seen], distances[seen], np.ones(seen.sum())), rules)
        for distances, seen, rules in ((inner, inner_open, _PUPIL_RULES), (outer, outer_open, limbus.RULES))
    )
    if pupil_ring is None:
        return None
    found, iris = pupil_ring.boundary, limbus_ring.boundary if limbus_ring else frame.iris
    x = (origin.x - iris.x + origin.radius * outer * _COS) / iris.radius
    y = (origin.y - iris.y + origin.radius * outer * _SIN) / iris.radius
    on_lid = (outer > 0) & ~outer_open & (x * x + y * y < (1 - _CLEAR_OF_LIMBUS) ** 2)
    eyelids = fit_lids(iris, x[on_lid], y[on_lid], np.ones(on_lid.sum()))
    # The origin is within a pixel or so of the new centre, so each ray keeps its angle.
    traced = origin.radius * inner + (origin.x - found.x) * _COS + (origin.y - found.y) * _SIN
    rays = np.flatnonzero(inner_open).tolist()
    around = [rays[-1] - RAYS, *rays, rays[0] + RAYS]  # rays that a lid hides are bridged from either side
    return Shapes(found, iris, eyelids, np.interp(np.arange(RAYS), around, traced.take(around, mode="wrap")))


@kernel
def _trace(region: Grey, in_image: Mask, planes: Planes, column: float, row: float) -> tuple[Floats, Mask]:
    """Where each ray first enters the region and last leaves it, in iris radii, and whether no lid is there.

    The distance is 0 where a ray has no such point, or meets the image's edge there.
    """
    distances, is_open = np.zeros((2, RAYS)), np.zeros((2, RAYS), np.bool_)
    for ray in range(RAYS):
        previous = 0.0
        for step in range(2, round(1.6 * RADIUS)):
            x, y = column + step * _COS[ray], row + step * _SIN[ray]
            left, top = math.floor(x), math.floor(y)
            if not (2 <= left < SIDE - 3 and 2 <= top < SIDE - 3):
                break
            across, down = x - left, y - top
            value = (1 - down) * ((1 - across) * region[top, left] + across * region[top, left + 1]) + down * (
                (1 - across) * region[top + 1, left] + across * region[top + 1, left + 1]
            )
            leaves = previous > _HALF >= value
            if leaves or (value > _HALF >= previous and distances[0, ray] == 0):
                end, seen = int(leaves), in_image[top - 1, left - 1] and in_image[top + 2, left + 2]
                distances[end, ray] = (step - (value - _HALF) / (value - previous)) / RADIUS if seen else 0.0
                to_lid = min(planes[layout.UNDER_UPPER, top, left], planes[layout.OVER_LOWER, top, left])
                is_strange = leaves and planes[layout.INSIDE_LIMBUS, top, left] > _NEAR_LIMBUS
                is_open[end, ray] = seen and to_lid >= _CLEAR_OF_LIDS and not is_strange
            previous = value
    return distances, is_open
