"""A model's best guess at an eye, even where it would refuse, as polygons that are quick to correct."""

import math
from typing import NamedTuple

import numpy as np

from irispbt.arrays import Floats
from irispbt.datasets.outlines import Outlines, Part, Shape
from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.geometry import Circle, Ellipse, Eyelids
from irispbt.model.forests import Model
from irispbt.segmentation.boundaries import USUAL_DILATION
from irispbt.segmentation.candidates import find_candidates
from irispbt.segmentation.detector import detect
from irispbt.segmentation.opening import opening
from irispbt.segmentation.pipeline import prepare
from irispbt.segmentation.refusal import refusal_reason

_IRIS_CORNERS, _PUPIL_CORNERS, _LID_CORNERS = 20, 12, 7
_PAST_IRIS = 1.15  # of its longer radius: how far the lids' polygon reaches
_BLIND_RADIUS = 0.2  # of the image's shorter side, where nothing at all is found


class Guess(NamedTuple):
    pupil: Ellipse
    iris: Ellipse
    eyelids: Eyelids
    confidence: float
    """0 for an eye that would be refused."""


def best_guess(sample: Sample, model: Model) -> Guess:
    (height, width), window = sample.grey.shape, None
    try:
        pyramid, forest, *_ = prepare(sample.grey, model, sample.colour)
        if candidates := find_candidates(pyramid, forest):
            shapes, is_refused = candidates[0].shapes, refusal_reason(candidates, forest.description.limits)
            confidence = 0 if is_refused else candidates[0].confidence
            return Guess(shapes.pupil.ellipse, shapes.iris.ellipse, shapes.eyelids, confidence)
        window = next(iter(next(detect(pyramid, forest))), None)
    except NoIrisError:  # too small to look at
        pass
    at = window or Circle((width - 1) / 2, (height - 1) / 2, _BLIND_RADIUS * min(height, width))
    pupil, iris = (Ellipse(at.x, at.y, size * at.radius, size * at.radius, 0) for size in (USUAL_DILATION, 1))
    return Guess(pupil, iris, Eyelids(None, None), 0)


def as_draft(guess: Guess, size: tuple[int, int]) -> Outlines:
    corners: dict[Part, Floats] = {
        "iris": _ring(guess.iris, _IRIS_CORNERS),
        "pupil": _ring(guess.pupil, _PUPIL_CORNERS),
        "lids": _opening(guess.eyelids, guess.iris),
    }
    # Editors move a corner that is off the image onto its edge, which would pass for a correction.
    shapes: dict[Part, list[Shape]] = {
        part: [[(points + 0.5).clip(0, size[::-1]).round(2).ravel().tolist()]] for part, points in corners.items()
    }
    return Outlines("", size, shapes, frozenset({"draft"}))


def _ring(ellipse: Ellipse, corners: int) -> Floats:
    """Of the ellipse's own area."""
    step = 2 * math.pi / corners
    angles = step * np.arange(corners)
    spokes = math.sqrt(step / math.sin(step)) * (
        ellipse.semi_major * np.cos(angles) + 1j * ellipse.semi_minor * np.sin(angles)
    )
    points = complex(ellipse.x, ellipse.y) + spokes * np.exp(1j * math.radians(ellipse.angle))
    return np.column_stack([points.real, points.imag])


def _opening(eyelids: Eyelids, iris: Ellipse) -> Floats:
    reach = _PAST_IRIS * iris.semi_major
    x = iris.x + np.linspace(-reach, reach, _LID_CORNERS, dtype=np.float32)
    top, bottom = (np.broadcast_to(lid, x.shape).clip(iris.y - reach, iris.y + reach) for lid in opening(eyelids, x))
    middle = (top + bottom) / 2  # where the lids cross, they meet instead
    upper, lower = np.column_stack([x, np.minimum(top, middle)]), np.column_stack([x, np.maximum(bottom, middle)])
    return np.concatenate([upper, lower[::-1]], dtype=np.float64)
