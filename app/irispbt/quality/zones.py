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
    halfway = (pupil_r + iris_r) / 2
    top, bottom, left, right = frame
    usable = ring = 0
    for row in range(len(ys)):
        for column in range(len(xs)):
            x, y = xs[column], ys[row]
            from_pupil = np.sqrt((x - pupil_x) * (x - pupil_x) + (y - pupil_y) * (y - pupil_y))
            from_iris = np.sqrt((x - iris_x) * (x - iris_x) + (y - iris_y) * (y - iris_y))
            in_ring = from_pupil > pupil_r and from_iris <= iris_r
            ring += in_ring
            if x < left or x >= right or y < top or y >= bottom:
                continue
            if in_ring and mask[y, x]:
                usable += 1
                if _INNER_IRIS_START * pupil_r <= from_pupil <= halfway:
                    histograms[_INNER_IRIS, grey[y, x]] += 1
                if halfway <= from_iris <= _OUTER_IRIS_END * iris_r:
                    histograms[_OUTER_IRIS, grey[y, x]] += 1
            elif upper[column] <= y <= lower[column]:
                if from_pupil <= _PUPIL_END * pupil_r:
                    histograms[_PUPIL, grey[y, x]] += 1
                elif _SCLERA_START * iris_r <= from_iris <= _SCLERA_END * iris_r:
                    histograms[_SCLERA, grey[y, x]] += 1
    return usable, ring
