"""One image's way through the paper's stages."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.errors import NoIrisError, Reason
from irispbt.model.forests import Forest, Model
from irispbt.segmentation.candidates import EyeCandidate, examine, find_candidates, follow
from irispbt.segmentation.detector import Detection, detect, find_closed_eye
from irispbt.segmentation.light import has_several_hues
from irispbt.segmentation.masks import draw_masks
from irispbt.segmentation.occluders import find_occluders
from irispbt.segmentation.orientation import find_orientation, overview_of
from irispbt.segmentation.refusal import refusal_reason
from irispbt.segmentation.result import Segmentation
from irispbt.segmentation.views.atlas import smallest_radius
from irispbt.segmentation.views.close_up import build_close_up
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.segmentation.wide_search import find_all

_NOTHING_SURE = ("not_found", "uncertain")
_ROOM_FOR_A_FACE = 1.7  # times the smallest iris that is answered: the search for a lone eye then misses some


class Picture(NamedTuple):
    """An image, as the model's forest for its kind of light sees it."""

    pyramid: Pyramid
    forest: Forest
    grey: Pyramid
    model: Model


def segment(grey: Grey, model: Model, colour: Colour | None = None) -> Segmentation:
    """Segment a C-contiguous image, or raise NoIrisError. `grey` is the luma of `colour`, if there is one."""
    return find_eye(grey, model, colour).filling(grey.shape)


def find_eye(grey: Grey, model: Model, colour: Colour | None = None, last: Segmentation | None = None) -> Segmentation:
    """As `segment`, with masks no larger than the eye. The search starts from the `last` frame's eye, if given."""
    picture = prepare(grey, model, colour)
    pyramid, forest, limits = picture.pyramid, picture.forest, picture.forest.description.limits
    if last:
        followed = follow(pyramid, Detection(last.pupil.x, last.pupil.y, last.iris.radius, last.strength), forest)
        if not refusal_reason(followed, limits):
            return _finish(picture, followed[0])
    candidates = find_candidates(pyramid, forest)
    reason = refusal_reason(candidates, limits)
    if reason is None:
        return _finish(picture, candidates[0])
    if reason in _NOTHING_SURE and smallest_radius(*grey.shape) > _ROOM_FOR_A_FACE * limits.smallest_radius:
        eyes = [eye for eye in find_all(pyramid, picture.grey, forest) if not refusal_reason([eye], limits)]
        if eyes:
            raise NoIrisError("multiple_eyes" if len(eyes) > 1 else "too_small")
    raise _refusal(picture, reason)


def find_eyes(grey: Grey, model: Model, colour: Colour | None = None) -> list[Segmentation]:
    """At least one, from the picture's left, with masks no larger than the eyes."""
    picture = prepare(grey, model, colour)
    candidates, limits = find_all(picture.pyramid, picture.grey, picture.forest), picture.forest.description.limits
    eyes = []
    for candidate in candidates:
        if not refusal_reason([candidate], limits):
            with suppress(NoIrisError):
                eyes.append(_finish(picture, candidate))
    if not eyes:
        raise _refusal(picture, refusal_reason(candidates[:1], limits) or "occluded")
    return sorted(eyes, key=lambda eye: eye.iris.x)


def prepare(grey: Grey, model: Model, colour: Colour | None) -> Picture:
    if min(grey.shape) < 2 * model.grey.description.limits.smallest_radius:
        raise NoIrisError("too_small")
    pyramid = Pyramid(grey)
    if model.colour and colour is not None and has_several_hues(colour):
        return Picture(Pyramid(colour), model.colour, pyramid, model)
    return Picture(pyramid, model.grey, pyramid, model)


def _refusal(picture: Picture, reason: Reason) -> NoIrisError:
    forest = picture.model.grey
    closed = find_closed_eye(picture.grey, forest) if reason in _NOTHING_SURE else None
    return NoIrisError(
        "occluded" if closed and closed.strength > forest.description.limits.closed_eye_strength else reason
    )


def _finish(picture: Picture, eye: EyeCandidate) -> Segmentation:
    pyramid, forest, shapes = picture.pyramid, picture.forest, eye.shapes
    close = build_close_up(forest.description.views.close_up, pyramid, eye.frame, eye.region)
    occluders = find_occluders(close, forest.trees["occluder"])
    region, mask, corner = draw_masks(
        (pyramid.height, pyramid.width), eye.region, eye.frame.grid, occluders, close.grid
    )
    if not mask.any():
        raise NoIrisError("occluded")
    overview = eye.overview if pyramid is picture.grey else overview_of(picture.grey, shapes.iris, picture.model.grey)
    is_upright, side = find_orientation(overview, shapes.pupil, shapes.iris, picture.model.grey)
    return Segmentation(
        shapes.pupil,
        shapes.iris,
        shapes.eyelids,
        eye.confidence,
        mask,
        region,
        shapes.pupil_outline,
        pupil_is_seen=eye.shows_pupil,
        is_upright=is_upright,
        side=side,
        strength=eye.features["detection_strength"],
        corner=corner,
    )


def warm_up(model: Model) -> None:
    """Load or compile every kernel, by segmenting a drawn eye. Colour needs no others."""
    grey = np.full((240, 320), 160, np.uint8)
    cv2.ellipse(grey, (160, 120), (130, 50), 0, 0, 360, (215,), -1)
    opening = grey > 200
    for radius, level in ((60, 105), (24, 20)):
        cv2.circle(grey, (160, 120), radius, (level,), -1)
    grey[~opening] = 160
    pyramid, forest = Pyramid(np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.5), np.uint8)), model.grey
    next(detect(pyramid, forest))
    # Handed the eye's place, since a model may rightly doubt a drawing.
    if eye := examine(pyramid, Detection(160.0, 120.0, 60.0, 0), forest, next(iter(forest.description.confidence))):
        close = build_close_up(forest.description.views.close_up, pyramid, eye.frame, eye.region)
        find_occluders(close, forest.trees["occluder"])
