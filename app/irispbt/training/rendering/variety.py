"""Random scenes, ordinary or as hard as a model must cope with."""

from dataclasses import replace

import numpy as np

from irispbt.training.rendering.scene import Lamp, Scene

_CLOSED_SHARE = 0.06
_VISIBLE_SHARE = 0.22
_SCANNER_SHARE = 0.2
_HEADSET_SHARE = 0.25
_TIGHT_SHARE = 0.25
_REFRACTION = 0.22  # iris radii that the cornea moves the pupil's image, per radian of gaze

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
        lamp=_lamp({"spot": 0.4, "pair": 0.4, "ring": 0.2}, rng),
        lamp_offset=rng.uniform(0, 0.35),
    )


def hard_shot(rng: np.random.Generator) -> Shot:
    """Any eye before any camera. Some are closed."""
    tight = rng.random() < _TIGHT_SHARE
    width = int(rng.integers(320, 351 if tight else 481))
    height = int(width * rng.uniform(0.7, 0.9))
    scene = _anatomy(rng)
    look = rng.random()
    if look < _VISIBLE_SHARE:
        scene = _in_visible_light(scene, rng)
    elif look < _VISIBLE_SHARE + _SCANNER_SHARE:
        scene = _through_contrasty_scanner(scene, rng)
    elif look < _VISIBLE_SHARE + _SCANNER_SHARE + _HEADSET_SHARE:
        scene = _from_a_headset(scene, rng)
    else:
        scene = _in_near_infrared(scene, rng)
    shift = np.add(scene.pupil_offset, _REFRACTION * (1 - scene.dilation) * np.radians(scene.gaze) * rng.uniform(0, 2))
    scene = replace(scene, pupil_offset=tuple(shift.tolist()))
    if rng.random() < _CLOSED_SHARE:
        scene = replace(scene, openness=0.0, lower_lid=rng.uniform(0.1, 0.6), lash_droop=rng.uniform(0.6, 1.1))

    radius = rng.uniform(90 if tight else 45, 110)
    # A margin under one radius lets the frame cut the iris.
    margin = radius * (0.6 if rng.random() < 0.15 else 1.05)
    x, y = ((side - 1) / 2 + max(side / 2 - margin, 0) * rng.triangular(-1, 0, 1) for side in (width, height))
    roll = rng.uniform(-30, 30) if rng.random() < 0.15 else rng.normal(0, 5)
    return (width, height), replace(scene, iris_x=x, iris_y=y, iris_radius=radius, roll=roll)


def _anatomy(rng: np.random.Generator) -> Scene:
    gaze_spread = 16 if rng.random() < 0.25 else 7
    hooded = rng.random() < 0.4
    # In old age the fold sags over the margin and the top of the pupil, and few lashes show.
    sagging = hooded and rng.random() < 0.35
    hood = rng.uniform(0, 0.05) if sagging else rng.uniform(0.06, 0.35)
    return Scene(
        dilation=rng.uniform(0.15, 0.75) if rng.random() < 0.35 else rng.triangular(0.22, 0.4, 0.6),
        pupil_offset=(rng.normal(0, 0.035), rng.normal(-0.01, 0.03)),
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
        spectacles=rng.random() < 0.12,
        blur=rng.uniform(0.4, 1.1),
        noise=rng.uniform(0.5, 3),
    )


def _lamp(odds: dict[Lamp, float], rng: np.random.Generator) -> Lamp:
    return list(odds)[rng.choice(len(odds), p=list(odds.values()))]


def _in_near_infrared(scene: Scene, rng: np.random.Generator) -> Scene:
    """Melanin is clear at these wavelengths: the iris is nearly as light as the sclera, and skin is lighter."""
    sclera = rng.uniform(125, 240)
    iris = sclera * rng.triangular(0.45, 0.8, 0.92)
    lamp = _lamp({"none": 0.04, "spot": 0.3, "pair": 0.33, "ring": 0.33}, rng)
    return replace(
        scene,
        sclera_grey=sclera,
        iris_grey=iris,
        pupil_grey=iris * rng.triangular(0.03, 0.15, 0.5),
        skin_grey=min(sclera * rng.uniform(0.85, 1.25), 250),
        limbus_softness=rng.uniform(0.03, 0.075),
        limbal_ring=rng.uniform(0, 0.12),
        texture=rng.uniform(0.04, 0.16),
        texture_reach=rng.uniform(0.25, 0.9),
        veins=rng.uniform(0, 0.05),
        lid_shadow=rng.triangular(0, 0.1, 0.6),
        lash_line=rng.triangular(0, 0.15, 0.7),
        lash_darkness=rng.uniform(0.4, 0.9),
        shading=rng.uniform(0.04, 0.25),
        lamp=lamp,
        lamp_offset=rng.uniform(0, 0.15) if lamp == "ring" or rng.random() < 0.5 else rng.uniform(0.1, 0.6),
    )


