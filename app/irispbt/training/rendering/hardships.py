"""What makes an eye hard to segment, and how often the hard series has it."""

from dataclasses import replace

import numpy as np

from irispbt.training.rendering.colouring import random_hue
from irispbt.training.rendering.palette import Hue
from irispbt.training.rendering.scene import Scene

_WIDEST_GAZE = 50  # degrees
_CATARACTS: list[Hue] = [(190, 200, 210), (225, 225, 220), (190, 190, 160), (200, 155, 85)]
_PRINTS: list[Hue] = [(85, 125, 170), (100, 140, 105), (140, 142, 148), (160, 115, 65), (130, 105, 160)]


def add_hardships(scene: Scene, rng: np.random.Generator) -> Scene:
    """Those of one group exclude each other; the groups are independent."""
    for group in _GROUPS:
        chosen = int(np.searchsorted(np.cumsum(list(group.values())), rng.random()))
        if chosen < len(group):
            scene = list(group)[chosen](scene, rng)
    return scene


def _recolour(scene: Scene, **hues: Hue) -> Scene:
    return replace(scene, palette=replace(scene.palette, **hues)) if scene.palette else scene


def _eyeliner(scene: Scene, rng: np.random.Generator) -> Scene:
    return replace(
        scene,
        eyeliner=rng.uniform(0.1, 0.42),
        lower_eyeliner=rng.uniform(0.06, 0.3) if rng.random() < 0.65 else 0.0,
        mascara=rng.random(),
        eye_shadow=rng.uniform(0.2, 0.9) if rng.random() < 0.4 else 0.0,
    )


def _mascara(scene: Scene, rng: np.random.Generator) -> Scene:
    return replace(scene, mascara=rng.uniform(0.5, 1), eye_shadow=rng.uniform(0.2, 0.9) if rng.random() < 0.6 else 0.0)


def _bare_lids(scene: Scene, rng: np.random.Generator) -> Scene:
    """No lashes mark the margin, and the skin may be as grey as the iris."""
    like_iris = max(scene.iris_grey * rng.uniform(0.85, 1.25), 0.3 * scene.skin_grey)
    return replace(
        scene,
        lash_count=0 if rng.random() < 0.7 else int(rng.integers(1, 20)),
        lash_line=rng.uniform(0, 0.12),
        lid_shadow=rng.uniform(0, 0.25),
        tear_line=rng.uniform(0, 0.2),
        skin_grey=like_iris if rng.random() < 0.5 else scene.skin_grey * rng.uniform(0.6, 1),
        openness=rng.uniform(0.45, 0.85) if rng.random() < 0.5 else 1.0,
    )


def _cataract(scene: Scene, rng: np.random.Generator) -> Scene:
    arcus = rng.uniform(0.3, 0.8) if rng.random() < 0.2 else 0.0
    scene = replace(scene, cataract=rng.uniform(0.2, 1), arcus=arcus)
    return _recolour(scene, cataract=random_hue(rng, _CATARACTS[rng.integers(len(_CATARACTS))], 0.03))


def _bright_pupil(scene: Scene, rng: np.random.Generator) -> Scene:
    """A lamp beside the lens lights the retina: red in a flash, and up to white in infrared."""
    grey = rng.uniform(45, 125) if scene.palette else min(scene.iris_grey * rng.uniform(1.1, 2.2), 235)
    scene = replace(scene, pupil_grey=grey, lamp="spot", lamp_offset=rng.uniform(0, 0.2))
    return _recolour(scene, pupil=(220, rng.uniform(35, 100), rng.uniform(35, 80)))


def _arcus(scene: Scene, rng: np.random.Generator) -> Scene:
    return replace(scene, arcus=rng.uniform(0.4, 0.95), dilation=min(scene.dilation, 0.55))


