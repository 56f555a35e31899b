"""How likely a result is to be right: a logistic model of what the stages saw."""

import math
from collections.abc import Mapping

import numpy as np

from irispbt.arrays import Floats, Grey, Mask, Planes
from irispbt.compiled import kernel
from irispbt.geometry import centre_gap
from irispbt.model.description import Views
from irispbt.model.names import ConfidenceFeature
from irispbt.segmentation.boundaries import Rings
from irispbt.segmentation.detector import Detection
from irispbt.segmentation.fitting.rings import squash_of
from irispbt.segmentation.outline import Shapes
from irispbt.segmentation.region import ON_IRIS
from irispbt.segmentation.views.distances import ON_CURVE, PER_SAMPLE
from irispbt.segmentation.views.frame import Frame

Features = dict[ConfidenceFeature, float]

_GLINT = 110  # plane level
_ON_LID = 2 * PER_SAMPLE
_ACROSS_EDGE = -2.5, 2.5, 6.0  # samples outside the pupil's outline


def confidence(features: Features, weights: Mapping[ConfidenceFeature, float]) -> float:
    return (1 + math.tanh(sum(weight * features.get(name, 0) for name, weight in weights.items()) / 2)) / 2


def gather_features(
    views: Views, detection: Detection, rings: Rings, frame: Frame, region: Grey, shapes: Shapes
) -> tuple[Features, float]:
    """The model's inputs, and the share of the ring between the circles that is visible."""
    (pupil, limbus), iris, outline, grid, stack = rings, shapes.iris, shapes.pupil_outline, frame.grid, frame.stack
    values, to_lids = stack["box_3x3"], np.minimum(stack["under_upper_lid"], stack["over_lower_lid"])
    curves = (stack[name].ravel() for name in ("past_pupil", "inside_limbus", "inside_all"))
    tally = _tally(region.ravel(), frame.in_image.ravel(), values.ravel(), to_lids.ravel(), *curves)
    area, doubt, astray, spread, on_lids, glints, framed = tally
    column, row = grid.place(shapes.pupil.x, shapes.pupil.y)
    edge = _cross_pupil_edge(values, to_lids, outline / grid.step, column, row)
    inside, rise, unevenness, dark_outside, light_inside = edge
    inner_grey, outer_grey = stack.tones.searchsorted((inside, inside + rise)).tolist()
    misfit = (dark_outside + light_inside) / 2
    raggedness = math.sqrt(max(0.0, float(outline @ outline / len(outline) - (outline.sum() / len(outline)) ** 2)))
    dilation = shapes.pupil.radius / iris.radius
    disc = math.pi * (frame.limbus.boundary.radius / grid.step) ** 2
    visible = area / (disc * max(0.1, 1 - dilation**2))
    pupil_share, limbus_share = pupil.support / views.pupil.rays, limbus.support / views.limbus.rays
    features: Features = {
        "detection_strength": detection.strength,
        "pupil_support": pupil_share,
        "log_pupil_support": math.log(pupil_share + 0.02),
        "limbus_support": limbus_share,
        "log_limbus_support": math.log(limbus_share + 0.02),
        "region_doubt": math.log(0.01 + doubt / area),
        "region_off_shapes": math.log(0.01 + astray / area),
        "visible_share": math.log(min(visible, 0.8)),
        "detection_size_error": abs(math.log(iris.radius / detection.radius)),
        "detection_centre_error": centre_gap(shapes.pupil, detection) / iris.radius,
        "pupil_off_centre": centre_gap(shapes.pupil, iris) / iris.radius,
        "pupil_elongation": math.log(shapes.pupil.ellipse.semi_major / shapes.pupil.ellipse.semi_minor),
        "unusual_dilation": abs(dilation - 0.42),
        "pupil_dissent": math.log((pupil.dissent + 1) / (pupil.support + 1)),
        "limbus_dissent": math.log((limbus.dissent + 1) / (limbus.support + 1)),
        "dark_pupil_contrast": math.log(1 + max(0, rise)),
        "iris_elongation": math.log(iris.ellipse.semi_major / iris.ellipse.semi_minor),
        "pupil_refit_change": math.log(
            0.01 + (abs(shapes.pupil.radius - pupil.boundary.radius) + raggedness) / iris.radius
        ),
        "outranked": detection.outranked,
        "iris_deviation": math.log(1 + spread),
        "along_lids": on_lids / disc,
        "in_frame": framed / disc,
        "iris_size": math.log(min(iris.radius, 100)),
        "dilation": dilation,
        "pupil_glints": math.log(0.02 + glints / (disc * dilation**2)),
        "dark_pupil_steadiness": math.asinh(rise / (1 + unevenness)),
        "dark_outside_pupil": math.log(0.02 + dark_outside),
        "light_inside_pupil": math.log(0.02 + light_inside),
        "constant": 1.0,
        "unlike_shapes": abs(squash_of(shapes.pupil.ellipse) - squash_of(iris.ellipse)),
        # These take a pupil that is lighter than its iris as they would a darker one.
        "pupil_contrast": math.log(1 + abs(rise)),
        "pupil_grey_contrast": math.log(1 + abs(outer_grey - inner_grey)),
        "pupil_steadiness": math.asinh(abs(rise) / (1 + unevenness)),
        "pupil_edge_misfit": math.log(0.02 + (misfit if rise >= 0 else 1 - misfit)),
    }
    return features, visible


