"""The iris's pattern, as an unwrapped strip: rows run from the pupil to the limbus."""

import numpy as np

from irispbt.training.rendering.brushes import bell, mix, smooth_noise, step
from irispbt.training.rendering.canvas import Layer
from irispbt.training.rendering.scene import Scene

RINGS, RAYS = 56, 448


def iris_pattern(scene: Scene, rng: np.random.Generator) -> Layer:
    """A gain around 1, of shape (RINGS, RAYS), with the iris's hues in front if it has any."""

    def noise(rings: float, rays: float) -> Layer:
        return smooth_noise((RINGS, RAYS), (rings, rays), rng)

    depth = np.linspace(0, 1, RINGS, dtype=np.float32)[:, None]
    past_collarette = depth - rng.uniform(0.2, 0.45) - 0.04 * noise(0, 30)
    fibres = 0.6 * noise(rng.uniform(3, 9), rng.uniform(110, 220)) + 0.4 * noise(5, 60)
    crypts = step(noise(rng.uniform(6, 14), rng.uniform(35, 90)) - rng.uniform(0.8, 1.6), 0.25)
    trabeculae = bell(noise(7, rng.uniform(30, 70)), 0.3)
    near = (
        rng.uniform(0.4, 1.1) * fibres
        - rng.uniform(0.8, 2.8) * crypts * bell(past_collarette, 0.35)
        + rng.uniform(-0.8, 1.3) * trabeculae * bell(past_collarette, 0.3)
        + rng.uniform(0, 0.9) * bell(past_collarette, 0.07)
    )
    furrows = step(noise(26, 7) - 1.0, 0.3) * bell(depth - 0.75, 0.18)
    freckles = step(noise(7, 36) - 2.2, 0.2)
    everywhere = (
        0.3 * noise(4, 14) + 0.3 * noise(28, 200) - rng.uniform(0, 1.2) * furrows - rng.uniform(0, 2) * freckles
    )
    pattern = near * (0.2 + 0.8 * step(scene.texture_reach - depth, 0.2)) + everywhere

    zones = rng.normal(0, 0.09) * step(-past_collarette, 0.1) + rng.normal(-0.05, 0.1) * (depth - 0.5)
    ruff = rng.uniform(0, 0.45) * bell(depth, rng.uniform(0.02, 0.07))
    rim = scene.limbal_ring * bell(1 - depth, rng.uniform(0.12, 0.35))
    gain = np.exp(scene.texture * pattern + zones) * (1 - ruff) * (1 - rim)
    gain = gain * _pigment(scene, past_collarette, fibres, rng.spawn(1)[0])
    # The strip's ends do not match, so they fade into its middle, which has no seam.
    seam = bell(RAYS / 2 - np.abs(np.arange(RAYS, dtype=np.float32) - RAYS / 2), RAYS / 60)
    return mix(gain, np.roll(gain, RAYS // 2, axis=-1), seam)


def _pigment(scene: Scene, past_collarette: Layer, fibres: Layer, rng: np.random.Generator) -> Layer:
    """The zones of a two-tone iris, which fray along its fibres."""
    inner = step(rng.uniform(0, 0.15) - past_collarette + rng.uniform(0.01, 0.08) * fibres, rng.uniform(0.02, 0.14))
    turns = np.abs(np.linspace(0, 1, RAYS, dtype=np.float32) - rng.uniform(0.1, 0.9))
    sector = step(rng.uniform(0.04, 0.17) - turns + 0.01 * fibres, 0.012) * (scene.sector_tone != 1)
    ridge = scene.collarette * bell(past_collarette, rng.uniform(0.04, 0.11)) * (1 + 0.3 * fibres)
    tone = mix(1, scene.inner_tone, inner) * mix(1, scene.sector_tone, sector) * (1 + ridge)
    pigment: Layer = tone * mix(scene.tints["iris"], scene.tints["inner_iris"], np.maximum(inner, sector))
    return pigment
