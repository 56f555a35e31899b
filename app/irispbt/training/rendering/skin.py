"""The lids and the face around them, and the shadow that they cast on the eyeball."""

from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Mask
from irispbt.training.rendering.brushes import bell, mix, mottle, step
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.eyeball import Eyeball
from irispbt.training.rendering.lids import Opening
from irispbt.training.rendering.make_up import add_eye_shadow, add_eyeliner
from irispbt.training.rendering.scene import Scene

_DEEP_SHADOW = 0.5  # the share of light lost past which texture is not usable
# Light that has passed through skin is red, so its folds lose the least of that channel.
_FOLD_DEPTH = np.array([0.85, 1.05, 1.1], np.float32).reshape(3, 1, 1)


@dataclass(frozen=True, eq=False)
class Face:
    light: Layer
    """The skin, with the eyeball showing between the lids."""
    aperture: Mask
    shadow: Mask
    hood: Layer
    """The coverage of the fold that hides lashes."""
    upper_rim: float
    """The width of the bare margin, from the opening to the lashes' roots."""
    lower_rim: float


def paint_face(canvas: Canvas, scene: Scene, opening: Opening, eyeball: Eyeball, rng: np.random.Generator) -> Face:
    flesh_rng, lake_rng, powder_rng, liner_rng, shade_rng = rng.spawn(5)
    above, below = opening.upper.beyond(canvas), opening.lower.beyond(canvas)
    position = opening.upper.position(canvas.u)
    along = step(1.05 - np.abs(position), 0.15)
    upper_rim, lower_rim = rng.uniform(0.02, 0.2) * scene.openness, rng.uniform(0.1, 0.26)
    fold = rng.uniform(0.35, 0.9)
    if scene.rim is not None:
        upper_rim = scene.rim * scene.openness
    if scene.hood is not None:
        fold, upper_rim = scene.hood, scene.hood * rng.uniform(0.2, 0.8)
    if scene.side:
        # The crease stays behind as the lid comes down, and runs down toward the inner corner.
        fold += 0.6 * (1 - scene.openness) * (scene.upper_lid + scene.lower_lid)
    past_fold = above - fold * (1 + rng.normal(0, 0.2) * np.clip(position, -1, 1))
    past_fold = past_fold + 0.6 * fold * np.square(np.clip(scene.nose * position, 0, 1.2))
    hood = canvas.blank() if scene.hood is None else step(past_fold, rng.uniform(0.015, 0.05)) * along

    upper = mix(_upper_lid(scene, above, past_fold, upper_rim, rng), 1, rng.uniform(0.5, 1) * hood)
    relief = upper * _lower_lid(scene, below, lower_rim, rng) * _wrinkles(canvas, scene, np.maximum(above, below), rng)
    uneven = 1 + 0.25 * mottle(canvas, 0.35, rng)
    folds = np.maximum(1 + (relief - 1) * along * uneven, 0.05)
    skin = scene.skin_grey * _complexion(canvas, scene, rng) * folds
    skin = skin * (1 + rng.uniform(0, 0.15) * hood)
    if scene.palette:
        rims = along * np.maximum(step(lower_rim - below, 0.04) * (below > above), 0.6 * bell(above, upper_rim + 0.03))
        skin = skin * (1 - 0.15 * rims) * _skin_hues(canvas, scene, folds, rims, np.maximum(above, below), flesh_rng)
    if scene.eye_shadow:
        skin = add_eye_shadow(scene, skin, position, above, below, powder_rng)
    if scene.eyeliner or scene.lower_eyeliner:
        skin = add_eyeliner(canvas, scene, skin, opening, above, below, liner_rng)

    shadow = scene.lid_shadow * bell(np.minimum(above, 0), rng.uniform(0.1, 0.45))
    inside = -np.maximum(above, below)
    either_end = float(rng.choice([-1, 1]))
    caruncle = step(position * (scene.nose or either_end) - rng.uniform(0.68, 0.9), 0.05)
    flesh = skin if scene.palette is None else scene.skin_grey * scene.tints["flesh"]
    ball = mix(eyeball.light, flesh * rng.uniform(0.65, 1.0), caruncle * step(np.abs(canvas.u) - 1.2, 0.05))
    if scene.sclera_shade:
        # The white curves away under the lids and into the corners.
        sunk = 0.5 * np.minimum(position * position, 1) + 0.35 * bell(inside, 0.3)
        ball = ball * (1 - scene.sclera_shade * sunk * (1 - eyeball.cornea))
    edge = max(rng.uniform(0.01, 0.04), 0.5 / canvas.radius)
    # Shut lids leave no slit for the soft edge to show the eyeball through.
    showing = step(inside + rng.uniform(0, 0.025), edge) * np.clip(-(above + below) / edge, 0, 1)
    # The tear meniscus bends light away, most where the iris lies behind it.
    over_iris = 0.3 + 0.7 * step(1 - np.abs(canvas.u), 0.3)
    tear_line = scene.tear_line * along * over_iris * bell(inside + 0.01, rng.uniform(0.015, 0.05))
    light = mix(skin, ball * (1 - shadow), showing) * (1 - tear_line)
    if scene.lash_shade:
        reach = np.maximum(above * shade_rng.uniform(1.2, 3), -above)
        shade = bell(reach, shade_rng.uniform(0.35, 0.75)) * along * (1 - 0.25 * scene.nose * position)
        light = light * (1 - scene.lash_shade * shade * step(0.1 - below, 0.1))
    if scene.side:
        light = _add_tear_lake(canvas, scene, light, opening.lower.point(0.93 * scene.nose), eyeball, lake_rng)
    aperture = inside > 1e-4
    return Face(light, aperture, aperture & (shadow > _DEEP_SHADOW), hood, upper_rim, lower_rim)


