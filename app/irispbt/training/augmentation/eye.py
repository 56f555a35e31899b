"""Changes to the eye itself: dilation, a darker iris or paler pupil, lashes and glints, spectacles, ISO paint."""

import math
from dataclasses import replace
from typing import Any, cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.geometry import Circle
from irispbt.outputs.iso_crop import paint_surroundings
from irispbt.training.augmentation.lid import lower_upper_lid
from irispbt.training.example import CLEAR, HIDDEN, Example
from irispbt.training.rendering import paste_occluders
from irispbt.training.rendering.brushes import mix, to_grey
from irispbt.training.rendering.canvas import Canvas
from irispbt.training.rendering.spectacles import add_spectacles
from irispbt.training.truth import Truth, polar

_DILATIONS = 0.15, 0.75
_MISSHAPEN_SHARE = 0.5  # of changed pupils bulge to one side, as after surgery or injury


def vary(view: Example, rng: np.random.Generator) -> Example:
    changes = (
        (0.3, _dilate),
        (0.35, _retint),
        (0.2, lower_upper_lid),
        (0.2, add_occluders),
        (0.06, _spectacles),
        (0.07, _paint),
    )
    for chance, change in changes:
        if view.labels is not None and rng.random() < chance:
            view = change(view, rng)
    return view


def add_occluders(view: Example, rng: np.random.Generator) -> Example:
    truth, labels = _labelled(view)
    grey, covered = paste_occluders(view.grey, truth.iris, truth.eyelids(), rng)
    return replace(view, grey=grey, labels=np.where(covered & (labels == CLEAR), np.uint8(HIDDEN), labels))


def _labelled(view: Example) -> tuple[Truth, Grey]:
    return cast(Truth, view.truth), cast(Grey, view.labels)


def _dilate(view: Example, rng: np.random.Generator) -> Example:
    """Stretch the iris along its radii, out to the nearest lid or limbus, which stay put."""
    truth, labels = _labelled(view)
    pupil, outer_edge = truth.pupil, np.concatenate([truth.limbus_edge, truth.lid_edge])
    room = pupil.radius * float(polar(outer_edge, pupil)[1].min(initial=truth.iris.radius / pupil.radius))
    if room < 1.2 * pupil.radius:
        return view
    usual = truth.iris.radius * rng.uniform(*_DILATIONS)
    toward, sharpness = rng.uniform(0, 2 * np.pi), rng.uniform(1, 8)
    bulge = rng.uniform(-0.2, 0.9) if rng.random() < _MISSHAPEN_SHARE else 0.0

    def new_radius(x: Any, y: Any, distance: Any) -> Any:
        facing = (x * math.cos(toward) + y * math.sin(toward)) / distance
        return np.minimum(usual * (1 + bulge * np.exp(sharpness * (facing - 1))), 0.88 * room)

    y, x = np.indices(view.grey.shape, np.float32) - np.array([pupil.y, pupil.x], np.float32)[:, None, None]
    distance = cv2.magnitude(x, y) + 1e-3
    radius = new_radius(x, y, distance)
    outer = pupil.radius + (distance - radius) * ((room - pupil.radius) / (room - radius))
    pull = np.where(distance < radius, pupil.radius / radius, np.where(distance < room, outer / distance, 1))
    maps = pupil.x + x * pull, pupil.y + y * pull
    grey = cv2.remap(view.grey, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    spokes = truth.pupil_edge - (pupil.x, pupil.y)
    reach = new_radius(spokes[:, 0], spokes[:, 1], np.hypot(*spokes.T))
    edge = (pupil.x, pupil.y) + spokes * reach[:, None] / pupil.radius
    truth = replace(truth, pupil=_least_squares_circle(edge), pupil_edge=edge)
    return replace(
        view, grey=cast(Grey, grey), labels=cast(Grey, cv2.remap(labels, *maps, cv2.INTER_NEAREST)), truth=truth
    )


def _least_squares_circle(points: Floats) -> Circle:
    terms = np.column_stack([2 * points, np.ones(len(points))])
    x, y, offset = np.linalg.lstsq(terms, (points**2).sum(axis=1))[0].tolist()
    return Circle(x, y, math.sqrt(offset + x * x + y * y))


def _retint(view: Example, rng: np.random.Generator) -> Example:
    """Darken the iris toward the pupil, as visible light does, or lift the pupil, as light near the lens does."""
    truth, labels = _labelled(view)
    on_iris, grey = labels > 0, view.grey.astype(np.float32)
    disc = np.zeros(labels.shape, np.uint8)
    cv2.fillConvexPoly(disc, cv2.convexHull(truth.pupil_edge.round().astype(np.int32)), (1,))
    on_pupil = disc.view(bool) & ~on_iris
    if not (on_iris.any() and on_pupil.any()):
        return view
    dark, light = (float(np.median(view.grey[area][::7])) for area in (on_pupil, on_iris))
    coverage = cv2.GaussianBlur(
        (on_iris | on_pupil).astype(np.float32), (0, 0), truth.iris.radius * rng.uniform(0.015, 0.05)
    )
    contrast = 0.7 * 2 ** rng.uniform(-4, 0)
    level = dark + (light - dark) * rng.uniform(0, 0.6) * (1 - contrast)
    # Highlights keep their brightness, as glints do on any iris.
    tinted = level + (grey - dark) * contrast + np.maximum(grey - max(225, light), 0) * 6
    return replace(view, grey=to_grey(grey + (np.minimum(tinted, 255) - grey) * coverage))


def _spectacles(view: Example, rng: np.random.Generator) -> Example:
    truth, labels = _labelled(view)
    canvas = Canvas(labels.shape[1], labels.shape[0], complex(truth.iris.x, truth.iris.y), truth.iris.radius)
    grey, rim, glare = add_spectacles(canvas, view.grey.astype(np.float32), rng)
    hidden = (np.maximum(rim, glare) > 0.4) & (labels == CLEAR)
    return replace(view, grey=to_grey(mix(grey, 270, glare)), labels=np.where(hidden, np.uint8(HIDDEN), labels))


def _paint(view: Example, _: np.random.Generator) -> Example:
    truth, _labels = _labelled(view)
    return replace(view, grey=paint_surroundings(view.grey, truth.iris, truth.eyelids()))
