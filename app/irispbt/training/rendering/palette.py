"""The hues of an eye in visible light."""

from dataclasses import dataclass

import numpy as np

from irispbt.training.rendering.canvas import Layer

Hue = tuple[float, float, float]
"""Red, green and blue, on any scale: only their ratios count."""

WHITE: Hue = (1, 1, 1)
_LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Palette:
    """How light each part is stays with the scene's greys."""

    iris: Hue = (110, 70, 45)
    inner_iris: Hue | None = None
    """Inside the collarette, and in a sector. None is the rest's hue."""
    pupil: Hue = WHITE
    """Red for red-eye."""
    cataract: Hue = WHITE
    contact_lens: Hue = (90, 130, 150)
    sclera: Hue = (220, 205, 198)
    skin: Hue = (215, 160, 135)
    flesh: Hue = (210, 125, 120)
    """The caruncle, the lids' wet rims and the veins."""
    hair: Hue = (70, 55, 45)
    eye_shadow: Hue = (120, 90, 120)
    surroundings: Hue = (200, 220, 255)
    """What the cornea and spectacles mirror, and what lies behind the head."""
    light: Hue = WHITE


def gains(hue: Hue) -> Layer:
    """Turns a grey layer into red, green and blue layers of the same luma."""
    return np.asarray(np.divide(hue, _LUMA @ hue), np.float32).reshape(3, 1, 1)


@dataclass(frozen=True)
class Tints:
    """A palette as gains, by part. Without a palette each is 1, so grey layers stay grey and cost no more."""

    palette: Palette | None

    def __getitem__(self, part: str) -> Layer | float:
        if self.palette is None:
            return 1.0
        return gains(getattr(self.palette, part) or self.palette.iris)
