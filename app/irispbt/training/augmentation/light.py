"""An eye in the other kind of light: a colour photo turned grey, or an infrared one given colour."""

from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Grey
from irispbt.training.augmentation.parts import past_lids, pupil_area, usual_level
from irispbt.training.example import Example
from irispbt.training.rendering.brushes import to_grey

_LUMA, _RED = np.array([0.299, 0.587, 0.114]), np.array([1.0, 0, 0])
# The palest and darkest of each, in RGB.
_SKINS = np.array([(240, 200, 180), (90, 55, 40)])
_SCLERAS = np.array([(230, 225, 225), (150, 125, 105)])
_IRISES = np.array(
    [[(130, 85, 45), (28, 18, 16)]] * 3 + [[(135, 160, 185), (55, 70, 85)], [(140, 140, 95), (65, 62, 40)]]
)
_TINT_SHARE = 0.15
_GLINT = 235


def in_light(view: Example, in_colour: bool, rng: np.random.Generator) -> Example:
    if view.is_colour == in_colour:
        return view
    if not in_colour:
        mix = _LUMA + (_RED - _LUMA) * max(0, rng.uniform(-1, 1))
        return replace(view, image=cast(Grey, cv2.transform(view.image, mix[None])))
    if view.truth is None or view.labels is None or rng.random() < _TINT_SHARE:
        # An infrared camera with a colour sensor, whose cast varies over the frame.
        cast_of_light = np.exp(rng.normal(0, 0.15, 3) + rng.normal(0, 0.04, (3, 3, 3))).astype(np.float32)
        return replace(view, image=to_grey(view.image[..., None] * cv2.resize(cast_of_light, view.image.shape[::-1])))

    above, below, columns = past_lids(view.truth, view.labels.shape)
    parts = ((above < 0) & (below < 0) & columns).astype(np.uint8)
    parts[view.labels > 0], parts[pupil_area(view)] = 2, 3
    skin, sclera, iris = (
        pale + (dark - pale) * rng.random() for pale, dark in (_SKINS, _SCLERAS, _IRISES[rng.integers(len(_IRISES))])
    )
    colours = np.array([skin, sclera, iris, iris.min() * rng.uniform(0.2, 0.8, 1).repeat(3)])
    levels = np.array([usual_level(view.image[::2, ::2], parts[::2, ::2] == part) for part in range(len(colours))])
    gains = (colours / np.maximum(levels, 25)[:, None]).astype(np.float32).take(parts, axis=0)
    coloured = to_grey(view.image[..., None] * cv2.GaussianBlur(gains, (0, 0), 0.3 + 0.015 * view.truth.iris.radius))
    glints = (view.image > _GLINT) & (parts > 1)
    coloured[glints] = view.image[glints, None]
    return replace(view, image=coloured)