def _two_tone(scene: Scene, rng: np.random.Generator) -> Scene:
    lightest = min(max(1.15 * scene.sclera_grey / scene.iris_grey, 1.25), 1.7)
    inner, sector = (rng.uniform(0.45, 0.78) if rng.random() < 0.6 else rng.uniform(1.2, lightest) for _ in range(2))
    scene = replace(
        scene,
        inner_tone=inner if rng.random() < 0.8 else 1.0,
        sector_tone=sector if rng.random() < 0.25 else 1.0,
        collarette=rng.uniform(-0.45, 0.8 * (lightest - 1)),
    )
    return _recolour(scene, inner_iris=random_hue(rng, (150, 100, 55), 0.08))


def _contact_lens(scene: Scene, rng: np.random.Generator) -> Scene:
    # A wider pupil would lie behind the print, where its label could not be seen.
    scene = replace(scene, contact_lens=scene.sclera_grey * rng.uniform(0.2, 0.75), dilation=min(scene.dilation, 0.48))
    return _recolour(scene, contact_lens=random_hue(rng, _PRINTS[rng.integers(len(_PRINTS))]))


def _mirrored_room(scene: Scene, rng: np.random.Generator) -> Scene:
    """Rarer in infrared, where only daylight is bright enough."""
    return replace(scene, room=rng.uniform(0.35, 1)) if scene.palette or rng.random() < 0.3 else scene


def _spectacles(scene: Scene, rng: np.random.Generator) -> Scene:
    return replace(scene, spectacles=True, glare=rng.uniform(0.35, 1.3) if rng.random() < 0.55 else 0.0)


def _far_gaze(scene: Scene, rng: np.random.Generator) -> Scene:
    """Mostly sideways. The lids follow the eye up and down, but only part of the way."""
    direction = rng.uniform(0, 2 * np.pi) if rng.random() < 0.55 else rng.normal(np.pi * rng.integers(2), 0.25)
    gaze = rng.uniform(25, _WIDEST_GAZE) * complex(np.cos(direction), np.sin(direction))
    down = gaze.imag / _WIDEST_GAZE
    # The iris's long axis grows as it flattens, since its mean radius is the unit.
    longer = 2 / (1 + float(np.cos(np.radians(abs(gaze)))))
    return replace(
        scene,
        gaze=(gaze.real, gaze.imag),
        upper_lid=longer * max(scene.upper_lid - 0.25 * abs(down), 0.3),
        lower_lid=longer * max(scene.lower_lid - 0.35 * down, 0.35),
        lower_sag=rng.uniform(0.35, 0.7) + 0.15 * down,
    )


def _mid_blink(scene: Scene, rng: np.random.Generator) -> Scene:
    return replace(scene, openness=rng.uniform(0.45, 0.8), lash_droop=rng.uniform(0.4, 1))


def _slit(scene: Scene, rng: np.random.Generator) -> Scene:
    """From a squint, which raises the lower lid, to the last of a blink."""
    lower_lid, gap = rng.uniform(0.15, 0.85), rng.uniform(0.15, 0.6)
    openness = min(gap / (scene.upper_lid + lower_lid), 1)
    sag = lower_lid * rng.uniform(0.2, 0.8)
    return replace(scene, lower_lid=lower_lid, lower_sag=sag, openness=openness, lash_droop=rng.uniform(0.2, 1))


def _closed(scene: Scene, rng: np.random.Generator) -> Scene:
    return replace(scene, openness=0.0, lower_lid=rng.uniform(0.1, 0.6), lash_droop=rng.uniform(0.6, 1.1))


_GROUPS = (
    {_eyeliner: 0.1, _mascara: 0.05, _bare_lids: 0.09},
    {_cataract: 0.07, _bright_pupil: 0.06},
    {_arcus: 0.06, _two_tone: 0.1, _contact_lens: 0.06},
    {_mirrored_room: 0.2},
    {_spectacles: 0.12},
    {_far_gaze: 0.11},
    {_mid_blink: 0.07, _slit: 0.055, _closed: 0.05},
)
"""Each hardship's chance."""
