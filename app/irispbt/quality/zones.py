"""The median greys of the pupil, iris and sclera, and how much of the iris is usable."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Grey, Indices, Mask
from irispbt.compiled import kernel
from irispbt.padding import Box
from irispbt.segmentation.opening import opening
from irispbt.segmentation.result import Segmentation

# The zones keep clear of the boundaries. In radii of the pupil, then of the iris.
_PUPIL_END, _INNER_IRIS_START = 0.8, 1.1
_OUTER_IRIS_END, _SCLERA_START, _SCLERA_END = 0.9, 1.1, 1.2
# A large iris is sampled on a coarser grid, with at least this many points to a radius.
_POINTS_PER_RADIUS = 50
_PUPIL, _INNER_IRIS, _OUTER_IRIS, _SCLERA = range(4)


@dataclass(frozen=True)
class Zones:
    """A zone with no pixel in view is None."""

    usable_share: float | None
    """Of the ring between the circles, including any part of it outside the frame."""
    pupil: int | None
    inner_iris: int | None
    outer_iris: int | None
    sclera: int | None


def survey_zones(grey: Grey, segmentation: Segmentation, captured: Box) -> Zones:
    """`captured` is the image's rows and columns that are not padding."""
    pupil, iris = segmentation.pupil, segmentation.iris
    reach, step = _SCLERA_END * iris.radius, max(1, int(iris.radius / _POINTS_PER_RADIUS))
    xs, ys = (np.arange(round(centre - reach), round(centre + reach) + 1, step) for centre in (iris.x, iris.y))
    upper, lower = opening(segmentation.eyelids, xs.astype(np.float32))
    circles = [(float(circle.x), float(circle.y), float(circle.radius)) for circle in (pupil, iris)]
    histograms = np.zeros((4, 256), np.int64)
    frame = captured[0].start, captured[0].stop, captured[1].start, captured[1].stop
    usable, ring = _count(grey, segmentation.mask, frame, xs, ys, upper, lower, circles[0], circles[1], histograms)
    totals = histograms.cumsum(axis=1)
    medians = (2 * totals < totals[:, -1:]).sum(axis=1).tolist()
    seen = (median if count else None for median, count in zip(medians, totals[:, -1], strict=True))
    return Zones(usable / ring if ring else None, *seen)


@kernel
def _count(
    grey: Grey,
    mask: Mask,
    frame: tuple[int, int, int, int],
    xs: Indices,
    ys: Indices,
    upper: NDArray[np.float32],
    lower: NDArray[np.float32],
    pupil: tuple[float, float, float],
    iris: tuple[float, float, float],
    histograms: Indices,
) -> tuple[int, int]:
    """Fills the zones' histograms, and counts the grid's usable points and those between the circles."""
    pupil_x, pupil_y, pupil_r = pupil
    iris_x, iris_y, iris_r = iris
    top, bottom, left, right = frame
    # All distances are squared, which spares two roots a point.
    pupil_edge, limbus, halfway = pupil_r**2, iris_r**2, ((pupil_r + iris_r) / 2) ** 2
    pupil_end, inner_start = _PUPIL_END**2 * pupil_edge, _INNER_IRIS_START**2 * pupil_edge
    outer_end, sclera_start, sclera_end = (
        _OUTER_IRIS_END**2 * limbus,
        _SCLERA_START**2 * limbus,
        _SCLERA_END**2 * limbus,
    )
    across_pupil, across_iris = np.empty(len(xs)), np.empty(len(xs))
    for column in range(len(xs)):
        across_pupil[column], across_iris[column] = (xs[column] - pupil_x) ** 2, (xs[column] - iris_x) ** 2
    usable = ring = 0
    for y in ys:
        down_pupil, down_iris, in_frame = (y - pupil_y) ** 2, (y - iris_y) ** 2, top <= y < bottom
        for column in range(len(xs)):
            from_pupil, from_iris = across_pupil[column] + down_pupil, across_iris[column] + down_iris
            in_ring = (from_pupil > pupil_edge) & (from_iris <= limbus)
            ring += in_ring
            if from_iris > sclera_end or not (in_frame and left <= xs[column] < right):
                continue
            at = np.uint64(y), np.uint64(xs[column])
            if in_ring and mask[at]:
                usable += 1
                if inner_start <= from_pupil <= halfway:
                    histograms[_INNER_IRIS, grey[at]] += 1
                if halfway <= from_iris <= outer_end:
                    histograms[_OUTER_IRIS, grey[at]] += 1
            elif upper[column] <= y <= lower[column]:
                if from_pupil <= pupil_end:
                    histograms[_PUPIL, grey[at]] += 1
                elif from_iris >= sclera_start:
                    histograms[_SCLERA, grey[at]] += 1
    return usable, ring
