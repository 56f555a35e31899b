"""One answer held against one image's labels."""

from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Mask
from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError, Reason
from irispbt.segmentation.opening import opening
from irispbt.segmentation.result import Segmentation
from irispbt.training.tolerances import WRONG_CIRCLE, WRONG_F1, circle_miss, f1_score, iris_miss

Outcome = Segmentation | NoIrisError


@dataclass(frozen=True, eq=False)
class ImageScore:
    """Shares run from 0 to 1, and are None where the labels do not allow them. A refusal scores as an empty mask."""

    has_iris: bool
    refusal: Reason | None
    confidence: float | None
    f1: float | None
    """Of the mask where one is labelled, else of the region; `e1` likewise."""
    e1: float | None
    region_f1: float | None
    """Given only where `f1` is the mask's."""
    geometry_f1: float | None
    located: bool | None
    iris_located: bool | None
    wrong: bool | None
    score: float | None = None
    acceptable: bool | None = None


def score_image(sample: Sample, answer: Outcome) -> ImageScore:
    refusal, found = (answer.reason, None) if isinstance(answer, NoIrisError) else (None, answer)
    nothing = np.zeros(sample.grey.shape, bool)
    region, mask = (found.region, found.mask) if found else (nothing, nothing)
    f1 = e1 = region_f1 = geometry_f1 = located = iris_located = wrong = None

    if sample.pupil and sample.iris:
        miss = circle_miss(sample.pupil, sample.iris, found.pupil, found.iris) if found else np.inf
        located, wrong = miss <= 1, found is not None and miss > WRONG_CIRCLE
        iris_located = found is not None and iris_miss(sample.iris, found.iris) <= 1
    if sample.region is not None:
        geometry_f1 = f1_score(sample.region, geometric_region(found) if found else nothing)
    for label, predicted in ((sample.region, region), (sample.mask, mask)):
        if label is not None:
            region_f1, f1, e1 = f1, f1_score(label, predicted), float(np.mean(label != predicted))
            wrong = bool(wrong) or (found is not None and f1 < WRONG_F1)

    confidence = found.confidence if found else None
    return ImageScore(
        sample.has_iris, refusal, confidence, f1, e1, region_f1, geometry_f1, located, iris_located, wrong
    )


def geometric_region(found: Segmentation) -> Mask:
    """The region that the two circles and the two parabolas enclose by themselves."""
    height, width = found.region.shape
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    in_pupil, in_iris = ((x - c.x) ** 2 + (y - c.y) ** 2 <= c.radius**2 for c in (found.pupil, found.iris))
    top, bottom = opening(found.eyelids, x)
    region: Mask = in_iris & ~in_pupil & (y >= top) & (y <= bottom)
    return region
