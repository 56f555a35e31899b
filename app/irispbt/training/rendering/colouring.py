"""Random skin, irises and light, of every shade."""

from dataclasses import replace

import numpy as np

from irispbt.training.rendering.palette import WHITE, Hue, Palette
from irispbt.training.rendering.scene import Scene

_SKINS = np.array([(238, 202, 196), (228, 168, 156), (214, 154, 124), (180, 120, 94), (128, 82, 62), (78, 52, 44)])
"""From fair to dark, as a camera records them."""
_AMBER: Hue = (140, 104, 66)
_IRISES: list[tuple[float, Hue, tuple[float, float], Hue | None]] = [
    # Share, hue, range of grey over the sclera's, and the hue that may ring the pupil
    (0.27, (52, 38, 34), (0.07, 0.18), None),  # near black
    (0.27, (100, 64, 48), (0.14, 0.32), None),  # brown
    (0.11, (112, 96, 72), (0.24, 0.46), _AMBER),  # hazel
    (0.09, (104, 112, 96), (0.28, 0.56), _AMBER),  # green
    (0.11, (120, 126, 130), (0.28, 0.66), _AMBER),  # grey
    (0.15, (100, 120, 145), (0.28, 0.7), (135, 130, 115)),  # blue
]
_SCLERAS = np.array([(205, 208, 218), (222, 204, 202), (224, 192, 182), (220, 190, 150)])
"""From a child's bluish white to yellowed."""


def random_hue(rng: np.random.Generator, near: Hue = WHITE, spread: float = 0.05) -> Hue:
    red, green, blue = np.multiply(near, rng.lognormal(0, spread, 3)).tolist()
    return red, green, blue


def random_skin(rng: np.random.Generator) -> Hue:
    return random_hue(rng, _between(_SKINS, rng.random() ** 1.4), 0.025)


def random_colouring(scene: Scene, rng: np.random.Generator) -> Scene:
    """The scene with a palette, and the greys that go with it."""
    skin = random_skin(rng)
    exposure = rng.triangular(0.55, 1.05, 1.2)
    # Cameras expose for the face, so dark skin is lifted part of the way.
    skin_grey = exposure * (45 + 0.84 * float(np.mean(skin)))
    sclera = exposure * rng.uniform(160, 255)
    _, hue, greys, inner = _IRISES[rng.choice(len(_IRISES), p=[kind[0] for kind in _IRISES])]
    iris = sclera * rng.uniform(*greys)
    warmth = rng.normal(0.02, 0.07)
    light = (np.exp(warmth), 1, np.exp(-1.3 * warmth))
    palette = Palette(
        iris=random_hue(rng, hue),
        inner_iris=random_hue(rng, inner) if inner and rng.random() < 0.5 else None,
        pupil=random_hue(rng, spread=0.1),
        sclera=random_hue(rng, _between(_SCLERAS, rng.triangular(0, 0.35, 1)), 0.015),
        skin=skin,
        flesh=random_hue(rng, (1.12 * skin[0], 0.88 * skin[1], skin[2]), 0.03),
        hair=random_hue(rng, (80, 60, 46)),
        eye_shadow=random_hue(rng, (120, 95, 100), 0.22),
        surroundings=random_hue(rng, (210, 225, 250), 0.09),
        light=random_hue(rng, light, 0.16 if rng.random() < 0.06 else 0.015),
    )
    return replace(
        scene,
        palette=palette,
        skin_grey=skin_grey,
        sclera_grey=sclera,
        iris_grey=iris,
        pupil_grey=min(sclera * rng.uniform(0.03, 0.16), iris * rng.uniform(0.5, 0.95)),
        limbal_ring=rng.triangular(0, 0.2, 0.6),
        redness=rng.uniform(0.4, 1) if rng.random() < 0.15 else rng.uniform(0, 0.35),
    )


def _between(hues: np.ndarray, share: float) -> Hue:
    red, green, blue = (float(np.interp(share, np.linspace(0, 1, len(hues)), channel)) for channel in hues.T)
    return red, green, blue
