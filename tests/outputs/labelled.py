"""Results built from a rendered eye's exact labels, so that no test of an output depends on a model."""

import numpy as np

from irispbt.formats.captures import Capture
from irispbt.geometry import Boundary, Ellipse
from irispbt.outputs.computed import ComputedOutputs
from irispbt.quality.verdict import DEFAULT_THRESHOLDS
from irispbt.replies import describe
from irispbt.result import Result
from irispbt.segmentation.result import Segmentation
from irispbt.wire import Options


def result_of(eye, kind=None, thresholds=DEFAULT_THRESHOLDS):
    pupil, iris = (
        Boundary(c.x, c.y, c.radius, Ellipse(c.x, c.y, c.radius, c.radius, 0)) for c in (eye.pupil, eye.iris)
    )
    found = Segmentation(pupil, iris, eye.eyelids, 1.0, eye.mask, eye.region, np.full(64, pupil.radius))
    outputs = ComputedOutputs(Capture(eye.grey, kind), found, thresholds)
    return Result(*eye.grey.shape[::-1], pupil, iris, eye.eyelids, 1.0, "labels", eye.mask, outputs)


def reply_of(result, include=(), convention="usit"):
    return describe(result, Options(include=include, convention=convention)).as_dict()


def distances(shape, circle):
    y, x = np.indices(shape)
    return np.hypot(x - circle.x, y - circle.y)
