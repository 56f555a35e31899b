"""Where the parts of a labelled eye lie in its picture, for painting on them."""

from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask, Scores
from irispbt.geometry import Circle, Parabola
from irispbt.training.example import Example
from irispbt.training.truth import Truth, convex_fill

_CORNER = 2.3  # iris radii from the centre


def labelled(view: Example) -> tuple[Truth, Grey]:
    return cast(Truth, view.truth), cast(Grey, view.labels)


def pupil_area(view: Example) -> Mask:
    disc = convex_fill(cast(Truth, view.truth).pupil_edge, view.image.shape[:2])
    return disc if view.labels is None else disc & (view.labels == 0)


def radii_from(circle: Circle, shape: tuple[int, ...]) -> Scores:
    x, y = (
        ((np.arange(length) - at) / circle.radius).astype(np.float32)
        for length, at in ((shape[1], circle.x), (shape[0], circle.y))
    )
    return cast(Scores, np.sqrt(x * x + (y * y)[:, None]))


def past_lids(truth: Truth, shape: tuple[int, ...]) -> tuple[Scores, Scores, Mask]:
    """Iris radii above the upper lid and below the lower, and the columns between the eye's corners."""
    iris, lids, x = truth.iris, truth.eyelids(), np.arange(shape[1])
    y = np.arange(shape[0], dtype=np.float32)[:, None] / np.float32(iris.radius)
    upper, lower = (
        ((lid.a * (x - lid.b) ** 2 + lid.c) / iris.radius).astype(np.float32)
        for found, sign in ((lids.upper, 1), (lids.lower, -1))
        for lid in [found or Parabola(sign * 0.22 / iris.radius, iris.x, iris.y - sign * 1.05 * iris.radius)]
    )
    return upper - y, y - lower, (upper < lower + 0.2) & (np.abs(x - iris.x) < _CORNER * iris.radius)


def softened(area: Mask, sigma: float) -> Scores:
    return cast(Scores, cv2.GaussianBlur(area.astype(np.float32), (0, 0), max(sigma, 0.3)))


def usual_level(image: Grey, area: Mask) -> float:
    levels = image[area][::5]
    return float(np.median(levels)) if levels.size else 0.0
