"""Lashes, brows and stray hairs, each as a coverage."""

from dataclasses import replace

import numpy as np

from irispbt.training.rendering.brushes import blur, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer, Points
from irispbt.training.rendering.lids import Lid
from irispbt.training.rendering.scene import Scene
from irispbt.training.rendering.strands import draw_strands

HAIR_COVERAGE = 0.3
"""A pixel is labelled as hair when more of it than this is covered."""


def upper_lashes(canvas: Canvas, scene: Scene, lid: Lid, rim: float, rng: np.random.Generator) -> Layer:
    return _lashes(canvas, scene, lid, rim, rng)


def lower_lashes(canvas: Canvas, scene: Scene, lid: Lid, rim: float, rng: np.random.Generator) -> Layer:
    count = int(scene.lash_count * rng.uniform(0.2, 0.5))
    length, width = 0.8 * scene.lash_length, 0.75 * scene.lash_width
    finer = replace(scene, lash_count=count, lash_length=length, lash_width=width, lash_droop=rng.uniform(0, 0.3))
    return _lashes(canvas, finer, lid, rim, rng)


def _lashes(canvas: Canvas, scene: Scene, lid: Lid, rim: float, rng: np.random.Generator) -> Layer:
    count, droop = scene.lash_count, scene.lash_droop
    length, width = scene.lash_length * (1 + 0.4 * scene.mascara), scene.lash_width * (1 + 0.9 * scene.mascara)
    position = np.sort(rng.uniform(-0.92, 0.92, count))
    if scene.side:
        # None grow beside the tear lake.
        position = 0.9 * position - 0.13 * scene.nose
    u = lid.middle + lid.half_width * position
    roots: Points = u + 1j * (lid.v(u) + lid.side * (rim + rng.uniform(0, 0.09, count)))
    lengths = length * rng.uniform(0.45, 1.25, count) * (1 - 0.35 * position**2) * (1 - 0.4 * scene.nose * position)

    # A lash leaves the lid toward the eye and the camera, fans out sideways, then curls away.
    clumps = np.unique(np.floor(u / rng.uniform(0.08, 0.22)), return_inverse=True)[1]
    fan = rng.uniform(0.6, 1.3) * position + rng.normal(0, 0.3) + rng.normal(0, 0.2, count)[clumps]
    fan -= 0.25 * scene.nose
    hang = droop + rng.normal(0, 0.12, count)[clumps] + rng.normal(0, 0.1, count)
    bends = roots + lengths * (0.35 * fan + rng.normal(0, 0.08, count) - 1j * lid.side * (0.05 + 0.6 * hang))
    tips = roots + lengths * (fan + rng.normal(0, 0.12, count) - 1j * lid.side * (2 * hang - 0.95))
    # Wet lashes stick together at their tips.
    tips += rng.uniform(0, 0.7) * (tips[np.searchsorted(clumps, clumps)] - tips)
    coverage = draw_strands(canvas, roots, bends, tips, width * rng.uniform(0.6, 1.3, count))
    # They stand in front of the plane of focus.
    return blur(coverage, canvas.radius * rng.uniform(0.002, 0.009))


def brow(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    if scene.side:
        return _arched_brow(canvas, scene, rng)
    count = int(rng.integers(60, 260))
    u = rng.uniform(-3.2, 3.2, count)
    sweep = rng.choice([-1, 1])
    roots = u + 1j * (0.07 * u**2 - rng.uniform(2.3, 3.4) + rng.normal(0, 0.25, count))
    reach = rng.uniform(0.3, 0.8, count) * (sweep + 1j * (0.18 * sweep * u - 0.15 + rng.normal(0, 0.2, count)))
    coverage = draw_strands(canvas, roots, roots + reach / 2 - 0.06j, roots + reach, np.full(count, scene.lash_width))
    return blur(coverage, canvas.radius * rng.uniform(0.005, 0.02))


def _arched_brow(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    """Blunt and upright by the nose, thin and swept toward the temple."""
    height, thickness, arch = rng.uniform(2.3, 3.9), rng.uniform(0.3, 0.7), rng.uniform(0.03, 0.09)

    def spine(outward: Layer) -> Layer:
        return np.asarray(arch * np.square(outward - 0.8) - height)

    def half_width(outward: Layer) -> Layer:
        return np.asarray(thickness * np.clip(0.9 - 0.17 * outward, 0.1, 1.1))

    if canvas.v.min() > 1.3 - height:
        return canvas.blank()
    count = int(rng.integers(60, 260))
    outward = rng.uniform(-3.1, 3.6, count)
    roots = -scene.nose * outward + 1j * (spine(outward) + half_width(outward) * rng.normal(0.2, 0.55, count))
    rise = np.clip(0.3 - 0.2 * outward + 0.12 * np.minimum(outward, 0) ** 2, -0.5, 1.3) + rng.normal(0, 0.2, count)
    reach = rng.uniform(0.3, 0.8, count) * (-scene.nose * np.cos(rise) - 1j * np.sin(rise))
    hairs = draw_strands(canvas, roots, roots + reach / 2 - 0.06j, roots + reach, np.full(count, scene.lash_width))

    across = -scene.nose * canvas.u
    body = step(half_width(across) - np.abs(canvas.v - spine(across)), 0.2) * step(3.5 - np.abs(across - 0.4), 0.5)
    body = np.clip(scene.brow * body * (1 + 0.2 * mottle(canvas, 0.07, rng, stretch=4)), 0, 1)
    return 1 - (1 - body) * (1 - 0.8 * blur(hairs, canvas.radius * rng.uniform(0.005, 0.02)))


def stray_hairs(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    count = scene.stray_hairs
    roots = rng.normal(0, 1.5) + rng.normal(0, 0.7, count) - 4j
    tips = roots + rng.normal(0, 1) + rng.normal(0, 0.5, count) + 1j * rng.uniform(2, 6, count)
    bends = (roots + tips) / 2 + rng.normal(0, 0.6, count)
    coverage = draw_strands(canvas, roots, bends, tips, rng.uniform(0.015, 0.04, count))
    return blur(coverage, canvas.radius * rng.uniform(0.004, 0.015))
