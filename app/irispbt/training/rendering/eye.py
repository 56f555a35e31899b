"""One eye, painted from the back to the front."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from irispbt.arrays import Colour, Grey, Mask
from irispbt.geometry import Circle, Eyelids
from irispbt.training.rendering.brushes import mix, mottle
from irispbt.training.rendering.camera import photograph
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.eyeball import paint_eyeball
from irispbt.training.rendering.glints import GLINT_COVERAGE, lamp_reflection, mirrored_room, skin_sheen, wet_sparkles
from irispbt.training.rendering.hair import HAIR_COVERAGE, brow, lower_lashes, stray_hairs, upper_lashes
from irispbt.training.rendering.head import add_background, socket_shading
from irispbt.training.rendering.lids import Opening
from irispbt.training.rendering.scene import Scene, SideCode
from irispbt.training.rendering.skin import paint_face
from irispbt.training.rendering.spectacles import add_spectacles, broad_glare

_DEFAULT_RADIUS = 0.23  # of the shorter side: 110 px at 640×480, as enrollment cameras frame it
_ORDINARY = Scene()
_BLINDING = 270  # a reflection's grey: past white, so that its core is still white once blurred
_MASCARA_DARKNESS = 0.97


@dataclass(frozen=True, eq=False)
class RenderedEye:
    """The masks have the image's shape. `lashes` and `glints` are not confined to the iris."""

    grey: Grey
    """The luma of `colour`, where there is one."""
    region: Mask
    mask: Mask
    """The region less lashes, glints, deep lid shadow and spectacle rims."""
    lashes: Mask
    glints: Mask
    pupil: Circle
    iris: Circle
    eyelids: Eyelids
    colour: Colour | None = None
    """None unless the scene has a palette."""
    side: SideCode | None = None


def render_eye(seed: int, size: tuple[int, int] = (640, 480), scene: Scene = _ORDINARY, **changes: Any) -> RenderedEye:
    """`size` is (width, height), and `changes` replace fields of `scene`.

    The seed is the eye's identity: it keeps the iris's pattern while the scene changes.
    """
    scene = replace(scene, **changes)
    canvas = _canvas(size, scene)
    # A stream per part, so that changing one part leaves the others as they were.
    rng = np.random.default_rng(seed)
    eyeball_rng, lid_rng, hair_rng, light_rng, lens_rng, camera_rng = rng.spawn(6)
    socket_rng, background_rng, room_rng, glare_rng, beam_rng = rng.spawn(5)
    tints = scene.tints

    eyeball = paint_eyeball(canvas, scene, eyeball_rng)
    opening = Opening.of(scene, lid_rng)
    face = paint_face(canvas, scene, opening, eyeball, lid_rng)
    light: Layer = face.light * _lighting(canvas, scene, light_rng)
    if scene.socket:
        light = light * socket_shading(canvas, scene, opening, socket_rng)
    if scene.vignette:
        light = light * _beam(canvas, scene.vignette, beam_rng)

    lamp_at = complex(*scene.pupil_offset) + scene.lamp_offset * np.exp(2j * np.pi * light_rng.random()).item()
    glints = lamp_reflection(canvas, scene.lamp, lamp_at, light_rng, scene.lamp_size) * face.aperture
    glints = np.maximum(glints, wet_sparkles(canvas, scene, opening, light_rng))
    glints = np.maximum(glints, skin_sheen(canvas, scene, light_rng) * ~face.aperture)
    if scene.room:
        room = scene.room * mirrored_room(canvas, room_rng) * eyeball.cornea * face.aperture
        light = mix(light, _BLINDING * tints["surroundings"], room)
    light = mix(light, _BLINDING, glints)
    if scene.room:
        glints = np.maximum(glints, room)

    lashes = upper_lashes(canvas, scene, opening.upper, face.upper_rim, hair_rng) * (1 - face.hood)
    lashes = np.maximum(lashes, lower_lashes(canvas, scene, opening.lower, face.lower_rim, hair_rng))
    lashes = np.maximum(lashes, stray_hairs(canvas, scene, hair_rng))
    darkness = scene.lash_darkness + scene.mascara * max(_MASCARA_DARKNESS - scene.lash_darkness, 0)
    absorbed = darkness + (1 - darkness) * (1 - tints["hair"])
    light = light * (1 - absorbed * np.maximum(lashes, brow(canvas, scene, hair_rng)))
    if scene.face_edge is not None:
        light = add_background(canvas, scene, light, scene.face_edge, background_rng)

    hidden = face.shadow
    if scene.spectacles:
        light, rim, glare = add_spectacles(canvas, light, lens_rng, tints["hair"])
        light, glints, hidden = mix(light, _BLINDING, glare), np.maximum(glints, glare), hidden | (rim > 0.5)
    if scene.glare:
        glare = broad_glare(canvas, scene.glare, glare_rng)
        light, glints = mix(light, _BLINDING * tints["surroundings"], glare), np.maximum(glints, glare)

    region = eyeball.annulus & face.aperture
    is_lash, is_glint = lashes > HAIR_COVERAGE, glints > GLINT_COVERAGE
    grey, colour = photograph(light * tints["light"], scene, camera_rng)
    return RenderedEye(
        grey=grey,
        colour=colour,
        side=scene.side,
        region=region,
        mask=region & ~(is_lash | is_glint | hidden),
        lashes=is_lash,
        glints=is_glint,
        pupil=eyeball.pupil,
        iris=Circle(canvas.centre.real, canvas.centre.imag, canvas.radius),
        eyelids=opening.eyelids(canvas),
    )


def _canvas(size: tuple[int, int], scene: Scene) -> Canvas:
    width, height = size
    x = (width - 1) / 2 if scene.iris_x is None else scene.iris_x
    y = (height - 1) / 2 if scene.iris_y is None else scene.iris_y
    radius = _DEFAULT_RADIUS * min(size) if scene.iris_radius is None else scene.iris_radius
    return Canvas(width, height, complex(x, y), float(radius), float(np.radians(scene.roll)))


def _lighting(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    from_beam = np.square(canvas.u - rng.normal(0, 0.7)) + np.square(canvas.v - rng.normal(0.2, 0.5))
    falloff = 1 / (1 + rng.uniform(0, 0.4) * scene.shading * from_beam)
    gain: Layer = falloff * (1 + 0.3 * scene.shading * mottle(canvas, 2.5, rng))
    return gain


def _beam(canvas: Canvas, vignette: float, rng: np.random.Generator) -> Layer:
    from_middle = np.square(canvas.u - rng.normal(0, 1.2)) + np.square(canvas.v - rng.normal(0.5, 0.8))
    gain: Layer = 1 / (1 + 0.12 * vignette * from_middle)
    return gain
