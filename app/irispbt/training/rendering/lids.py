"""The almond-shaped opening between the lids."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from irispbt.geometry import Eyelids, Parabola
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.scene import Scene

UPPER, LOWER = -1, 1
"""The sign of v on the far side of each lid's margin."""

_EYEBALL_RADIUS = 1.7  # iris radii from the centre of rotation to the iris
_LEAST_CURVATURE = 0.01  # per iris radius; keeps a parabola's vertex finite


@dataclass(frozen=True)
class Lid:
    """A margin that runs from one corner of the eye to the other."""

    side: int
    middle: float
    """The u midway between the corners."""
    half_width: float
    shape: tuple[float, ...]
    """v as a polynomial, highest power first, in a position that is −1 and 1 at the corners."""
    reach: float = 1.4
    """The position past which the margin runs level."""

    def position(self, u: Layer) -> Layer:
        return (u - self.middle) * (1 / self.half_width)

    def v(self, u: Layer) -> Layer:
        # Far past the corners the polynomial would turn back and open a second eye.
        position = np.clip(self.position(u), -self.reach, self.reach)
        v = np.zeros_like(position)
        for coefficient in self.shape:
            v = v * position + coefficient
        return v

    def point(self, position: float) -> complex:
        u = self.middle + self.half_width * position
        return complex(u, float(self.v(np.array(u))))

    def beyond(self, canvas: Canvas) -> Layer:
        """Each pixel's vertical distance into the lid; negative on the side of the opening."""
        return self.side * (canvas.v - self.v(canvas.u))

    def parabola(self, canvas: Canvas) -> Parabola:
        """The best parabola, in pixels, for the stretch that spans the iris."""
        u = np.linspace(-1, 1, 21)
        points = canvas.to_pixels(u + 1j * self.v(u))
        curvature = -self.side * np.polyfit(points.real, points.imag, 2)[0]
        a = -self.side * max(curvature, _LEAST_CURVATURE / canvas.radius)
        slope, level = np.polyfit(points.real, points.imag - a * points.real**2, 1)
        return Parabola(float(a), float(-slope / (2 * a)), float(level - slope**2 / (4 * a)))


@dataclass(frozen=True)
class Opening:
    upper: Lid
    lower: Lid

    @classmethod
    def of(cls, scene: Scene, rng: np.random.Generator) -> Self:
        half_width = rng.uniform(2.0, 2.6) * scene.opening_width
        middle = float(np.clip(rng.normal(0, 0.15) - _EYEBALL_RADIUS * np.sin(np.radians(scene.gaze[0])), -0.9, 0.9))
        middle *= min(scene.opening_width, 1) ** 2
        tilt = rng.normal(0, 0.09)
        if scene.side:
            # The inner corner lies lower than the outer, and further from the iris.
            tilt, middle = 0.8 * tilt + 0.11 * scene.nose, middle + 0.08 * scene.nose
        usual_sag = rng.uniform(0.3, 0.85)
        corners = scene.lower_lid - (usual_sag if scene.lower_sag is None else scene.lower_sag)
        at_iris = -middle / half_width

        def lid(side: int, v_at_iris: float, skew: float) -> Lid:
            arch = np.polymul([-1, 0, 1], [skew, 1])
            if scene.side:
                # The lids draw together early around the tear lake, and meet bluntly at the temple.
                arch = np.polymul(arch, [-0.25 * scene.nose, 0.04, 0, 1])
            depth = (v_at_iris - corners - tilt * at_iris) / np.polyval(arch, at_iris)
            shape = tuple(np.polyadd(depth * arch, [tilt, corners]).tolist())
            return Lid(side, middle, half_width, shape, 1.15 if scene.side else Lid.reach)

        upper_skew, lower_skew = rng.uniform(-0.25, 0.25, 2)
        if scene.side:
            # The upper lid peaks toward the nose, and the lower one dips toward the temple.
            upper_skew, lower_skew = 0.6 * upper_skew + 0.1 * scene.nose, 0.6 * lower_skew - 0.12 * scene.nose
        upper_v = scene.lower_lid - scene.openness * (scene.lower_lid + scene.upper_lid)
        upper_skew = lower_skew + scene.openness * (upper_skew - lower_skew)
        return cls(lid(UPPER, upper_v, upper_skew), lid(LOWER, scene.lower_lid, lower_skew))

    def eyelids(self, canvas: Canvas) -> Eyelids:
        return Eyelids(self.upper.parabola(canvas), self.lower.parabola(canvas))
