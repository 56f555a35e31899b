"""From light to pixels."""

import cv2
import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.training.rendering.brushes import blur, mix, smooth_noise, to_grey
from irispbt.training.rendering.canvas import Layer
from irispbt.training.rendering.scene import Scene

_CHROMA_GRAIN = 3  # pixels; demosaicing and compression smear false colour


def photograph(light: Layer, scene: Scene, rng: np.random.Generator) -> tuple[Grey, Colour | None]:
    """The luma, and the colour if the light has any."""
    image = blur(light, scene.blur)
    if scene.flare:
        image = mix(image, image.mean(axis=(-2, -1), keepdims=True), scene.flare)
    if scene.sharpening:
        image = image + scene.sharpening * (image - blur(image, 2.0))
    height, width = shape = image.shape[-2:]
    image = image + scene.noise * rng.standard_normal(shape, np.float32)
    if image.ndim == 2:
        return to_grey(image), None
    for red_or_blue in image[::2]:
        red_or_blue += scene.chroma_noise * smooth_noise(shape, (height / _CHROMA_GRAIN, width / _CHROMA_GRAIN), rng)
    colour = np.stack(list(to_grey(image)), axis=-1)
    return np.asarray(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), np.uint8), colour
