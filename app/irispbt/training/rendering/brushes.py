"""Soft shapes, noise and mixing: what every layer is painted with."""

import cv2
import numpy as np

from irispbt.arrays import Grey
from irispbt.training.rendering.canvas import Canvas, Layer

# Beyond this many widths a bell is 0 to any eye, and denormal floats would slow every later step.
_BELL_REACH = 5.0


def step(distance: Layer, width: float) -> Layer:
    """Rises smoothly from 0 to 1, passing 0.5 where `distance` is 0."""
    risen: Layer = 0.5 + 0.5 * np.tanh(distance * (1 / width))
    return risen


def bell(distance: Layer, width: float) -> Layer:
    """1 where `distance` is 0, and 1/e at `width` from there."""
    height: Layer = np.exp(-np.minimum(np.square(distance * (1 / width)), _BELL_REACH**2))
    return height


def mix(under: Layer | float, over: Layer | float, coverage: Layer | float) -> Layer:
    return np.asarray(under + (over - under) * coverage)


def blur(layer: Layer, sigma: float) -> Layer:
    if layer.ndim == 3:
        return np.stack([blur(channel, sigma) for channel in layer])
    return np.asarray(cv2.GaussianBlur(layer, (0, 0), sigma), np.float32) if sigma > 0 else layer


def smooth_noise(shape: tuple[int, ...], cells: tuple[float, float], rng: np.random.Generator) -> Layer:
    """Noise of about unit deviation with about `cells` (rows, columns) independent values."""
    coarse = rng.standard_normal((int(cells[0]) + 2, int(cells[1]) + 2), np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC), np.float32)


def mottle(canvas: Canvas, grain: float, rng: np.random.Generator, stretch: float = 1.0) -> Layer:
    """Noise over the frame, in blotches `grain` iris radii tall and `stretch` times as wide."""
    pixels = max(grain * canvas.radius, 1.0)
    return smooth_noise((canvas.height, canvas.width), (canvas.height / pixels, canvas.width / pixels / stretch), rng)


def to_grey(layer: Layer) -> Grey:
    grey: Grey = np.rint(np.clip(layer, 0, 255)).astype(np.uint8)
    return grey
