"""Random scenes, ordinary or as hard as a model must cope with."""

from dataclasses import replace

import numpy as np

from irispbt.training.rendering import looks
from irispbt.training.rendering.hardships import add_hardships
from irispbt.training.rendering.scene import Scene

_LOOKS = {
    looks.in_colour: 0.35,
    looks.in_visible_light: 0.02,
    looks.in_near_infrared: 0.19,
    looks.under_a_ring_of_lamps: 0.09,
    looks.through_contrasty_scanner: 0.15,
    looks.from_a_headset: 0.2,
}
"""Each look's share of the hard series."""
_REFRACTION = 0.22  # iris radii that the cornea moves the pupil's image, per radian of gaze
_NASAL_SHIFT = 0.035  # iris radii from the iris's centre to the pupil's, on average

Shot = tuple[tuple[int, int], Scene]
"""A frame's (width, height) and what it shows."""


def ordinary_shot(rng: np.random.Generator) -> Shot:
    """An open eye before a near-infrared enrollment camera."""
    return (640, 480), Scene(
        iris_x=rng.uniform(260, 380),
        iris_y=rng.uniform(200, 280),
        iris_radius=rng.uniform(85, 125),
        roll=rng.normal(0, 4),
        dilation=rng.uniform(0.25, 0.55),
        gaze=(rng.normal(0, 5), rng.normal(0, 3)),
        upper_lid=rng.uniform(0.65, 1.05),
        lower_lid=rng.uniform(0.8, 1.1),
        lash_droop=rng.uniform(0, 0.75),
        iris_grey=rng.uniform(85, 135),
        skin_grey=rng.uniform(150, 210),
        texture=rng.uniform(0.1, 0.18),
        lamp=looks.random_lamp({"spot": 0.4, "pair": 0.4, "ring": 0.2}, rng),
        lamp_offset=rng.uniform(0, 0.35),
    )


def hard_shot(rng: np.random.Generator) -> Shot:
    """Any eye before any camera. Some are closed."""
    look = list(_LOOKS)[rng.choice(len(_LOOKS), p=list(_LOOKS.values()))]
    scene = add_hardships(look(_anatomy(rng), rng), rng)
    shift = np.add(scene.pupil_offset, _REFRACTION * (1 - scene.dilation) * np.radians(scene.gaze) * rng.uniform(0, 2))
    scene = replace(scene, pupil_offset=tuple(shift.tolist()))

    if look is looks.in_colour:
        width, radius = _wide_view(16, 42, 320, rng) if rng.random() < 0.68 else _close_view(36, 70, 240, 300, rng)
    elif look is looks.from_a_headset:
        width, radius = _close_view(45, 100, 280, 380, rng)
    elif rng.random() < (0.7 if look in (looks.under_a_ring_of_lamps, looks.through_contrasty_scanner) else 0.1):
        width, radius = _close_view(85, 110, 320, 350, rng)
    else:
        width, radius = _wide_view(26, 60, 420, rng) if rng.random() < 0.5 else _close_view(50, 105, 320, 420, rng)
    height = int(width * rng.uniform(0.7, 0.85))
    # A margin under one radius lets the frame cut the iris. Wide views keep both corners in.
    margin = radius * (0.6 if rng.random() < 0.15 else 1.05 if width < 6 * radius else 2.4)
    x, y = ((side - 1) / 2 + max(side / 2 - margin, 0) * rng.triangular(-1, 0, 1) for side in (width, height))
    roll = rng.uniform(-30, 30) if rng.random() < 0.15 else rng.normal(0, 5)
    # A small iris is already as soft as its pixels.
    blur = scene.blur * min(max(radius / 45, 0.7), 1)
    return (width, height), replace(scene, iris_x=x, iris_y=y, iris_radius=radius, roll=roll, blur=blur)


def _wide_view(least: float, most: float, widest: int, rng: np.random.Generator) -> tuple[int, float]:
    """A frame's width and an iris's radius, a sixth to a twelfth of it."""
    radii_across = rng.uniform(6, 12)
    radius = rng.uniform(least, min(most, widest / radii_across))
    return int(radius * radii_across), radius


def _close_view(least: float, most: float, narrowest: int, widest: int, rng: np.random.Generator) -> tuple[int, float]:
    return int(rng.integers(narrowest, widest + 1)), rng.uniform(least, most)


def _anatomy(rng: np.random.Generator) -> Scene:
    gaze_spread = 16 if rng.random() < 0.25 else 7
    hooded = rng.random() < 0.4
    # In old age the fold sags over the margin and the top of the pupil, and few lashes show.
    sagging = hooded and rng.random() < 0.35
    hood = rng.uniform(0, 0.05) if sagging else rng.uniform(0.06, 0.35)
    sided = Scene(side="L" if rng.random() < 0.5 else "R")
    return replace(
        sided,
        socket=rng.uniform(0, 0.5),
        sclera_shade=rng.uniform(0, 0.15),
        crease=rng.uniform(0, 0.18),
        brow=rng.uniform(0, 0.7),
        face_edge=rng.uniform(3.6, 6) if rng.random() < 0.3 else None,
        vignette=rng.random() if rng.random() < 0.45 else 0.0,
        dilation=rng.uniform(0.15, 0.75) if rng.random() < 0.35 else rng.triangular(0.22, 0.4, 0.6),
        pupil_offset=(rng.normal(_NASAL_SHIFT * sided.nose, 0.024), rng.normal(-0.01, 0.03)),
        pupil_irregularity=rng.uniform(0.03, 0.08) if rng.random() < 0.12 else rng.uniform(0, 0.03),
        gaze=(float(np.clip(rng.normal(0, gaze_spread), -38, 38)), rng.normal(0, 0.6 * gaze_spread)),
        upper_lid=rng.uniform(0.15, 0.7) if sagging else rng.triangular(0.25, 0.8, 1.25),
        lower_lid=rng.triangular(0.6, 0.95, 1.3),
        tear_line=rng.uniform(0, 0.3),
        hood=hood if hooded else None,
        wrinkles=rng.uniform(0.05, 0.25) if sagging or rng.random() < 0.2 else rng.uniform(0, 0.06),
        lash_count=int(rng.integers(5, 70) if sagging else rng.integers(50, 220)),
        lash_length=rng.uniform(0.15, 0.45) if sagging else rng.uniform(0.3, 0.8),
        lash_width=rng.uniform(0.012, 0.028),
        lash_droop=rng.uniform(0.45, 1.05) if hooded or rng.random() < 0.25 else rng.uniform(-0.1, 0.45),
        stray_hairs=int(rng.integers(1, 9)) if rng.random() < 0.08 else 0,
        wetness=rng.random() ** 1.5,
        blur=rng.uniform(0.4, 1.1),
        noise=rng.uniform(0.5, 3),
    )
