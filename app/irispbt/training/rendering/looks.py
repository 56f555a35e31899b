"""How an eye looks to each kind of camera and light."""

from dataclasses import replace

import numpy as np

from irispbt.training.rendering.colouring import random_colouring
from irispbt.training.rendering.scene import Lamp, Scene


def random_lamp(odds: dict[Lamp, float], rng: np.random.Generator) -> Lamp:
    return list(odds)[rng.choice(len(odds), p=list(odds.values()))]


def _hanging(scene: Scene, rng: np.random.Generator) -> float:
    """A droop for a camera close by, which sees most lashes end on, as a thicket along the margin."""
    return rng.uniform(0.45, 0.9) if rng.random() < 0.65 else scene.lash_droop


def in_near_infrared(scene: Scene, rng: np.random.Generator) -> Scene:
    """Melanin is clear at these wavelengths: the iris is nearly as light as the sclera, and skin is lighter."""
    sclera = rng.uniform(125, 240)
    iris = sclera * rng.triangular(0.45, 0.8, 0.92)
    lamp = random_lamp({"none": 0.04, "spot": 0.3, "pair": 0.33, "ring": 0.33}, rng)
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


def through_contrasty_scanner(scene: Scene, rng: np.random.Generator) -> Scene:
    """Near infrared with crushed blacks and sharpened edges."""
    scene = in_near_infrared(scene, rng)
    return replace(
        scene,
        iris_grey=scene.sclera_grey * rng.uniform(0.42, 0.8),
        pupil_grey=rng.uniform(0, 10),
        skin_grey=min(scene.sclera_grey * rng.uniform(0.95, 1.45), 250),
        opening_width=rng.uniform(0.95, 1.15),
        limbal_ring=rng.triangular(0, 0.05, 0.3),
        texture=rng.uniform(0.1, 0.26),
        lash_count=int(rng.integers(100, 230)),
        limbus_softness=rng.uniform(0.035, 0.09),
        blur=rng.uniform(0.4, 0.9),
        lash_width=rng.uniform(0.013, 0.027),
        lash_droop=_hanging(scene, rng),
        lash_shade=rng.uniform(0, 0.25),
        lash_line=rng.triangular(0.1, 0.35, 0.95),
        tear_line=rng.uniform(0.1, 0.85),
        lash_darkness=rng.uniform(0.85, 1),
        wetness=rng.uniform(0.3, 1),
        vignette=0.0,
        sharpening=rng.uniform(0.4, 1.6),
    )


def from_a_headset(scene: Scene, rng: np.random.Generator) -> Scene:
    """A small, dim camera close beneath the eye, whose lamp lights the cheek better than the eyeball."""
    skin = 45 * 2 ** rng.uniform(0, 2.2)
    sclera = skin * rng.uniform(0.5, 1.05)
    iris = sclera * rng.uniform(0.3, 0.75)
    return replace(
        in_near_infrared(scene, rng),
        dilation=rng.triangular(0.16, 0.42, 0.7),
        gaze=(rng.triangular(-42, 0, 42), rng.triangular(-38, -15, 10)),
        upper_lid=rng.triangular(0.45, 0.8, 1.15),
        lower_lid=rng.triangular(0.35, 0.65, 1.15),
        lower_sag=rng.uniform(-0.25, 0.45),
        rim=rng.uniform(0.08, 0.35),
        hood=scene.hood if rng.random() < 0.3 else None,
        lash_droop=rng.uniform(-0.3, 0.3) if rng.random() < 0.8 else scene.lash_droop,
        socket=0.0,
        sclera_shade=0.0,
        opening_width=rng.uniform(1, 1.15),
        vignette=0.0,
        skin_grey=skin,
        sclera_grey=sclera,
        iris_grey=iris,
        pupil_grey=iris * rng.uniform(0.35, 0.85),
        limbal_ring=rng.uniform(0, 0.25),
        texture=rng.uniform(0.02, 0.1),
        shading=rng.uniform(0.12, 0.35),
        lamp=random_lamp({"spot": 0.75, "pair": 0.15, "ring": 0.1}, rng),
        lamp_offset=rng.uniform(0.1, 0.65),
        lamp_size=rng.uniform(1, 1.6),
        blur=rng.uniform(0.7, 2.2),
        noise=rng.uniform(0.5, 2.2),
    )


