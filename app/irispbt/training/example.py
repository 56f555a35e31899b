"""A sample in the form that the stages learn from."""

import math
from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Colour, Grey, Mask
from irispbt.datasets.sample import Sample
from irispbt.geometry import Circle, circle_gap
from irispbt.segmentation.light import has_several_hues
from irispbt.training.truth import Truth, region_from_mask, truth_from_circles, truth_from_region

OUTSIDE, CLEAR, HIDDEN = 0, 1, 2
_LEAST_VISIBLE = 0.25  # of the ring between the circles: an eye that shows less counts as closed
_MISFIT = 0.3  # iris radii between the circle that a region suggests and the one that its label gives


@dataclass(frozen=True, eq=False)
class Example:
    image: Grey | Colour
    truth: Truth | None = None
    """None for an image without a usable iris."""
    labels: Grey | None = None
    """OUTSIDE the region, or on it and CLEAR or HIDDEN."""
    marks_occluders: bool = False
    """Whether CLEAR can be trusted: a region alone does not tell lashes from iris."""
    nose_is_left: bool | None = None
    is_closed: bool = False
    seam: Circle | None = None
    """Where a closed eye's lids meet, with the iris's radius, if that is known."""

    @property
    def is_colour(self) -> bool:
        return self.image.ndim == 3

    @property
    def visible(self) -> float:
        """The share of the ring between the circles that is labelled as iris, and 1 if only circles are."""
        if self.truth is None or self.labels is None:
            return float(self.truth is not None)
        return np.count_nonzero(self.labels) / _ring_area(self.truth.pupil, self.truth.iris)


def example_from(sample: Sample, is_closed: bool = False) -> Example | None:
    """None if the sample's labels can teach nothing. `is_closed` says what an image without an iris shows."""
    image = sample.colour if sample.colour is not None and has_several_hues(sample.colour) else sample.grey
    if not sample.has_iris:
        return Example(image, is_closed=is_closed or sample.iris is not None, seam=sample.iris)
    example = Example(image, nose_is_left=sample.eye == "L" if sample.eye else None)
    region = sample.region if sample.region is not None or sample.mask is None else region_from_mask(sample.mask)
    circles = (sample.pupil, sample.iris) if sample.pupil and sample.iris else None
    if region is None:
        return replace(example, truth=truth_from_circles(*circles)) if circles else None
    if circles and np.count_nonzero(region) < _LEAST_VISIBLE * _ring_area(*circles):
        return Example(image, is_closed=True, seam=centre_of(region, circles[1]))
    truth = truth_from_region(region)
    if circles and (truth is None or circle_gap(truth.iris, circles[1]) > _MISFIT * circles[1].radius):
        truth = truth_from_region(region, circles)
    if truth is None:
        return None
    labels = region.astype(np.uint8)
    if sample.mask is not None:
        labels[region & ~sample.mask] = HIDDEN
    return replace(example, truth=truth, labels=labels, marks_occluders=sample.mask is not None)


def centre_of(region: Mask | Grey, iris: Circle) -> Circle:
    """The iris's circle, moved to the middle of what shows of it."""
    rows, columns = np.nonzero(region)
    return Circle(float(columns.mean()), float(rows.mean()), iris.radius) if len(rows) else iris


def _ring_area(pupil: Circle, iris: Circle) -> float:
    return math.pi * max(iris.radius**2 - pupil.radius**2, 1)
