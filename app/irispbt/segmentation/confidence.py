"""How likely a result is to be right: a logistic model of what the stages saw."""

import math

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


def gather_signs(
    detection: Detection, pupil: Ring, limbus: Ring, frame: Frame, region: Grey, shapes: Shapes
) -> tuple[Floats, float]:
    """The model's inputs, and the share of the ring between the circles that is visible."""
    area, doubt, astray, contrast = _tally(
        frame.planes.reshape(len(frame.planes), -1), frame.in_image.ravel(), region.ravel()
    )
    iris, outline = shapes.iris, shapes.pupil_outline
    raggedness = math.sqrt(max(0.0, outline @ outline / len(outline) - (outline.sum() / len(outline)) ** 2))
    dilation = shapes.pupil.radius / iris.radius
    visible = area / (math.pi * RADIUS**2 * max(0.1, 1 - dilation**2))
    pupil_share, limbus_share = pupil.support / RAYS, limbus.support / RAYS
    signs = [
        detection.strength,
        pupil_share,
        math.log(pupil_share + 0.02),
        limbus_share,
        math.log(limbus_share + 0.02),
        math.log(0.01 + doubt / area),
        math.log(0.01 + astray / area),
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
        math.log(0.01 + (abs(shapes.pupil.radius - pupil.boundary.radius) + raggedness) / iris.radius),
        1.0,
    ]
    return np.array(signs), visible


@kernel
def _tally(planes: Planes, in_image: Mask, region: Grey) -> tuple[int, float, int, float]:
    """In samples: the region's area, its summed doubt, and where it and the fitted shapes disagree.

    Then, in plane levels, how much brighter the iris is just outside the pupil's edge than the pupil just inside.
    """
    values, past_pupil, inside_all = planes[BOX_3X3], planes[layout.PAST_PUPIL], planes[layout.INSIDE_ALL]
    area = doubt = astray = inner = outer = inner_count = outer_count = 0
    for index in range(len(region)):
        on_iris, distance = region[index] > 127, past_pupil[index] - layout.ON_CURVE
        area, doubt = area + on_iris, doubt + min(int(region[index]), 255 - int(region[index]))
        astray += on_iris != ((inside_all[index] > layout.ON_CURVE) & in_image[index])
        is_inner, is_outer = (distance < 0) & (distance > -_BAND), (distance > 0) & (distance < _BAND) & on_iris
        inner, inner_count = inner + values[index] * is_inner, inner_count + is_inner
        outer, outer_count = outer + values[index] * is_outer, outer_count + is_outer
    return max(1, area), doubt / 255, astray, outer / max(1, outer_count) - inner / max(1, inner_count)


def confidence(signs: Floats, weights: Floats) -> float:
    return (1 + math.tanh(float(signs @ weights) / 2)) / 2
