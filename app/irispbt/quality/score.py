"""The learned score of a capture, and the cause of a low one."""

import math
from collections.abc import Mapping

from irispbt.arrays import Grey
from irispbt.geometry import centre_gap
from irispbt.model.names import ScoreInput
from irispbt.model.score import ScoreTree
from irispbt.quality.texture import survey_texture
from irispbt.quality.thresholds import PASSING_SCORE
from irispbt.quality.verdict import IssueCode, Measures, Score
from irispbt.segmentation.result import Segmentation

Inputs = Mapping[ScoreInput, float]

_FAINTEST = 0.05  # grey levels, added to each figure so that a flat picture's ratios are finite
_BLACK = 8  # grey levels, as the matcher adds before it takes logarithms
_SUREST = 0.02  # less doubt than this tells nothing more, and changes from one crop to another
_COMBED = 0.12
"""The interlacing from which a frame holds two irises, whatever its score: circles and strips then fit neither."""
_PLAIN_EXCESS = 0.2  # among so many inputs, one is often a little outside its range by chance
_LOW, _HIGH = 0, 2  # columns of ScoreTree.usual
_SIGNS: tuple[tuple[ScoreInput, int, IssueCode], ...] = (
    ("edge_steepness", _LOW, "blurred"),
    ("least_edge_steepness", _LOW, "blurred"),
    ("evenness", _LOW, "blurred"),
    ("usable_area", _LOW, "eye_not_open"),
    ("occluded_share", _HIGH, "eye_not_open"),
    ("iris_radius", _LOW, "too_far"),
    ("iris_elongation", _HIGH, "off_axis"),
    ("pupil_offset", _HIGH, "pupil_off_centre"),
    ("iris_grey", _LOW, "poor_exposure"),
    ("iris_grey", _HIGH, "poor_exposure"),
    ("detail_over_noise", _LOW, "poor_exposure"),
    ("coarse_detail", _LOW, "low_contrast"),
    ("dilation", _LOW, "pupil_too_small"),
    ("dilation", _HIGH, "pupil_too_large"),
)


def rate(tree: ScoreTree, inputs: Inputs, is_cut: bool) -> Score:
    """`is_cut` says that the iris runs off the frame, which may be what hides it."""
    score = round(tree.score(inputs), 1)
    if inputs["interlacing"] > _COMBED:
        return Score(min(score, PASSING_SCORE - 1.0), "blurred")
    if score >= PASSING_SCORE:
        return Score(score)
    cause = _plainest_cause(tree, inputs)
    return Score(score, "off_centre" if cause == "eye_not_open" and is_cut else cause)


def _plainest_cause(tree: ScoreTree, inputs: Inputs) -> IssueCode:
    """That of the input which lies furthest outside its usual range, in widths of that side of the range."""
    usual = dict(zip(tree.inputs, tree.usual.tolist(), strict=True))
    excesses: list[tuple[float, IssueCode]] = [(_PLAIN_EXCESS, "low_score")]
    for name, side, cause in _SIGNS:
        if name in usual and (width := usual[name][side] - usual[name][1]):
            excesses.append(((inputs[name] - usual[name][side]) / width, cause))
    return max(excesses)[1]


def score_inputs(grey: Grey, segmentation: Segmentation, measures: Measures) -> Inputs:
    pupil, iris, texture = segmentation.pupil, segmentation.iris, survey_texture(grey, segmentation)
    fines, middles, coarses = (texture.detail + _FAINTEST).tolist()
    fine, middle, coarse = sum(fines) / 4, sum(middles) / 4, sum(coarses) / 4
    level, noise, steepness = texture.grey + _BLACK, texture.noise + _FAINTEST, texture.steepness.tolist() or [0.0]
    return {
        "fine_detail": fine / level,
        "detail": middle / level,
        "coarse_detail": coarse / level,
        "fine_focus": fine / middle,
        "focus": middle / coarse,
        # The larger the iris, the more pixels' noise each sample averages away.
        "detail_over_noise": middle / noise * math.sqrt(min(iris.radius, 160)),
        "evenness": _evenness(middles),
        "coarse_evenness": _evenness(coarses),
        "weakest_focus": min(middles) / coarse,
        "interlacing": (texture.next_row - texture.next_row_of_field) / (coarse + texture.next_row_of_field),
        "edge_steepness": sum(steepness) / len(steepness),
        "least_edge_steepness": min(steepness),
        "noise": noise / level,
        "iris_grey": texture.grey,
        "usable_area": measures.usable_iris_area or 0,
        "occluded_share": texture.occluded,
        "iris_radius": iris.radius,
        "dilation": pupil.radius / iris.radius,
        "iris_elongation": iris.ellipse.semi_major / iris.ellipse.semi_minor,
        "pupil_offset": centre_gap(pupil, iris) / iris.radius,
        "confidence": -math.log(max(1 - segmentation.confidence, _SUREST)),
    }


def _evenness(by_direction: list[float]) -> float:
    """Motion wipes out the detail along its path, and leaves that across it."""
    level, falling, upright, rising = by_direction
    return min(level / upright, upright / level, falling / rising, rising / falling)
