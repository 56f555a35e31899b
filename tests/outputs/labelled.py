"""Results built from a rendered eye's exact labels, so that no test of an output depends on a model."""

import numpy as np

from irispbt.formats.captures import Capture
from irispbt.geometry import Boundary, Ellipse
from irispbt.outputs.computed import ComputedOutputs
from irispbt.quality.assessment import Assessor
from irispbt.quality.thresholds import NONE_SET
from irispbt.replies import describe
from irispbt.result import Result
from irispbt.segmentation.result import Segmentation
from irispbt.wire import Options


def segmentation_of(eye):
    pupil, iris = (
        Boundary(c.x, c.y, c.radius, Ellipse(c.x, c.y, c.radius, c.radius, 0)) for c in (eye.pupil, eye.iris)
    )
    return Segmentation(pupil, iris, eye.eyelids, 1.0, eye.mask, eye.region, np.full(64, pupil.radius))


def result_of(eye, kind=None, thresholds=NONE_SET):
    """With no score, and so under the standard's thresholds."""
    found = segmentation_of(eye)
    outputs = ComputedOutputs(Capture(eye.grey, kind), found, Assessor(None, thresholds=thresholds))
    return Result(*eye.grey.shape[::-1], found.pupil, found.iris, eye.eyelids, 1.0, "labels", outputs)


def reply_of(result, include=(), convention="usit"):
    return describe(result, Options(include=include, convention=convention)).as_dict()


def distances(shape, circle):
    y, x = np.indices(shape)
    return np.hypot(x - circle.x, y - circle.y)