def _skin_hues(
    canvas: Canvas, scene: Scene, folds: Layer, rims: Layer, from_opening: Layer, rng: np.random.Generator
) -> Layer:
    flush = rng.uniform(0, 0.45) * bell(from_opening, 0.6) + rng.uniform(0.02, 0.12) * mottle(canvas, 1.1, rng)
    hues = mix(scene.tints["skin"], scene.tints["flesh"], np.minimum(flush + rng.uniform(0.3, 0.9) * rims, 1))
    return hues * np.exp(np.log(folds) * (_FOLD_DEPTH - 1))


def _add_tear_lake(
    canvas: Canvas, scene: Scene, light: Layer, corner: complex, eyeball: Eyeball, rng: np.random.Generator
) -> Layer:
    """The rounded notch at the inner corner, with the caruncle in it. A fold or a blink hides most of it."""
    across = canvas.u - corner.real
    down = canvas.v - corner.imag + 0.04 - scene.nose * rng.uniform(0, 0.35) * across
    distance = np.sqrt(np.square(across / rng.uniform(0.24, 0.38)) + np.square(down / rng.uniform(0.11, 0.19)))
    showing = scene.openness * (rng.uniform(0.6, 1) if scene.hood is None else rng.uniform(0, 0.6))
    flesh = scene.skin_grey * scene.tints["flesh"] * rng.uniform(0.6, 0.95) * (0.7 + 0.4 * bell(distance, 0.7))
    return mix(light, flesh, showing * step(1 - distance, 0.3) * (1 - eyeball.cornea))


def _upper_lid(scene: Scene, above: Layer, past_fold: Layer, rim: float, rng: np.random.Generator) -> Layer:
    margin = scene.lid_shadow * rng.uniform(0.5, 1.1) * bell(above, rim + 0.06) + rng.uniform(0, 0.15) * bell(
        above, 0.3
    )
    lash_line = scene.lash_line * bell(above - rim - 0.03, rng.uniform(0.05, 0.14))
    crease = rng.uniform(0.03, 0.35) * bell(past_fold, rng.uniform(0.02, 0.07))
    if scene.crease:
        crease = crease + scene.crease * bell(np.maximum(past_fold, -0.45 * past_fold), 0.1)
    socket = rng.uniform(-0.3, 1.5) * scene.shading * bell(past_fold - 0.2, 0.45)
    wrinkle = rng.uniform(0, 0.12) * bell(past_fold - rng.uniform(0.12, 0.5), 0.03)
    gain: Layer = (1 - margin) * (1 - lash_line) * (1 - crease - wrinkle) * (1 - socket)
    return gain


def _lower_lid(scene: Scene, below: Layer, rim: float, rng: np.random.Generator) -> Layer:
    wet_rim = rng.uniform(-0.12, 0.15) * bell(below - rim / 2, rim / 2)
    lash_line = rng.uniform(0, 0.35) * scene.lash_line * bell(below - rim - 0.06, 0.09)
    bag = rng.uniform(0, 1) * scene.shading * bell(below - rng.uniform(0.6, 1.1), rng.uniform(0.08, 0.3))
    wrinkle = rng.uniform(0, 0.1) * bell(below - rng.uniform(0.35, 0.9), 0.03)
    gain: Layer = 1 + wet_rim - lash_line - bag - wrinkle
    return gain


def _wrinkles(canvas: Canvas, scene: Scene, from_opening: Layer, rng: np.random.Generator) -> Layer:
    """Broken lines that run along the lids."""
    phase = from_opening * rng.uniform(18, 40) + 1.5 * mottle(canvas, 0.3, rng, stretch=3)
    gain: Layer = 1 - scene.wrinkles * bell(np.sin(phase / 2), 0.4) * step(mottle(canvas, 0.2, rng, stretch=4), 0.7)
    return gain


def _complexion(canvas: Canvas, scene: Scene, rng: np.random.Generator) -> Layer:
    pores = rng.uniform(0.005, 0.04) * mottle(canvas, 0.025, rng, stretch=rng.uniform(1, 3))
    blotches = rng.uniform(0.005, 0.03) * mottle(canvas, 0.14, rng, stretch=2)
    gain: Layer = 1 + pores + blotches + 0.45 * scene.shading * mottle(canvas, 1.6, rng)
    return gain
