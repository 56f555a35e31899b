"""A sample in the form that the stages learn from."""

from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Grey
from irispbt.datasets.sample import Sample
from irispbt.training.truth import Truth, region_from_mask, truth_from_circles, truth_from_region

OUTSIDE, CLEAR, HIDDEN = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Example:
    grey: Grey
    truth: Truth | None = None
    """None for an image without an iris."""
    labels: Grey | None = None
    """OUTSIDE the region, or on it and CLEAR or HIDDEN."""
    marks_occluders: bool = False
    """Whether CLEAR can be trusted: a region alone does not tell lashes from iris."""


def example_from(sample: Sample) -> Example | None:
    """None if the sample's labels can teach nothing."""
    if not sample.has_iris:
        return Example(sample.grey)
    region = sample.region if sample.region is not None or sample.mask is None else region_from_mask(sample.mask)
    truth = truth_from_region(region) if region is not None else None
    if region is not None and truth:
        labels = region.astype(np.uint8)
        if sample.mask is not None:
            labels[region & ~sample.mask] = HIDDEN
        return Example(sample.grey, truth, labels, sample.mask is not None)
    if sample.pupil and sample.iris:
        return Example(sample.grey, truth_from_circles(sample.pupil, sample.iris))
    return None
