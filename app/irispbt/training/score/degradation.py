"""The ways in which a capture goes wrong, each from a harmless amount to a ruinous one. Lengths are in iris radii."""

from collections.abc import Callable
from typing import Any, cast

import cv2
import numpy as np

from irispbt.arrays import Grey
from irispbt.geometry import Circle
from irispbt.segmentation.result import Segmentation
from irispbt.training.augmentation.eye import add_glasses, add_occluders, dilate
from irispbt.training.augmentation.lid import move_a_lid
from irispbt.training.example import Example
from irispbt.training.rendering.brushes import to_grey
from irispbt.training.truth import truth_from_region

_KEPT = 2.3, 1.8  # across and down from the iris's centre. The rest of a frame would only cost time
_SECOND_FAULT_SHARE, _NOISY_SHARE = 0.25, 0.4
_DEPTH = 0.2  # of the iris behind the limbus, as it appears through the cornea

Fault = Callable[[Grey, Circle, np.random.Generator], Grey]


def degrade(grey: Grey, found: Segmentation, rng: np.random.Generator) -> Grey:
    """One or two faults, in the order in which light meets them, and often a noisier sensor."""
    iris: Circle = found.iris
    left, top = (
        max(0, round(centre - kept * iris.radius)) for centre, kept in zip((iris.x, iris.y), _KEPT, strict=True)
    )
    box = np.s_[top : round(iris.y + _KEPT[1] * iris.radius), left : round(iris.x + _KEPT[0] * iris.radius)]
    grey, iris = grey[box].copy(), Circle(iris.x - left, iris.y - top, iris.radius)

    chances = np.array([*_OF_THE_EYE.values(), *_OF_THE_CAMERA.values()])
    count = 1 + (rng.random() < _SECOND_FAULT_SHARE)
    chosen = rng.choice(len(chances), count, replace=False, p=chances / chances.sum())
    changes = [change for index, change in enumerate(_OF_THE_EYE) if index in chosen]
    if changes and (truth := truth_from_region(region := found.region[box].copy())):
        view = Example(grey, truth, region.astype(np.uint8))
        for change in changes:
            view = change(view, rng) if view.truth else view
        grey = view.image
    for index, fault in enumerate(_OF_THE_CAMERA, len(_OF_THE_EYE)):
        if index in chosen:
            grey = fault(grey, iris, rng)
    return _add_noise(grey, rng) if rng.random() < _NOISY_SHARE else grey


def _heading(rng: np.random.Generator) -> Any:
    """A unit vector. Eyes and heads move sideways more often than not."""
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else rng.normal(0, 0.15)
    return np.array([np.cos(angle), np.sin(angle)])


def _look_aside(grey: Grey, iris: Circle, rng: np.random.Generator) -> Grey:
    """The eye is foreshortened, and what lies behind the cornea slides against the limbus."""
    angle, (across, down) = np.radians(rng.uniform(15, 60)), _heading(rng).tolist()
    y, x = np.indices(grey.shape, np.float32) - np.array([iris.y, iris.x], np.float32)[:, None, None]
    pull = (x * across + y * down) * float(1 / np.cos(angle) - 1)
    inside = np.maximum(0, 1 - ((x + pull * across) ** 2 + (y + pull * down) ** 2) / iris.radius**2)
    pull += float(_DEPTH * iris.radius * np.tan(angle)) * inside
    maps = (np.asarray(at, np.float32) for at in (iris.x + x + pull * across, iris.y + y + pull * down))
    return cast(Grey, cv2.remap(grey, next(maps), next(maps), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _defocus(grey: Grey, iris: Circle, rng: np.random.Generator) -> Grey:
    """A lens spreads a point into a disc, whose rim its other faults soften."""
    spread, softness = iris.radius * rng.uniform(0.01, 0.08), rng.uniform(0.2, 1)
    radius = round(2 * spread * np.sqrt(1 - softness**2))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2).astype(np.float32)
    return cast(Grey, cv2.GaussianBlur(cv2.filter2D(grey, -1, disc / disc.sum()), (0, 0), spread * softness))


def _move(grey: Grey, iris: Circle, rng: np.random.Generator) -> Grey:
    half = iris.radius * rng.uniform(0.02, 0.22)
    path, end = np.zeros((2 * round(half) + 1,) * 2, np.float32), half * _heading(rng)
    start, stop = (np.rint(round(half) + sign * end).astype(int).tolist() for sign in (-1, 1))
    cv2.line(path, start, stop, (1,))
    return cast(Grey, cv2.filter2D(grey, -1, path / path.sum()))


def _interlace(grey: Grey, iris: Circle, rng: np.random.Generator) -> Grey:
    shift = np.column_stack([np.eye(2), iris.radius * rng.uniform(0.01, 0.3) * _heading(rng)])
    later = cv2.warpAffine(grey, shift, grey.shape[::-1], flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    later[::2] = grey[::2]
    return cast(Grey, later)


def _cut_off(grey: Grey, iris: Circle, rng: np.random.Generator) -> Grey:
    """The frame ends on the iris, at the right or at the bottom."""
    reach = iris.radius * rng.uniform(0.3, 1)
    return (grey[:, : round(iris.x + reach)] if rng.random() < 0.6 else grey[: round(iris.y + reach)]).copy()


def _change_distance(grey: Grey, iris: Circle, rng: np.random.Generator) -> Grey:
    scale = 20 * 2 ** rng.uniform(0, 3) / iris.radius
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cast(Grey, cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method))


def _expose(grey: Grey, _: Circle, rng: np.random.Generator) -> Grey:
    """Too dark, veiled by stray light, or burnt out."""
    gain = 2 ** rng.uniform(-3.5, 1.3)
    veil = max(0, 1 - gain) * max(0, rng.uniform(-200, 200))
    return _add_noise(cast(Grey, cv2.convertScaleAbs(grey, alpha=gain, beta=veil)), rng, most=3)


def _compress(grey: Grey, _: Circle, rng: np.random.Generator) -> Grey:
    encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, round(2 ** rng.uniform(2, 6))])[1]
    return cast(Grey, cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))


def _add_noise(grey: Grey, rng: np.random.Generator, most: float = 14) -> Grey:
    noise = rng.standard_normal(grey.shape, np.float32)
    if rng.random() < 0.25:  # grain, as demosaicing leaves it
        noise = 2 * np.asarray(cv2.GaussianBlur(noise, (0, 0), 0.7), np.float32)
    return to_grey(grey + noise * (most ** rng.random()))


# Each with how often it is drawn.
_OF_THE_EYE = {dilate: 1.0, move_a_lid: 2.0, add_occluders: 0.5, add_glasses: 0.5}
_OF_THE_CAMERA: dict[Fault, float] = {
    _look_aside: 1,
    _defocus: 3,
    _move: 3,
    _interlace: 1.5,
    _cut_off: 0.4,
    _change_distance: 1.5,
    _expose: 1.5,
    _compress: 0.5,
}
