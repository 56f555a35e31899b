"""The head around the eye: the shade of its socket, and where it ends."""

import numpy as np

from irispbt.training.rendering.brushes import bell, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.lids import Opening
from irispbt.training.rendering.scene import Scene


def socket_shading(canvas: Canvas, scene: Scene, opening: Opening, rng: np.random.Generator) -> Layer:
    """A gain: hollows under the brow and beside the nose, a lit cheek and bridge, and a temple that turns away."""
    inward, v = (scene.nose or 1) * (canvas.u - opening.upper.middle), canvas.v
    beside_nose = bell(inward - rng.uniform(2.3, 3), rng.uniform(0.6, 1.1)) * bell(v + 0.4, rng.uniform(1.2, 2.2))
    under_brow = bell(v + rng.uniform(1.4, 2.1) - 0.09 * inward * inward, 0.7) * bell(inward - 0.7, 2.8)
    trough = bell(v - rng.uniform(1.7, 2.3) + 0.2 * np.square(inward + 0.3), rng.uniform(0.2, 0.5))
    bridge = bell(inward - rng.uniform(4.4, 5.4) + 0.12 * v, 0.9)
    cheek = bell(v - 3.2, 1.1) * bell(inward + 0.6, 2.2)
    shade = (
        rng.uniform(0.2, 0.6) * beside_nose
        + rng.uniform(0.05, 0.5) * under_brow
        + rng.uniform(0.05, 0.3) * trough * bell(inward - 1, 1.9)
        + rng.uniform(0, 0.7) * step(-inward - 4, 1.2)
        - rng.uniform(-0.1, 0.3) * bridge
        - rng.uniform(0, 0.25) * cheek
    )
    gain: Layer = np.exp(-scene.socket * shade)
    return gain


def add_background(canvas: Canvas, scene: Scene, light: Layer, edge: float, rng: np.random.Generator) -> Layer:
    """Hair, or whatever is behind the head, from `edge` outward."""
    outward = -(scene.nose or 1) * canvas.u
    past = outward - edge + rng.normal(0, 0.15) * canvas.v + rng.uniform(0, 0.04) * np.square(canvas.v)
    if rng.random() < 0.6:
        locks = mottle(canvas, 3, rng, stretch=0.03)
        hair = rng.uniform(0.08, 0.6) * scene.skin_grey * (1 + 0.25 * locks) * scene.tints["hair"]
        return mix(light, hair, step(past + 0.15 * locks, 0.2))
    behind = rng.uniform(10, 240) * (1 + 0.2 * mottle(canvas, 1.5, rng)) * scene.tints["surroundings"]
    return mix(light, behind, step(past, rng.uniform(0.04, 0.2)))
