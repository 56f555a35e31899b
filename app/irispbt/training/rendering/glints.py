"""Specular reflections, each as a coverage."""

import numpy as np

from irispbt.training.rendering.brushes import blur, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer, Points
from irispbt.training.rendering.lids import Opening
from irispbt.training.rendering.scene import Lamp, Scene

GLINT_COVERAGE = 0.25
"""A pixel is labelled as a reflection when it is taken further than this toward white."""


def draw_spots(canvas: Canvas, centres: Points, radii: Layer, stretch: float = 1.0, bloom: float = 0.1) -> Layer:
    """Bright discs, `stretch` times as wide as tall, each in a halo of strength `bloom`."""
    coverage = canvas.blank()
    for centre, pixel, radius in zip(centres.tolist(), canvas.to_pixels(centres).tolist(), radii.tolist(), strict=True):
        reach = 4 * radius * canvas.radius * max(stretch, 1) + 2
        box = np.s_[
            max(int(pixel.imag - reach), 0) : max(int(pixel.imag + reach), 0),
            max(int(pixel.real - reach), 0) : max(int(pixel.real + reach), 0),
        ]
        distance = np.hypot((canvas.u[box] - centre.real) / stretch, canvas.v[box] - centre.imag) / radius
        spot = np.maximum(step(1 - distance, 0.15 + 0.4 / (radius * canvas.radius)), bloom * step(1.8 - distance, 0.9))
        np.maximum(coverage[box], spot, out=coverage[box])
    return coverage


def lamp_reflection(canvas: Canvas, lamp: Lamp, centre: complex, rng: np.random.Generator, size: float = 1) -> Layer:
    match lamp:
        case "none":
            return canvas.blank()
        case "window":
            return _window(canvas, centre, rng)
        case "spot":
            offsets, radius = np.zeros(1, complex), rng.uniform(0.03, 0.1)
        case "pair":
            offsets, radius = np.array([-1 + 0j, 1]) * rng.uniform(0.06, 0.17), rng.uniform(0.025, 0.05)
        case "ring":
            count = rng.choice([6, 8, 8, 12])
            offsets = rng.uniform(0.13, 0.21) * np.exp(2j * np.pi * (np.arange(count) + rng.random()) / count)
            radius = rng.uniform(0.025, 0.045)
    radii = size * radius * rng.uniform(0.85, 1.15, len(offsets))
    return draw_spots(canvas, centre + offsets, radii, rng.uniform(0.85, 1.25), rng.uniform(0.03, 0.2))


def _window(canvas: Canvas, centre: complex, rng: np.random.Generator) -> Layer:
    """Panes bent by the cornea, with the view through them."""
    u, v = canvas.u - centre.real, canvas.v - centre.imag
    u, v = u + rng.normal(0, 0.25) * v, v - 0.5 * u * u + rng.normal(0, 0.2) * u
    half_width, half_height = rng.uniform(0.07, 0.33), rng.uniform(0.06, 0.2)
    panes = step(np.minimum(half_width - np.abs(u), half_height - np.abs(v)), rng.uniform(0.01, 0.03))
    bars = 1 - rng.choice([0.0, 0.8]).item() * step(0.014 - np.abs(u - rng.normal(0, 0.06)), 0.008)
    view = np.clip(rng.uniform(0.5, 1.1) + rng.uniform(0, 0.25) * mottle(canvas, 0.1, rng), 0, 1)
    coverage: Layer = panes * bars * view * step(1 - np.hypot(canvas.u, canvas.v), 0.03)
    return coverage


def mirrored_room(canvas: Canvas, rng: np.random.Generator) -> Layer:
    """Windows and walls, or the sky over a skyline, as a convex mirror bends them, behind the photographer."""
    u, v = canvas.u - rng.normal(0, 0.12), canvas.v - rng.normal(0, 0.12)
    bulge = 1 + 0.9 * np.minimum(u * u + v * v, 2)
    u, v = u * bulge, v * bulge
    edge = max(rng.uniform(0.015, 0.07), 0.7 / canvas.radius)
    view = rng.uniform(0.03, 0.15) * step(mottle(canvas, 0.25, rng), 0.5)
    if rng.random() < 0.35:
        skyline = rng.normal(0, 0.15) + 0.12 * mottle(canvas, 0.2, rng)
        view = mix(view, rng.uniform(0.35, 0.8), step(skyline - v, edge) * step(v + rng.uniform(0.6, 1.3), 0.2))
    else:
        for _ in range(rng.integers(1, 4)):
            across, down = u - rng.normal(0, 0.55), v - rng.normal(-0.2, 0.3)
            pane = np.minimum(rng.uniform(0.12, 0.5) - np.abs(across), rng.uniform(0.15, 0.5) - np.abs(down))
            bars = np.minimum(np.abs(across), np.abs(down - rng.normal(0, 0.2))) - rng.uniform(-0.04, 0.03)
            view = mix(view, rng.uniform(0.4, 1), step(np.minimum(pane, bars), edge))
    figure = step(rng.uniform(0, 0.25) - np.hypot(u - rng.normal(0, 0.15), 0.45 * (v - 0.2)), edge)
    coverage: Layer = np.clip(view * (1 - 0.9 * figure) * (1 + 0.15 * mottle(canvas, 0.1, rng)), 0, 1)
    return coverage


def wet_sparkles(canvas: Canvas, scene: Scene, opening: Opening, rng: np.random.Generator) -> Layer:
    """Light caught by the tears along each lid, and by oil on the skin."""
    coverage = canvas.blank()
    for lid, most in ((opening.lower, 12), (opening.upper, 9)):
        count = rng.binomial(most, scene.wetness)
        u = rng.normal(0, 0.3) + rng.normal(0, rng.uniform(0.08, 0.4), count)
        centres = u + 1j * (lid.v(u) - lid.side * rng.uniform(0, 0.03) + rng.normal(0, 0.008, count))
        spots = draw_spots(canvas, centres, rng.uniform(0.006, 0.018, count), stretch=rng.uniform(1, 2.5))
        coverage = np.maximum(coverage, spots)
    if scene.side and scene.openness > 0.5:
        # Tears pool at the inner corner.
        pool_rng = rng.spawn(1)[0]
        count, pool = pool_rng.binomial(6, scene.wetness), pool_rng.uniform(0.7, 0.92) * scene.nose
        middle = (opening.upper.point(pool) + 2 * opening.lower.point(pool)) / 3
        drops = middle + pool_rng.normal(0, 0.06, (count, 2)) @ [1, 1j]
        coverage = np.maximum(coverage, draw_spots(canvas, drops, pool_rng.uniform(0.012, 0.04, count), 0.8))
    return coverage


def skin_sheen(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    oily = step(mottle(canvas, 0.7, rng, stretch=2) - 2 + scene.wetness, 0.5)
    return blur(scene.wetness * oily * step(mottle(canvas, 0.025, rng, stretch=1.6) - 1.2, 0.3), 0.4)
