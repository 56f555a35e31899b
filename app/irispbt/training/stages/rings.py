"""Pupil and limbus strips: positive on the true edge, and negative on the rest of each ray."""

from typing import Literal

import numpy as np

from irispbt.arrays import Floats
from irispbt.geometry import Circle, circle_gap
from irispbt.model.description import StripView
from irispbt.model.forests import Forest
from irispbt.model.names import StripPlane
from irispbt.segmentation.views.polar import Strip, build_strip
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.augmentation import Augmentation
from irispbt.training.boosting.growth import Level, TreeShape
from irispbt.training.boosting.mining import LabelledPlanes
from irispbt.training.example import Example
from irispbt.training.stages.recipe import Recipe, picture
from irispbt.training.stages.upstream import best_detection, nudged, rough_detection, shuffled_starts
from irispbt.training.truth import polar

_ON_EDGE = 1.5  # rows
# A ring on the iris misleads the detector about its size too, so the limbus's tree must not lean on that size.
_DETECTED_SHARE = 0.4
_OTHER_THING = 0.5  # iris radii off the true circle
_NO_EDGE = np.empty((0, 2))


def pupil_view(in_colour: bool) -> StripView:
    context = Literal["outward", "ray_downward", "ray_sideways", "mirrored_ray", "mean_ray"]
    shown = picture(in_colour, True, context)
    return StripView(**shown, reach=10, rays=64, rows_per_radius=48, first_row=3, last_row=46, toned_rows=(10, 50))


def limbus_view(in_colour: bool) -> StripView:
    shown = picture(in_colour, True, StripPlane)
    return StripView(**shown, reach=10, rays=64, rows_per_radius=32, first_row=20, last_row=48, toned_rows=(4, 39))


def _label_pupil(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    pyramid, truth = Pyramid(view.image), view.truth
    if truth is None:
        origin = best_detection(pyramid, forest)
    elif shuffled_starts(forest, rng)[0] == "limbus":
        origin = nudged(truth.iris, 0.02 * truth.iris.radius, 0.03, rng)
    else:
        origin = rough_detection(truth, rng)
    if origin is None:
        return None
    strip = build_strip(forest.description.views.pupil, pyramid, origin)
    return _labelled(strip, truth.pupil_edge if truth else _NO_EDGE, view)


def _label_limbus(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    pyramid, truth = Pyramid(view.image), view.truth
    origin = best_detection(pyramid, forest) if truth is None or rng.random() < _DETECTED_SHARE else None
    if truth and (origin is None or circle_gap(origin, truth.iris) > _OTHER_THING * truth.iris.radius):
        origin = nudged(rough_detection(truth, rng), 0, 0.11, rng)
    if origin is None:
        return None
    if shuffled_starts(forest, rng)[0] == "limbus":
        pupil_radius = 0.0
        if truth and rng.random() < 0.4:  # the second unwrapping
            origin = nudged(truth.iris, 0.03 * truth.iris.radius, 0.04, rng)
    elif truth:
        pupil = nudged(truth.pupil, 0.012 * truth.iris.radius, 0.04, rng)
        origin, pupil_radius = Circle(pupil.x, pupil.y, origin.radius), pupil.radius
    else:
        pupil_radius = origin.radius * rng.uniform(0.2, 0.6)
    strip = build_strip(forest.description.views.limbus, pyramid, origin, pupil_radius)
    return _labelled(strip, truth.limbus_edge if truth else _NO_EDGE, view)


def distance_to_edge(strip: Strip, edge: Floats) -> Floats:
    """From each sample to the edge along its ray, in iris radii; infinite on rays that miss it."""
    (angles, distances), count, pad = polar(edge, strip.origin), strip.layout.view.rays, strip.layout.view.reach
    rays = (angles * (count / (2 * np.pi))).astype(int) % count
    counts, sums = np.bincount(rays, minlength=count), np.bincount(rays, distances, count)
    # A small ring has fewer points than there are rays, so a ray without one borrows from its neighbours.
    counts, sums = np.where(counts, [counts, sums], np.roll([counts, sums], 1, 1) + np.roll([counts, sums], -1, 1))
    means = np.divide(sums, counts, out=np.full(count, np.inf), where=counts > 0)
    return np.asarray(np.abs(strip.layout.distances[:, None] - means[np.arange(-pad, count + pad) % count]))


def _labelled(strip: Strip, edge: Floats, view: Example) -> LabelledPlanes:
    distance, known = distance_to_edge(strip, edge), strip.layout.inside
    # A ray without an edge is hidden by a lid, unless the label is only circles.
    if view.truth and not view.truth.is_complete:
        known = known & np.isfinite(distance)
    return LabelledPlanes(strip.stack.planes, known, distance * strip.layout.view.rows_per_radius < _ON_EDGE)


PUPIL = Recipe(
    TreeShape((Level(16, branches=False), Level(64), Level(120), Level(160))),
    _label_pupil,
    favour=lambda _: 1,
    augmentation=Augmentation(largest_radius=76),
)
LIMBUS = Recipe(
    TreeShape((Level(24, branches=False), Level(80), Level(120), Level(140))),
    _label_limbus,
    favour=lambda _: 1,
    augmentation=Augmentation(largest_radius=76),
)