@kernel
def _tally(
    region: Grey,
    in_image: Mask,
    values: Planes,
    to_lids: Planes,
    past_pupil: Planes,
    inside_limbus: Planes,
    inside_all: Planes,
) -> tuple[int, float, int, float, int, int, int]:
    """The region's area, its summed doubt, where it and the fitted shapes disagree, and the deviation of its grey.

    Then how much of the iris's disc is along a lid, is a glint in the pupil, and is on the image. Areas are in samples.
    """
    area = doubt = astray = total = squares = on_lids = glints = framed = 0
    for index in range(len(region)):
        on_iris, value = region[index] > ON_IRIS, values[index]
        area, doubt = area + on_iris, doubt + min(int(region[index]), 255 - int(region[index]))
        astray += on_iris != ((inside_all[index] > ON_CURVE) & in_image[index])
        total, squares = total + value * on_iris, squares + value * value * on_iris
        on_disc = (inside_limbus[index] > ON_CURVE) & in_image[index]
        past_lids = to_lids[index] - ON_CURVE
        framed, on_lids = framed + on_disc, on_lids + (on_disc & (past_lids < _ON_LID) & (past_lids > -_ON_LID))
        glints += (past_pupil[index] < ON_CURVE) & (past_lids > 0) & (value >= _GLINT)
    area = max(1, area)
    return area, doubt / 255, astray, math.sqrt(squares * area - total * total) / area, on_lids, glints, framed


@kernel
def _cross_pupil_edge(
    values: Planes, to_lids: Planes, outline: Floats, x: float, y: float
) -> tuple[float, float, float, float, float]:
    """The mean grey inside the outline, the mean rise across it and its deviation, where no lid or glint is.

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
            if is_clear and 0 <= column < len(values) and 0 <= row < len(values):
                levels[count, place] = values[row, column]
                is_clear = to_lids[row, column] > ON_CURVE and (place == 2 or levels[count, place] < _GLINT)
            else:
                is_clear = False
        if is_clear:
            inner, outer = inner + levels[count, 0], outer + levels[count, 1]
            squares, count = squares + (levels[count, 1] - levels[count, 0]) ** 2, count + 1
    if count == 0:
        return 0.0, 0.0, 0.0, 0.5, 0.5
    rise, middle, dark, light = (outer - inner) / count, (outer + inner) / count / 2, 0, 0
    for ray in range(count):
        dark, light = dark + (levels[ray, 1] < middle) + (levels[ray, 2] < middle), light + (levels[ray, 0] > middle)
    deviation = math.sqrt(max(0.0, squares / count - rise * rise))
    return inner / count, rise, deviation, dark / count / 2, light / count
