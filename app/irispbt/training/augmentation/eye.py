"""Changes to the eye itself: dilation, a darker iris or paler pupil, lashes and glints, spectacles, ISO paint."""

import math
from dataclasses import replace
from typing import Any, cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.geometry import Circle
from irispbt.outputs.iso_crop import paint_surroundings
from irispbt.training.augmentation.parts import labelled, pupil_area, softened, usual_level
from irispbt.training.example import CLEAR, HIDDEN, Example
from irispbt.training.rendering import paste_occluders
from irispbt.training.rendering.brushes import mix, to_grey
from irispbt.training.rendering.canvas import Canvas
from irispbt.training.rendering.spectacles import add_spectacles
from irispbt.training.truth import polar

_DILATIONS = 0.15, 0.75
_MISSHAPEN_SHARE = 0.5  # of changed pupils bulge to one side, as after surgery or injury


def add_occluders(view: Example, rng: np.random.Generator) -> Example:
    truth, labels = labelled(view)
    grey, covered = paste_occluders(view.image, truth.iris, truth.eyelids(), rng)
    return replace(view, image=grey, labels=np.where(covered & (labels == CLEAR), np.uint8(HIDDEN), labels))


def dilate(view: Example, rng: np.random.Generator) -> Example:
    """Stretch the iris along its radii, out to the nearest lid or limbus, which stay put."""
    truth, labels = labelled(view)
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

    y, x = np.indices(view.image.shape, np.float32) - np.array([pupil.y, pupil.x], np.float32)[:, None, None]
    distance = cv2.magnitude(x, y) + 1e-3
    radius = new_radius(x, y, distance)
    outer = pupil.radius + (distance - radius) * ((room - pupil.radius) / (room - radius))
    pull = np.where(distance < radius, pupil.radius / radius, np.where(distance < room, outer / distance, 1))
    maps = pupil.x + x * pull, pupil.y + y * pull
    grey = cv2.remap(view.image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    spokes = truth.pupil_edge - (pupil.x, pupil.y)
    reach = new_radius(spokes[:, 0], spokes[:, 1], np.hypot(*spokes.T))
    edge = (pupil.x, pupil.y) + spokes * reach[:, None] / pupil.radius
    truth = replace(truth, pupil=_least_squares_circle(edge), pupil_edge=edge)
    return replace(
        view, image=cast(Grey, grey), labels=cast(Grey, cv2.remap(labels, *maps, cv2.INTER_NEAREST)), truth=truth
    )


def _least_squares_circle(points: Floats) -> Circle:
    terms = np.column_stack([2 * points, np.ones(len(points))])
    x, y, offset = np.linalg.lstsq(terms, (points**2).sum(axis=1))[0].tolist()
    return Circle(x, y, math.sqrt(offset + x * x + y * y))


def retint(view: Example, rng: np.random.Generator) -> Example:
    """Darken the iris toward the pupil, as visible light does, or lift the pupil, as light near the lens does."""
    truth, labels = labelled(view)
    on_iris, grey = labels > 0, view.image.astype(np.float32)
    on_pupil = pupil_area(view)
    dark, light = (usual_level(view.image, area) for area in (on_pupil, on_iris))
    coverage = softened(on_iris | on_pupil, truth.iris.radius * rng.uniform(0.015, 0.05))
    contrast = 0.7 * 2 ** rng.uniform(-4, 0)
    level = dark + (light - dark) * rng.uniform(0, 0.6) * (1 - contrast)
    # Highlights keep their brightness, as glints do on any iris.
    tinted = level + (grey - dark) * contrast + np.maximum(grey - max(225, light), 0) * 6
    return replace(view, image=to_grey(grey + (np.minimum(tinted, 255) - grey) * coverage))


def add_glasses(view: Example, rng: np.random.Generator) -> Example:
    truth, labels = labelled(view)
    canvas = Canvas(labels.shape[1], labels.shape[0], complex(truth.iris.x, truth.iris.y), truth.iris.radius)
    grey, rim, glare = add_spectacles(canvas, view.image.astype(np.float32), rng)
    hidden = (np.maximum(rim, glare) > 0.4) & (labels == CLEAR)
    return replace(view, image=to_grey(mix(grey, 270, glare)), labels=np.where(hidden, np.uint8(HIDDEN), labels))


def paint_as_iso(view: Example, _: np.random.Generator) -> Example:
    truth, _labels = labelled(view)
    return replace(view, image=paint_surroundings(view.image, truth.iris, truth.eyelids()))
