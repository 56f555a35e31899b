"""Eyeliner and eye shadow, on the skin. `above` and `below` are each pixel's distance into either lid."""

import numpy as np

from irispbt.training.rendering.brushes import bell, blur, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.lids import Opening
from irispbt.training.rendering.scene import Scene
from irispbt.training.rendering.strands import draw_strands


def add_eye_shadow(
    scene: Scene, skin: Layer, position: Layer, above: Layer, below: Layer, rng: np.random.Generator
) -> Layer:
    lids = step(rng.uniform(0.4, 1.2) - above, 0.3) * step(rng.uniform(-0.1, 0.45) - below, 0.18)
    powder = lids * bell(np.square(position + 0.15 * scene.nose), 1.2)
    return mix(
        skin, np.asarray(skin.mean() * rng.uniform(0.15, 1) * scene.tints["eye_shadow"]), scene.eye_shadow * powder
    )


def add_eyeliner(
    canvas: Canvas, scene: Scene, skin: Layer, opening: Opening, above: Layer, below: Layer, rng: np.random.Generator
) -> Layer:
    """Carbon black, so it is as dark in infrared. It thickens toward the temple, where it may end in a wing."""
    temple = -scene.nose or 1
    outward = temple * opening.upper.position(canvas.u)
    swell = np.clip(1 + rng.uniform(0.1, 0.6) * outward, 0.2, 2) * (1 + 0.08 * mottle(canvas, 0.2, rng))
    smudge = max(rng.uniform(0.015, 0.08), 0.5 / canvas.radius)
    line = step(scene.eyeliner * swell - above, smudge) * (above > below) * (scene.eyeliner > 0)
    if scene.lower_eyeliner:
        # Kohl fills the wet rim too; a pencil leaves it bare.
        bare = -0.2 if rng.random() < 0.55 else rng.uniform(0.06, 0.15)
        lower = step(max(bare, 0) + scene.lower_eyeliner * swell - below, smudge) * step(below - bare, 0.03)
        line = np.maximum(line, lower * (below >= above))
    line = line * step(1.03 - np.abs(outward), 0.06)
    if scene.eyeliner and rng.random() < 0.5:
        root, corner = (np.array([opening.upper.point(temple * at) - 0.6j * scene.eyeliner]) for at in (0.8, 1.05))
        tip = corner + rng.uniform(0.4, 1) * (temple - 1j * rng.uniform(0.2, 0.8))
        wing = draw_strands(canvas, root, corner, tip, np.array([1.6 * scene.eyeliner]))
        line = np.maximum(line, blur(wing, 0.6 * smudge * canvas.radius))
    return skin * (1 - rng.uniform(0.72, 0.96) * line)
