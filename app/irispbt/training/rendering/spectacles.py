"""A spectacle's rim, and the glare on its lens."""

import numpy as np

from irispbt.training.rendering.brushes import bell, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.glints import draw_spots


def add_spectacles(
    canvas: Canvas, grey: Layer, rng: np.random.Generator, rim_tint: Layer | float = 1.0
) -> tuple[Layer, Layer, Layer]:
    """The picture behind a lens, the rim's coverage, and the coverage of the glare still to be added."""
    half_height = rng.uniform(1.6, 2.8)
    u = (canvas.u - rng.normal(0, 0.5)) / rng.uniform(3, 4.2)
    v = (canvas.v - rng.normal(0.2, 0.45)) / half_height
    past_lens = (np.sqrt(np.sqrt(np.square(u * u) + np.square(v * v))) - 1) * half_height
    rim = step(rng.uniform(0.04, 0.2) - np.abs(past_lens), rng.uniform(0.02, 0.08))

    veil = bell(np.hypot(canvas.u - rng.normal(0, 1.2), canvas.v - rng.normal(0, 0.8)), rng.uniform(0.6, 2))
    grey = mix(grey, 255, rng.uniform(0, 0.22) * veil * step(-past_lens, 0.05))
    grey = mix(grey, rim_tint * (rng.uniform(10, 70) if rng.random() < 0.7 else rng.uniform(150, 240)), rim)

    count = rng.integers(1, 4)
    centres = rng.uniform(0.6, 2.0) * np.exp(2j * np.pi * rng.random()) + 0.5 * (rng.normal(0, 1, (count, 2)) @ [1, 1j])
    glare = draw_spots(canvas, centres, rng.uniform(0.06, 0.28, count), rng.uniform(0.8, 1.6), bloom=0.24)
    return grey, rim, glare


def broad_glare(canvas: Canvas, half_width: float, rng: np.random.Generator) -> Layer:
    """The coverage of a lamp, a screen or a window mirrored in a lens, in the haze that it spreads."""
    centre = rng.uniform(0.5, 1.2 + half_width) * np.exp(2j * np.pi * rng.random()).item()
    u, v = (canvas.u - centre.real) / half_width, (canvas.v - centre.imag) / (half_width * rng.uniform(0.45, 1.2))
    u, v = u + rng.normal(0, 0.25) * v, v + rng.normal(0, 0.15) * u * u
    is_lamp = rng.random() < 0.5
    distance = np.sqrt(u * u + v * v) if is_lamp else np.maximum(np.abs(u), np.abs(v))
    view = 1.0 if is_lamp else np.clip(rng.uniform(0.15, 0.8) + 0.1 * mottle(canvas, 0.4, rng), 0, 1)
    core = view * step(1 - distance + 0.04 * mottle(canvas, 0.25, rng), rng.uniform(0.03, 0.25))
    coverage: Layer = np.maximum(core, rng.uniform(0.03, 0.24) * bell(distance, 1.9))
    return coverage
