"""What cameras do to a picture: exposure, uneven light, blur, sharpening, noise and compression."""

from dataclasses import replace
from functools import cache
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Colour, Grey, Scores
from irispbt.training.example import Example
from irispbt.training.rendering.brushes import to_grey

_NOISE_SIDE = 1500
_LEVELS = np.arange(256, dtype=np.float32) / 255


def adjust_exposure(view: Example, rng: np.random.Generator) -> Example:
    tones = 255 * rng.uniform(0.8, 1.1) * _LEVELS ** (2 ** rng.normal(0, 0.2))
    return replace(view, image=cast(Grey, cv2.LUT(_balance(view.image, 0.04, rng), to_grey(tones))))


def degrade(view: Example, rng: np.random.Generator) -> Example:
    radius = view.truth.iris.radius if view.truth else min(view.image.shape[:2]) / 4
    light = cast(Scores, cv2.LUT(_balance(view.image, 0.14, rng), _response(rng)))
    height, width = light.shape[:2]
    channels = light.reshape(height, width, -1)
    if rng.random() < 0.5:
        field = np.exp(rng.normal(0, 0.05 + 0.55 * rng.random() ** 2, (3, 3))).astype(np.float32)
        field /= field[1, 1] ** 0.7  # the camera is exposed for the eye
        channels *= cv2.resize(field, (width, height), interpolation=cv2.INTER_LINEAR)[..., None]
    light = _focus(light, radius, rng)
    if rng.random() < 0.6:
        top, left = (rng.integers(_NOISE_SIDE - length) for length in (height, width + 2))
        strength = float(light[::8, ::8].std()) * 0.33 * rng.random() ** 3 + 0.5
        noise = _noise(bool(rng.random() < 0.5))[top : top + height, left:]
        for index, channel in enumerate(np.moveaxis(light.reshape(height, width, -1), 2, 0)):
            channel += strength * noise[:, index : index + width]
    return replace(view, image=_compress(to_grey(light), rng))


def _balance(image: Grey | Colour, spread: float, rng: np.random.Generator) -> Grey | Colour:
    """Another white balance and saturation."""
    if image.ndim == 2:
        return image
    saturation = np.exp(2 * spread * rng.standard_normal())
    mixing = np.exp(spread * rng.standard_normal((3, 1))) * (saturation * np.eye(3) + (1 - saturation) / 3)
    return cast(Colour, cv2.transform(image, mixing))


def _response(rng: np.random.Generator) -> Scores:
    kind, curve = rng.random(), _LEVELS ** (2 ** rng.normal(0, 0.5))
    if kind < 0.2:  # very dark, with glints that still saturate
        black, white = rng.uniform(0, 25), rng.uniform(45, 110)
        return cast(Scores, black + (white - black) * curve + (rng.random() < 0.5) * 150 * _LEVELS**60)
    if kind < 0.35:  # washed out
        black, white = rng.uniform(40, 130), rng.uniform(220, 340)
    else:
        black, white = rng.uniform(-20, 30), rng.uniform(150, 300)
    return cast(Scores, black + (white - black) * curve)


def _focus(light: Scores, radius: float, rng: np.random.Generator) -> Scores:
    kind = rng.random()
    if kind < 0.35:
        return cast(Scores, cv2.GaussianBlur(light, (0, 0), 0.4 + radius * 0.06 * rng.random() ** 2))
    if kind < 0.43:
        length = 1 + 2 * round(radius * rng.uniform(0.02, 0.08))
        return cast(Scores, cv2.blur(light, (length, 1) if rng.random() < 0.6 else (1, length)))
    if kind < 0.55:
        return light + rng.uniform(0.3, 1.5) * (light - cv2.GaussianBlur(light, (0, 0), rng.uniform(1, 2.5)))
    return light


@cache
def _noise(grainy: bool) -> Scores:
    """Drawn once and cropped at random, which is far quicker than drawing afresh."""
    noise = np.random.default_rng(0).standard_normal((_NOISE_SIDE, _NOISE_SIDE), np.float32)
    return cast(Scores, 2.5 * cv2.GaussianBlur(noise, (0, 0), 0.9)) if grainy else noise


def _compress(grey: Grey, rng: np.random.Generator) -> Grey:
    kind = rng.random()
    if kind < 0.25:
        encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 90))])[1]
    elif kind < 0.27 and grey.ndim == 2 and min(grey.shape) >= 64:  # rarely, as it is slow
        encoded = cv2.imencode(".jp2", grey, [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, int(rng.integers(15, 100))])[1]
    else:
        return grey
    return cast(Grey, cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
