"""The frame being painted, and the eye's own coordinates on it.

A point of the eye is the complex number u + iv: in iris radii from the iris's centre, before roll,
with v running down.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Layer = NDArray[np.floating]
"""One value per pixel: a grey, a gain, a distance, or a coverage from 0 to 1.

Light in colour has shape (3, H, W), so that every (H, W) gain and coverage broadcasts over it.
"""
Points = NDArray[np.inexact]


@dataclass(frozen=True)
class Canvas:
    width: int
    height: int
    centre: complex
    """The iris's centre, in pixels."""
    radius: float
    roll: float = 0.0
    """In radians."""

    def to_pixels(self, points: Points) -> Points:
        pixels: Points = self.centre + self.radius * np.exp(1j * self.roll) * points
        return pixels

    def blank(self) -> Layer:
        return np.zeros((self.height, self.width), np.float32)

    @cached_property
    def u(self) -> Layer:
        return self._project(self.roll)

    @cached_property
    def v(self) -> Layer:
        return self._project(self.roll + np.pi / 2)

    def _project(self, angle: float) -> Layer:
        x = (np.arange(self.width) - self.centre.real) * np.cos(angle) / self.radius
        y = (np.arange(self.height) - self.centre.imag) * np.sin(angle) / self.radius
        along: Layer = x.astype(np.float32) + y.astype(np.float32)[:, None]
        return along
