"""Lashes, brows and stray hairs, each as a coverage."""

import numpy as np

from irispbt.training.rendering.brushes import blur
from irispbt.training.rendering.canvas import Canvas, Layer, Points
from irispbt.training.rendering.lids import Lid
from irispbt.training.rendering.scene import Scene
from irispbt.training.rendering.strands import draw_strands

HAIR_COVERAGE = 0.3
"""A pixel is labelled as hair when more of it than this is covered."""


def upper_lashes(canvas: Canvas, scene: Scene, lid: Lid, rim: float, rng: np.random.Generator) -> Layer:
    return _lashes(canvas, lid, rim, scene.lash_count, scene.lash_length, scene.lash_width, scene.lash_droop, rng)


def lower_lashes(canvas: Canvas, scene: Scene, lid: Lid, rim: float, rng: np.random.Generator) -> Layer:
    count = int(scene.lash_count * rng.uniform(0.2, 0.5))
    return _lashes(canvas, lid, rim, count, 0.8 * scene.lash_length, 0.75 * scene.lash_width, rng.uniform(0, 0.3), rng)


def _lashes(
    canvas: Canvas,
    lid: Lid,
    rim: float,
    count: int,
    length: float,
    width: float,
    droop: float,
    rng: np.random.Generator,
) -> Layer:
    position = np.sort(rng.uniform(-0.92, 0.92, count))
    u = lid.middle + lid.half_width * position
    roots: Points = u + 1j * (lid.v(u) + lid.side * (rim + rng.uniform(0, 0.09, count)))
    lengths = length * rng.uniform(0.45, 1.25, count) * (1 - 0.35 * position**2)

    # A lash leaves the lid toward the eye and the camera, fans out sideways, then curls away.
    clumps = np.unique(np.floor(u / rng.uniform(0.08, 0.22)), return_inverse=True)[1]
    fan = rng.uniform(0.6, 1.3) * position + rng.normal(0, 0.3) + rng.normal(0, 0.2, count)[clumps]
    hang = droop + rng.normal(0, 0.12, count)[clumps] + rng.normal(0, 0.1, count)
    bends = roots + lengths * (0.35 * fan + rng.normal(0, 0.08, count) - 1j * lid.side * (0.05 + 0.6 * hang))
    tips = roots + lengths * (fan + rng.normal(0, 0.12, count) - 1j * lid.side * (2 * hang - 0.95))
    # Wet lashes stick together at their tips.
    tips += rng.uniform(0, 0.7) * (tips[np.searchsorted(clumps, clumps)] - tips)
    coverage = draw_strands(canvas, roots, bends, tips, width * rng.uniform(0.6, 1.3, count))
    # They stand in front of the plane of focus.
    return blur(coverage, canvas.radius * rng.uniform(0.002, 0.009))


def brow(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    count = int(rng.integers(60, 260))
    u = rng.uniform(-3.2, 3.2, count)
    sweep = rng.choice([-1, 1])
    roots = u + 1j * (0.07 * u**2 - rng.uniform(2.3, 3.4) + rng.normal(0, 0.25, count))
    reach = rng.uniform(0.3, 0.8, count) * (sweep + 1j * (0.18 * sweep * u - 0.15 + rng.normal(0, 0.2, count)))
    coverage = draw_strands(canvas, roots, roots + reach / 2 - 0.06j, roots + reach, np.full(count, scene.lash_width))
    return blur(coverage, canvas.radius * rng.uniform(0.005, 0.02))


def stray_hairs(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    count = scene.stray_hairs
    roots = rng.normal(0, 1.5) + rng.normal(0, 0.7, count) - 4j
    tips = roots + rng.normal(0, 1) + rng.normal(0, 0.5, count) + 1j * rng.uniform(2, 6, count)
    bends = (roots + tips) / 2 + rng.normal(0, 0.6, count)
    coverage = draw_strands(canvas, roots, bends, tips, rng.uniform(0.015, 0.04, count))
    return blur(coverage, canvas.radius * rng.uniform(0.004, 0.015))