def _through_contrasty_scanner(scene: Scene, rng: np.random.Generator) -> Scene:
    """Near infrared with crushed blacks and sharpened edges."""
    scene = _in_near_infrared(scene, rng)
    return replace(
        scene,
        iris_grey=scene.sclera_grey * rng.uniform(0.4, 0.8),
        pupil_grey=rng.uniform(0, 10),
        limbal_ring=rng.uniform(0, 0.3),
        texture=rng.uniform(0.1, 0.26),
        lash_count=int(rng.integers(130, 300)),
        lash_width=rng.uniform(0.018, 0.034),
        lash_line=rng.uniform(0.3, 0.95),
        tear_line=rng.uniform(0.1, 0.85),
        lash_darkness=rng.uniform(0.85, 1),
        wetness=rng.uniform(0.3, 1),
        sharpening=rng.uniform(0.4, 1.6),
    )


def _from_a_headset(scene: Scene, rng: np.random.Generator) -> Scene:
    """A small, dim camera close beneath the eye, whose lamp lights the cheek better than the eyeball."""
    skin = 45 * 2 ** rng.uniform(0, 2.2)
    sclera = skin * rng.uniform(0.5, 1.05)
    iris = sclera * rng.uniform(0.3, 0.75)
    return replace(
        _in_near_infrared(scene, rng),
        dilation=rng.triangular(0.16, 0.42, 0.7),
        gaze=(rng.triangular(-42, 0, 42), rng.triangular(-38, -15, 10)),
        upper_lid=rng.triangular(0.45, 0.8, 1.15),
        lower_lid=rng.triangular(0.35, 0.65, 1.15),
        lower_sag=rng.uniform(-0.25, 0.45),
        rim=rng.uniform(0.08, 0.35),
        hood=scene.hood if rng.random() < 0.3 else None,
        lash_droop=rng.uniform(-0.3, 0.3) if rng.random() < 0.8 else scene.lash_droop,
        skin_grey=skin,
        sclera_grey=sclera,
        iris_grey=iris,
        pupil_grey=iris * rng.uniform(0.35, 0.85),
        limbal_ring=rng.uniform(0, 0.25),
        texture=rng.uniform(0.02, 0.1),
        shading=rng.uniform(0.12, 0.35),
        lamp=_lamp({"spot": 0.75, "pair": 0.15, "ring": 0.1}, rng),
        lamp_offset=rng.uniform(0.1, 0.65),
        lamp_size=rng.uniform(1, 1.6),
        blur=rng.uniform(0.7, 2.2),
        noise=rng.uniform(0.5, 2.2),
    )


def _in_visible_light(scene: Scene, rng: np.random.Generator) -> Scene:
    """A white sclera, a sharp limbus, and an iris that may be almost as dark as its pupil."""
    sclera = rng.uniform(140, 245)
    dark = rng.random() < 0.5
    iris = sclera * (rng.uniform(0.12, 0.3) if dark else rng.uniform(0.3, 0.7))
    return replace(
        scene,
        dilation=min(scene.dilation, rng.uniform(0.2, 0.6)),
        sclera_grey=sclera,
        iris_grey=iris,
        pupil_grey=iris * (rng.uniform(0.25, 0.7) if dark else rng.uniform(0.05, 0.3)),
        skin_grey=sclera * rng.uniform(0.4, 0.95),
        limbus_softness=rng.uniform(0.015, 0.05),
        limbal_ring=rng.uniform(0.1, 0.65),
        texture=rng.uniform(0.08, 0.3),
        texture_reach=rng.uniform(0.7, 1.2),
        veins=rng.uniform(0.02, 0.25),
        lid_shadow=rng.uniform(0.15, 0.75),
        lash_line=rng.uniform(0.3, 0.9),
        lash_darkness=rng.uniform(0.6, 0.95),
        shading=rng.uniform(0.1, 0.35),
        lamp=_lamp({"none": 0.08, "spot": 0.3, "pair": 0.07, "window": 0.55}, rng),
        lamp_offset=rng.uniform(0.1, 0.65),
    )