def in_visible_light(scene: Scene, rng: np.random.Generator) -> Scene:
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
        lamp=random_lamp({"none": 0.08, "spot": 0.3, "pair": 0.07, "window": 0.55}, rng),
        lamp_offset=rng.uniform(0.1, 0.65),
    )


def in_colour(scene: Scene, rng: np.random.Generator) -> Scene:
    """A portrait or a phone's close-up, where the white of the eye is often darker than the cheek."""
    scene = random_colouring(in_visible_light(scene, rng), rng)
    return replace(
        scene,
        upper_lid=min(scene.upper_lid, rng.triangular(0.35, 0.65, 1.5)),
        lower_lid=min(scene.lower_lid, rng.triangular(0.5, 0.85, 1.5)),
        socket=rng.uniform(0.2, 1),
        sclera_shade=rng.uniform(0.05, 0.6),
        crease=rng.uniform(0.05, 0.45),
        rim=rng.triangular(0, 0.02, 0.14),
        hood=scene.hood if rng.random() < 0.55 else None,
        wrinkles=scene.wrinkles * rng.uniform(1, 1.6),
        vignette=0.0,
        brow=rng.uniform(0.2, 1),
        veins=rng.uniform(0, 0.15),
        opening_width=rng.triangular(0.75, 1, 1.08),
        texture=rng.triangular(0.04, 0.1, 0.26),
        limbus_softness=rng.uniform(0.025, 0.07),
        lid_shadow=rng.triangular(0.1, 0.3, 0.6),
        lash_shade=rng.uniform(0.1, 0.55),
        lash_width=scene.lash_width * rng.uniform(0.6, 1),
        lash_darkness=rng.uniform(0.4, 0.9),
        lash_line=rng.uniform(0.35, 0.95),
        tear_line=rng.uniform(0.05, 0.4),
        lash_droop=scene.lash_droop * rng.uniform(0.5, 1),
        lash_length=scene.lash_length * rng.uniform(0.65, 1),
        shading=rng.uniform(0.06, 0.24),
        lamp=random_lamp({"none": 0.15, "spot": 0.5, "pair": 0.1, "window": 0.25}, rng),
        lamp_size=rng.uniform(0.8, 1.6),
        room=rng.uniform(0, 0.3) if rng.random() < 0.6 else 0.0,
        wetness=0.45 * scene.wetness,
        blur=rng.uniform(0.6, 1.7),
        flare=0.25 * rng.random() ** 2,
        sharpening=rng.uniform(0, 0.7) if rng.random() < 0.3 else 0.0,
        chroma_noise=4 * rng.random() ** 2,
    )


def under_a_ring_of_lamps(scene: Scene, rng: np.random.Generator) -> Scene:
    """Near infrared from close by: the skin burns out, the lids' edges are faint and the lashes are out of focus."""
    sclera = rng.uniform(170, 235)
    return replace(
        in_near_infrared(scene, rng),
        sclera_grey=sclera,
        iris_grey=sclera * rng.uniform(0.62, 0.88),
        pupil_grey=rng.uniform(15, 55),
        skin_grey=sclera * rng.uniform(1.1, 1.4),
        opening_width=rng.uniform(0.95, 1.15),
        limbus_softness=rng.uniform(0.04, 0.09),
        texture=rng.uniform(0.05, 0.14),
        lid_shadow=rng.uniform(0, 0.25),
        lash_line=rng.uniform(0.05, 0.45),
        lash_shade=rng.uniform(0, 0.2),
        lash_droop=_hanging(scene, rng),
        lash_width=rng.uniform(0.011, 0.021),
        lash_darkness=rng.uniform(0.4, 0.8),
        socket=0.3 * scene.socket,
        vignette=0.0,
        lamp="ring",
        lamp_offset=rng.uniform(0, 0.1),
    )
