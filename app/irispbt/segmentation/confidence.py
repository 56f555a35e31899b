"""How likely a result is to be right: a logistic model of what the stages saw."""

import math

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey, Mask, Planes
from irispbt.compiled import kernel
from irispbt.pbt.planes import BOX_3X3
from irispbt.segmentation import frame as layout
from irispbt.segmentation.detector import Detection
from irispbt.segmentation.frame import RADIUS, Frame
from irispbt.segmentation.outline import Shapes
from irispbt.segmentation.polar import RAYS
from irispbt.segmentation.rings import Ring

SIGNS = 19
_BAND = 4 * layout.PER_SAMPLE
_DOUBT = np.minimum(np.arange(256), np.arange(256)[::-1]).astype(np.uint8)


def gather_signs(
    detection: Detection, pupil: Ring, limbus: Ring, frame: Frame, region: Grey, shapes: Shapes
) -> tuple[Floats, float]:
    """The model's inputs, and the share of the ring between the circles that is visible."""
    found, drawn = region > 127, (frame.planes[layout.INSIDE_ALL] > layout.ON_CURVE) & frame.in_image
    area, iris = max(1, int(np.count_nonzero(found))), shapes.iris
    dilation = shapes.pupil.radius / iris.radius
    visible = area / (math.pi * RADIUS**2 * max(0.1, 1 - dilation**2))
    pupil_share, limbus_share = pupil.support / RAYS, limbus.support / RAYS
    contrast = _pupil_contrast(frame.planes[BOX_3X3].ravel(), frame.planes[layout.PAST_PUPIL].ravel(), found.ravel())
    signs = [
        detection.strength,
        pupil_share,
        math.log(pupil_share + 0.02),
        limbus_share,
        math.log(limbus_share + 0.02),
        math.log(0.01 + cv2.sumElems(cv2.LUT(region, _DOUBT))[0] / 255 / area),
        math.log(0.01 + np.count_nonzero(found ^ drawn) / area),
        math.log(min(visible, 0.8)),
        abs(math.log(iris.radius / detection.radius)),
        math.hypot(shapes.pupil.x - detection.x, shapes.pupil.y - detection.y) / iris.radius,
        math.hypot(shapes.pupil.x - iris.x, shapes.pupil.y - iris.y) / iris.radius,
        math.log(shapes.pupil.ellipse.semi_major / shapes.pupil.ellipse.semi_minor),
        abs(dilation - 0.42),
        math.log((pupil.dissent + 1) / (pupil.support + 1)),
        math.log((limbus.dissent + 1) / (limbus.support + 1)),
        math.log(1 + max(0, contrast)),
        math.log(iris.ellipse.semi_major / iris.ellipse.semi_minor),
        math.log(
            0.01
            + abs(shapes.pupil.radius - pupil.boundary.radius) / iris.radius
            + float(shapes.pupil_outline.std()) / iris.radius
        ),
        1.0,
    ]
    return np.array(signs), visible


@kernel
def _pupil_contrast(values: Planes, past_pupil: Planes, on_iris: Mask) -> float:
    """How much brighter the iris is just outside the pupil's edge than the pupil is just inside, in plane levels."""
    inner = outer = inner_count = outer_count = 0
    for index in range(len(values)):
        distance = past_pupil[index] - layout.ON_CURVE
        is_inner, is_outer = (distance < 0) & (distance > -_BAND), (distance > 0) & (distance < _BAND) & on_iris[index]
        inner, inner_count = inner + values[index] * is_inner, inner_count + is_inner
        outer, outer_count = outer + values[index] * is_outer, outer_count + is_outer
    return outer / max(1, outer_count) - inner / max(1, inner_count)


def confidence(signs: Floats, weights: Floats) -> float:
    return (1 + math.tanh(float(signs @ weights) / 2)) / 2
