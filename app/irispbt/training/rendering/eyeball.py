"""Pupil, iris and sclera, as if there were no lids."""

from dataclasses import dataclass

import cv2
import numpy as np

from irispbt.arrays import Mask
from irispbt.geometry import Circle
from irispbt.training.rendering.brushes import bell, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.coverings import add_arcus, add_cataract, add_contact_lens
from irispbt.training.rendering.iris_pattern import RAYS, RINGS, iris_pattern
from irispbt.training.rendering.scene import Scene

_PUPIL_HARMONICS = {2: 1.0, 3: 0.4, 4: 0.25, 7: 0.12}
"""Waves around the pupil's edge, and each one's weight: real pupils are mostly oval."""


@dataclass(frozen=True, eq=False)
class Eyeball:
    light: Layer
    cornea: Layer
    """The coverage of all that lies inside the limbus."""
    annulus: Mask
    """Between the pupil's edge and the limbus."""
    pupil: Circle


def paint_eyeball(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Eyeball:
    arcus_rng, cataract_rng, lens_rng = rng.spawn(3)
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
    ray, ring = angle * ((RAYS - 1) / (2 * np.pi)), depth * (RINGS - 1)
    channels = [cv2.remap(channel, ray, ring, cv2.INTER_LINEAR) for channel in strip.reshape(-1, RINGS, RAYS)]
    gain = np.reshape(channels, strip.shape[:-2] + depth.shape)
    # The cornea focuses side light on the far half of the iris.
    lit = 1 + scene.shading * (rng.normal(0, 0.6) * np.clip(u, -1, 1) + rng.normal(0.3, 0.5) * np.clip(v, -1, 1))
    iris: Layer = scene.iris_grey * np.asarray(gain, np.float32) * lit
    if scene.arcus:
        iris = add_arcus(scene, iris, from_centre, angle, arcus_rng)

    # The fade is widest at the top and bottom. As in labelled real eyes, its slow tail lies outside the limbus.
    fade = -to_limbus / (1 + rng.uniform(0, 0.6) * np.minimum(v * v, 1)) / scene.limbus_softness
    whiteness = mix(step(fade, 1), step(fade - 1.3, 1.3), rng.uniform(0, 0.45))
    light = mix(iris, _sclera(canvas, scene, from_centre, rng), whiteness)
    pupil: Layer = scene.pupil_grey * (1 + rng.uniform(0, 0.5) * bell(from_pupil, 0.6 * scene.dilation))
    pupil = pupil * scene.tints["pupil"]
    if scene.cataract:
        pupil = add_cataract(canvas, scene, pupil, from_pupil / scene.dilation, angle, cataract_rng)
    light = mix(light, pupil, step(-past_pupil, max(rng.uniform(0.005, 0.016), 0.5 / canvas.radius)))
    if scene.contact_lens is not None:
        light = add_contact_lens(canvas, scene, light, (u, v), scene.contact_lens * lit, lens_rng)

    centre = complex(canvas.to_pixels(np.array(_foreshorten(offset, scene.gaze))))
    circle = Circle(centre.real, centre.imag, scene.dilation * canvas.radius)
    return Eyeball(light, step(to_limbus, 0.03), (past_pupil > 0) & (to_limbus >= 0), circle)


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
    if scene.palette is None:
        return grey
    flush = scene.redness * (0.25 + 0.45 * outward) * (1 + 0.3 * mottle(canvas, 0.4, rng.spawn(1)[0], stretch=2))
    blood = np.clip(flush + (2 * scene.veins + 0.5 * scene.redness) * veins, 0, 1)
    return grey * mix(scene.tints["sclera"], 0.85 * scene.tints["flesh"], blood)
