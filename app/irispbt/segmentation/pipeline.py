"""One image's way through the paper's stages."""

import cv2
import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.errors import NoIrisError
from irispbt.model.forests import Model
from irispbt.segmentation.candidates import examine, find_candidates
from irispbt.segmentation.detector import Detection, detect, find_closed_eye
from irispbt.segmentation.light import has_colour
from irispbt.segmentation.masks import draw_masks
from irispbt.segmentation.occluders import find_occluders
from irispbt.segmentation.orientation import find_orientation
from irispbt.segmentation.refusal import refusal_reason
from irispbt.segmentation.result import Segmentation
from irispbt.segmentation.views.close_up import build_close_up
from irispbt.segmentation.views.pyramid import Pyramid


def segment(grey: Grey, model: Model, colour: Colour | None = None) -> Segmentation:
    """Segment a C-contiguous image, or raise NoIrisError. `grey` is the luma of `colour`, if there is one."""
    pyramid = grey_pyramid = Pyramid(grey)
    forest = model.grey
    if min(grey.shape) < 2 * forest.description.limits.smallest_radius:
        raise NoIrisError("too_small")
    if model.colour and colour is not None and has_colour(colour):
        pyramid, forest = Pyramid(colour), model.colour
    views, limits = forest.description.views, forest.description.limits

    candidates = find_candidates(pyramid, forest)
    if reason := refusal_reason(candidates, limits):
        closed = find_closed_eye(grey_pyramid, model.grey) if reason in ("not_found", "uncertain") else None
        is_closed = closed and closed.strength > model.grey.description.limits.closed_eye_strength
        raise NoIrisError("occluded" if is_closed else reason)
    eye = candidates[0]

    close = build_close_up(views.close_up, pyramid, eye.frame, eye.region)
    occluders = find_occluders(close, forest.trees["occluder"])
    region, mask = draw_masks(grey.shape, eye.region, eye.frame.grid, occluders, close.grid)
    if not mask.any():
        raise NoIrisError("occluded")
    pupil, iris = eye.shapes.pupil, eye.shapes.iris
    is_upright, side = find_orientation(grey_pyramid, pupil, iris, model.grey)
    pupil_is_seen = eye.shows_pupil
    return Segmentation(
        pupil,
        iris,
        eye.shapes.eyelids,
        eye.confidence,
        mask,
        region,
        eye.shapes.pupil_outline,
        pupil_is_seen,
        is_upright,
        side,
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
