"""Stage 3: unwrap about the pupil's centre, take the step operator's peaks, ask the tree, and fit."""

import numpy as np

from irispbt.arrays import Mask, Planes
from irispbt.compiled import kernel
from irispbt.geometry import Circle
from irispbt.model.forests import Forest
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import TOP
from irispbt.segmentation.fitting.peaks import edge_points, promising_rows
from irispbt.segmentation.fitting.rings import RingPoints, RingRules
from irispbt.segmentation.views.polar import Strip, build_strip, foreshortened
from irispbt.segmentation.views.pyramid import Pyramid

# Lids often leave only the two sides, which say little about the centre's height or the roundness.
RULES = RingRules(tolerance=0.08, furthest_centre=0.35, pull_to_origin=0.7, pull_to_round=0.3)
DILATIONS = 0.09, 0.85
"""The least and most pupil radius, in iris radii."""
_HALF_STEP = 2  # rows


def limbus_points(
    pyramid: Pyramid, origin: Circle, forest: Forest, pupil_radius: float = 0, slant: complex = 0j
) -> RingPoints:
    """The candidates that the tree does not dismiss. `origin` has the iris's rough radius."""
    strip = build_strip(forest.description.views.limbus, pyramid, origin, pupil_radius, slant)
    layout = strip.layout
    scores = probabilities(forest.trees["limbus"], strip.stack.planes, layout.inside)
    rows = promising_rows(scores)
    angles, distances, weights = edge_points(scores, rows, step_peaks(strip), layout.angles, layout.distances)
    if slant:
        points = foreshortened(distances * np.exp(1j * angles), slant)
        angles, distances = np.angle(points), np.abs(points)
    return RingPoints(origin, angles, distances, weights)


def step_peaks(strip: Strip) -> Mask:
    """Where the rise in grey along a ray peaks, within the range that the pupil's size allows."""
    return _step_peaks(strip.stack["box_3x3"], strip.dilations, strip.layout.view.reach)


@kernel
def _step_peaks(smooth: Planes, dilations: Planes, pad: int) -> Mask:
    peaks = np.zeros(smooth.shape, np.bool_)
    for row in range(pad, len(smooth) - pad):
        if dilations[row] == 0 or DILATIONS[0] * TOP < dilations[row] < DILATIONS[1] * TOP:
            for column in range(smooth.shape[1]):
                before = smooth[row - 1 + _HALF_STEP, column] - smooth[row - 1 - _HALF_STEP, column]
                step = smooth[row + _HALF_STEP, column] - smooth[row - _HALF_STEP, column]
                after = smooth[row + 1 + _HALF_STEP, column] - smooth[row + 1 - _HALF_STEP, column]
                peaks[row, column] = (step > before) & (step >= after)
    return peaks
