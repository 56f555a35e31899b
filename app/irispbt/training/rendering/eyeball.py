"""Pupil, iris and sclera, as if there were no lids."""

from dataclasses import dataclass

import cv2
import numpy as np

from irispbt.arrays import Mask
from irispbt.geometry import Circle
from irispbt.training.rendering.brushes import bell, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.iris_pattern import RAYS, RINGS, iris_pattern
from irispbt.training.rendering.scene import Scene

_PUPIL_HARMONICS = {2: 1.0, 3: 0.4, 4: 0.25, 7: 0.12}
"""Waves around the pupil's edge, and each one's weight: real pupils are mostly oval."""


@dataclass(frozen=True, eq=False)
class Eyeball:
    grey: Layer
    annulus: Mask
    """Between the pupil's edge and the limbus."""
    pupil: Circle


def paint_eyeball(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Eyeball:
    u, v = _facing_camera(canvas, scene.gaze)
    offset = complex(*scene.pupil_offset)
    from_centre = np.sqrt(u * u + v * v)
    from_pupil, angle = (np.asarray(part, np.float32) for part in cv2.cartToPolar(u - offset.real, v - offset.imag))
    waves = sum(
        weight * np.cos(order * angle + rng.uniform(0, 2 * np.pi)) for order, weight in _PUPIL_HARMONICS.items()
    )
    past_pupil = from_pupil - scene.dilation * (1 + scene.pupil_irregularity * waves)
    to_limbus = 1 - from_centre

    depth = np.clip(past_pupil / np.maximum(past_pupil + to_limbus, 1e-3), 0, 1)
    strip = iris_pattern(scene, rng)
    gain = cv2.remap(strip, angle * ((RAYS - 1) / (2 * np.pi)), depth * (RINGS - 1), cv2.INTER_LINEAR)
    # The cornea focuses side light on the far half of the iris.
    lit = 1 + scene.shading * (rng.normal(0, 0.6) * np.clip(u, -1, 1) + rng.normal(0.3, 0.5) * np.clip(v, -1, 1))
    iris = scene.iris_grey * np.asarray(gain, np.float32) * lit

    # The fade is widest at the top and bottom. As in labelled real eyes, its slow tail lies outside the limbus.
    fade = -to_limbus / (1 + rng.uniform(0, 0.6) * np.minimum(v * v, 1)) / scene.limbus_softness
    whiteness = mix(step(fade, 1), step(fade - 1.3, 1.3), rng.uniform(0, 0.45))
    grey = mix(iris, _sclera(canvas, scene, from_centre, rng), whiteness)
    pupil = scene.pupil_grey * (1 + rng.uniform(0, 0.5) * bell(from_pupil, 0.6 * scene.dilation))
    grey = mix(grey, pupil, step(-past_pupil, max(rng.uniform(0.005, 0.016), 0.5 / canvas.radius)))

    centre = complex(canvas.to_pixels(np.array(_foreshorten(offset, scene.gaze))))
    return Eyeball(
        grey, (past_pupil > 0) & (to_limbus >= 0), Circle(centre.real, centre.imag, scene.dilation * canvas.radius)
    )


def _foreshorten(point: complex, gaze: tuple[float, float]) -> complex:
    """Where a point of the iris's plane appears. The mean of the ellipse's two axes stays 1."""
    toward = complex(*gaze)
    squeeze = np.cos(np.radians(abs(toward)))
    axis = np.exp(1j * np.angle(toward))
    local = point / axis
    return complex(axis * complex(squeeze * local.real, local.imag) * 2 / (1 + squeeze))


def _facing_camera(canvas: Canvas, gaze: tuple[float, float]) -> tuple[Layer, Layer]:
    """Each pixel's place in the iris's own plane, where the limbus is the unit circle."""
    across, down = _foreshorten(1, gaze), _foreshorten(1j, gaze)
    (a, b), (c, d) = np.linalg.inv([[across.real, down.real], [across.imag, down.imag]]).tolist()
    return a * canvas.u + b * canvas.v, c * canvas.u + d * canvas.v


def _sclera(canvas: Canvas, scene: Scene, from_centre: Layer, rng: np.random.Generator) -> Layer:
    outward = np.clip(from_centre - 1, 0, 1.3)
    curving_away = 1 - rng.uniform(0.03, 0.3) * outward * outward
    side_light = 1 + rng.normal(0, 0.4) * scene.shading * np.clip(canvas.u, -2, 2)
    veins = bell(mottle(canvas, 0.16, rng, stretch=2.5), 0.14) * step(mottle(canvas, 0.3, rng) + outward - 0.8, 0.6)
    grey: Layer = (
        scene.sclera_grey * curving_away * side_light * (1 - scene.veins * veins + 0.015 * mottle(canvas, 0.2, rng))
    )
    return grey
