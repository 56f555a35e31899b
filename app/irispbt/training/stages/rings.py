"""Pupil and limbus strips: positive on the true edge, and negative on the rest of each ray."""

import numpy as np

from irispbt.arrays import Floats
from irispbt.geometry import Circle
from irispbt.segmentation.limbus import limbus_strip
from irispbt.segmentation.polar import PAD, RAYS, Strip
from irispbt.segmentation.pupil import pupil_strip
from irispbt.segmentation.pyramid import Pyramid
from irispbt.training.boosting.growth import Design, Level
from irispbt.training.boosting.mining import Lesson
from irispbt.training.example import Example
from irispbt.training.stages.lead_in import Trees, false_detection, nudged, rough_detection
from irispbt.training.truth import polar

PUPIL_DESIGN = Design(levels=(Level(16, branches=False), Level(64), Level(120), Level(160)))
LIMBUS_DESIGN = Design(levels=(Level(24, branches=False), Level(80), Level(120)))
_ON_EDGE = 1.5  # rows


def teach_pupil(view: Example, trees: Trees, rng: np.random.Generator) -> Lesson | None:
    pyramid, truth = Pyramid(view.grey), view.truth
    origin = rough_detection(truth, rng) if truth else false_detection(pyramid, trees)
    if origin is None:
        return None
    return _lesson(pupil_strip(pyramid, origin), truth.pupil_edge if truth else np.empty((0, 2)), view)


def teach_limbus(view: Example, trees: Trees, rng: np.random.Generator) -> Lesson | None:
    pyramid, truth = Pyramid(view.grey), view.truth
    if truth:
        pupil = nudged(truth.pupil, 0.012 * truth.iris.radius, 0.04, rng)
        return _lesson(limbus_strip(pyramid, pupil, rough_detection(truth, rng).radius), truth.limbus_edge, view)
    if (origin := false_detection(pyramid, trees)) is None:
        return None
    pupil = Circle(origin.x, origin.y, origin.radius * rng.uniform(0.2, 0.6))
    return _lesson(limbus_strip(pyramid, pupil, origin.radius), np.empty((0, 2)), view)


def distance_to_edge(strip: Strip, edge: Floats) -> Floats:
    """From each sample to the edge along its ray, in iris radii; infinite on rays that miss it."""
    angles, distances = polar(edge, strip.origin)
    rays = (angles * (RAYS / (2 * np.pi))).astype(int) % RAYS
    counts, sums = np.bincount(rays, minlength=RAYS), np.bincount(rays, distances, RAYS)
    # A small ring has fewer points than there are rays, so a ray without one borrows from its neighbours.
    counts, sums = np.where(counts, [counts, sums], np.roll([counts, sums], 1, 1) + np.roll([counts, sums], -1, 1))
    means = np.divide(sums, counts, out=np.full(RAYS, np.inf), where=counts > 0)
    return np.asarray(np.abs(strip.layout.distances[:, None] - means[np.arange(-PAD, RAYS + PAD) % RAYS]))


def _lesson(strip: Strip, edge: Floats, view: Example) -> Lesson:
    distance, known = distance_to_edge(strip, edge), strip.layout.inside
    # A ray without an edge is hidden by a lid, unless the label is only circles.
    if view.truth and not view.truth.is_complete:
        known = known & np.isfinite(distance)
    return Lesson(strip.planes, known, distance * strip.layout.rows_per_radius < _ON_EDGE)
