"""How likely a result is to be right: a logistic model of what the stages saw."""

import math

import numpy as np

from irispbt.arrays import Floats, Grey, Mask, Planes
from irispbt.compiled import kernel
from irispbt.geometry import centre_gap
from irispbt.pbt.planes import BOX_3X3
from irispbt.segmentation import frame as layout
from irispbt.segmentation.detector import Detection
from irispbt.segmentation.frame import RADIUS, SIDE, Frame
from irispbt.segmentation.outline import Shapes
from irispbt.segmentation.polar import RAYS
from irispbt.segmentation.region import ON_IRIS
from irispbt.segmentation.rings import Ring

SIGNS = 29
_GLINT = 110  # plane level
_ON_LID = 2 * layout.PER_SAMPLE
_ACROSS_EDGE = -2.5, 2.5, 6.0  # samples outside the pupil's outline


def gather_signs(
    detection: Detection, pupil: Ring, limbus: Ring, frame: Frame, region: Grey, shapes: Shapes
) -> tuple[Floats, float]:
    """The model's inputs, and the share of the ring between the circles that is visible."""
    iris, outline, grid = shapes.iris, shapes.pupil_outline, frame.grid
    area, doubt, astray, spread, on_lids, glints, framed = _tally(
        frame.planes.reshape(len(frame.planes), -1), frame.in_image.ravel(), region.ravel()
    )
    column, row = grid.place(shapes.pupil.x, shapes.pupil.y)
    contrast, unevenness, dark_outside, light_inside = _cross_pupil_edge(frame.planes, outline / grid.step, column, row)
    raggedness = math.sqrt(max(0.0, outline @ outline / len(outline) - (outline.sum() / len(outline)) ** 2))
    dilation, disc = shapes.pupil.radius / iris.radius, math.pi * RADIUS**2
    visible = area / (disc * max(0.1, 1 - dilation**2))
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
        centre_gap(shapes.pupil, detection) / iris.radius,
        centre_gap(shapes.pupil, iris) / iris.radius,
        math.log(shapes.pupil.ellipse.semi_major / shapes.pupil.ellipse.semi_minor),
        abs(dilation - 0.42),
        math.log((pupil.dissent + 1) / (pupil.support + 1)),
        math.log((limbus.dissent + 1) / (limbus.support + 1)),
        math.log(1 + max(0, contrast)),
        math.log(iris.ellipse.semi_major / iris.ellipse.semi_minor),
        math.log(0.01 + (abs(shapes.pupil.radius - pupil.boundary.radius) + raggedness) / iris.radius),
        detection.outranked,
        math.log(1 + spread),
        on_lids / disc,
        framed / disc,
        math.log(min(iris.radius, 100)),
        dilation,
        math.log(0.02 + glints / (disc * dilation**2)),
        math.asinh(contrast / (1 + unevenness)),
        math.log(0.02 + dark_outside),
        math.log(0.02 + light_inside),
        1.0,
    ]
    return np.array(signs), visible


@kernel
def _tally(planes: Planes, in_image: Mask, region: Grey) -> tuple[int, float, int, float, int, int, int]:
    """The region's area, its summed doubt, where it and the fitted shapes disagree, and the deviation of its grey.

    Then how much of the iris's disc is along a lid, is a glint in the pupil, and is on the image. Areas are in samples.
    """
    values, inside_all = planes[BOX_3X3], planes[layout.INSIDE_ALL]
    past_pupil, inside_limbus = planes[layout.PAST_PUPIL], planes[layout.INSIDE_LIMBUS]
    under_upper, over_lower = planes[layout.UNDER_UPPER], planes[layout.OVER_LOWER]
    area = doubt = astray = total = squares = on_lids = glints = framed = 0
    for index in range(len(region)):
        on_iris, value = region[index] > ON_IRIS, values[index]
        area, doubt = area + on_iris, doubt + min(int(region[index]), 255 - int(region[index]))
        astray += on_iris != ((inside_all[index] > layout.ON_CURVE) & in_image[index])
        total, squares = total + value * on_iris, squares + value * value * on_iris
        on_disc = (inside_limbus[index] > layout.ON_CURVE) & in_image[index]
        past_lids = min(under_upper[index], over_lower[index]) - layout.ON_CURVE
        framed, on_lids = framed + on_disc, on_lids + (on_disc & (past_lids < _ON_LID) & (past_lids > -_ON_LID))
        glints += (past_pupil[index] < layout.ON_CURVE) & (past_lids > 0) & (value >= _GLINT)
    area = max(1, area)
    return area, doubt / 255, astray, math.sqrt(squares * area - total * total) / area, on_lids, glints, framed


@kernel
def _cross_pupil_edge(planes: Planes, outline: Floats, x: float, y: float) -> tuple[float, float, float, float]:
    """The mean rise in grey across the outline and its deviation, on the rays that no lid or glint spoils.

    Then the share of them that are as dark as the pupil outside it, and as light as the iris inside it.
    """
    levels, count = np.zeros((len(outline), len(_ACROSS_EDGE))), 0
    inner = outer = squares = 0.0
    for ray in range(len(outline)):
        angle, is_clear = 2 * math.pi * ray / len(outline), True
        cos, sin = math.cos(angle), math.sin(angle)
        for place in range(len(_ACROSS_EDGE)):
            reach = outline[ray] + _ACROSS_EDGE[place]
            column, row = int(x + reach * cos + 0.5), int(y + reach * sin + 0.5)
            if is_clear and 0 <= column < SIDE and 0 <= row < SIDE:
                past_lids = min(planes[layout.UNDER_UPPER, row, column], planes[layout.OVER_LOWER, row, column])
                levels[count, place] = planes[BOX_3X3, row, column]
                is_clear = past_lids > layout.ON_CURVE and (place == 2 or levels[count, place] < _GLINT)
            else:
                is_clear = False
        if is_clear:
            inner, outer = inner + levels[count, 0], outer + levels[count, 1]
            squares, count = squares + (levels[count, 1] - levels[count, 0]) ** 2, count + 1
    if count == 0:
        return 0.0, 0.0, 0.5, 0.5
    rise, middle, dark, light = (outer - inner) / count, (outer + inner) / count / 2, 0, 0
    for ray in range(count):
        dark, light = dark + (levels[ray, 1] < middle) + (levels[ray, 2] < middle), light + (levels[ray, 0] > middle)
    return rise, math.sqrt(max(0.0, squares / count - rise * rise)), dark / count / 2, light / count


def confidence(signs: Floats, weights: Floats) -> float:
    return (1 + math.tanh(float(signs @ weights) / 2)) / 2
