"""What clouds or covers the iris and the pupil: arcus, cataract and patterned contact lenses."""

import cv2
import numpy as np

from irispbt.training.rendering.brushes import bell, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.palette import gains
from irispbt.training.rendering.scene import Scene

_ARCUS_HUE = (190, 200, 212)


def add_arcus(scene: Scene, iris: Layer, from_centre: Layer, angle: Layer, rng: np.random.Generator) -> Layer:
    """Fat in the cornea: it starts at the top and bottom, fades inward, and leaves a clear strip at the limbus."""
    outer = rng.uniform(0.92, 0.99)
    inner = outer - rng.uniform(0.09, 0.22) * (1 - rng.uniform(0, 0.3) * np.cos(2 * angle))
    band = step(from_centre - inner, rng.uniform(0.03, 0.08)) * (1 - 0.75 * step(from_centre - outer, 0.025))
    around = 1 - rng.uniform(0, 0.45) * np.square(np.cos(angle + rng.normal(0, 0.3)))
    pale = scene.sclera_grey * rng.uniform(0.65, 0.92) * (gains(_ARCUS_HUE) if scene.palette else 1.0)
    return mix(iris, pale, scene.arcus * band * around)


def add_cataract(
    canvas: Canvas, scene: Scene, pupil: Layer, from_middle: Layer, angle: Layer, rng: np.random.Generator
) -> Layer:
    """A dense nucleus, spokes and flakes, in the iris's shadow. `from_middle` is 1 at the pupil's edge."""
    nucleus = 1 - rng.uniform(0, 0.5) * step(from_middle - rng.uniform(0.5, 0.9), 0.3)
    waves = sum(np.cos(int(order) * angle + rng.uniform(0, 2 * np.pi)) for order in rng.integers(3, 14, 3))
    spokes = rng.uniform(0, 0.1) * waves * np.minimum(from_middle, 1)
    flakes = rng.uniform(0.02, 0.15) * mottle(canvas, rng.uniform(0.05, 0.2), rng)
    shadow = 1 - rng.uniform(0, 0.5) * bell(1 - from_middle, 0.18) * (0.5 - 0.5 * np.sin(angle + rng.normal(0, 0.7)))
    cloud = np.clip(scene.cataract * nucleus * (1 + spokes + flakes) * shadow, 0, 1)
    return mix(pupil, scene.sclera_grey * scene.tints["cataract"], cloud)


def add_contact_lens(
    canvas: Canvas, scene: Scene, light: Layer, place: tuple[Layer, Layer], ink: Layer, rng: np.random.Generator
) -> Layer:
    """A ring of printed dots and rays, dark at its rim, on a clear lens a little wider than the cornea.

    `place` is each pixel's in the iris's plane.
    """
    u, v = place[0] - rng.normal(0, 0.012), place[1] - rng.normal(0.005, 0.012)
    radius, angle = (np.asarray(part, np.float32) for part in cv2.cartToPolar(u, v))
    rays = sum(np.cos(int(order) * angle + rng.uniform(0, 2 * np.pi)) for order in rng.integers(14, 60, 3))
    density = step(radius - rng.uniform(0.56, 0.68) + rng.uniform(0.01, 0.04) * rays, rng.uniform(0.03, 0.1))
    pitch = 2 * np.pi / max(rng.uniform(0.05, 0.09), 2.5 / canvas.radius)
    dots = step(np.cos(pitch * u) + np.cos(pitch * v) + 3.6 * density - rng.uniform(2.2, 3.2), 0.6)
    inside = step(1 - radius, max(0.015, 0.5 / canvas.radius))
    printed = ink * (1 + rng.uniform(0.02, 0.13) * rays) * scene.tints["contact_lens"]
    light = mix(light, printed, rng.uniform(0.65, 0.95) * dots * density * inside)
    rim = rng.uniform(0.2, 0.8) * step(radius - rng.uniform(0.8, 0.92) + 0.012 * rays, 0.04) * inside
    return mix(light, 0, rim + rng.uniform(0, 0.14) * bell(radius - rng.uniform(1.14, 1.24), 0.02))
