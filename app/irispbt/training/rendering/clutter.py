"""Pictures with no eye in them, many with something round and dark in the middle."""

import numpy as np

from irispbt.arrays import Colour, Grey
from irispbt.training.rendering.brushes import bell, blur, mix, mottle, step
from irispbt.training.rendering.camera import photograph
from irispbt.training.rendering.canvas import Canvas, Layer
from irispbt.training.rendering.colouring import random_hue, random_skin
from irispbt.training.rendering.glints import lamp_reflection
from irispbt.training.rendering.hair import brow
from irispbt.training.rendering.palette import gains
from irispbt.training.rendering.scene import Scene
from irispbt.training.rendering.strands import draw_strands

_COLOUR_SHARE = 0.55


def paint_clutter(rng: np.random.Generator) -> tuple[Grey, Colour | None]:
    width = int(rng.integers(200, 361))
    height = int(width * rng.uniform(0.7, 0.9))
    centre = complex(width * rng.uniform(0.3, 0.7), height * rng.uniform(0.3, 0.7))
    canvas = Canvas(width, height, centre, width * rng.uniform(0.08, 0.26), rng.normal(0, 0.3))
    if rng.random() < 0.22:
        light = _face_without_eyes(canvas, rng)
    else:
        light = (_texture, _fur, _blocks)[rng.integers(3)](canvas, rng)
        for number in range(rng.choice([0, 1, 1, 1, 2, 4])):
            place = centre + number * canvas.radius * complex(*rng.normal(0, 1.5, 2))
            radius = canvas.radius * rng.uniform(0.6, 1.1)
            light = _add_round_thing(Canvas(width, height, place, radius, rng.uniform(0, np.pi)), light, rng)
    light = light * (1 + rng.uniform(0.03, 0.2) * mottle(canvas, 2, rng))
    camera = Scene(blur=rng.uniform(0.4, 1.8), noise=rng.uniform(0.5, 4), chroma_noise=rng.uniform(0, 3))
    grey, colour = photograph(light, camera, rng)
    return grey, colour if rng.random() < _COLOUR_SHARE else None


def _paint(rng: np.random.Generator, darkest: float = 15, lightest: float = 235) -> Layer:
    return rng.uniform(darkest, lightest) * gains(random_hue(rng, (1.1, 1, 0.88), rng.uniform(0, 0.4)))


def _texture(canvas: Canvas, rng: np.random.Generator) -> Layer:
    """Cloud, stone, leaves, spots, wood or cloth."""
    grain, stretch = rng.uniform(0.15, 1.5), rng.uniform(1, 4) if rng.random() < 0.4 else 1.0
    field = sum(mottle(canvas, grain / 2**octave, rng, stretch) / 1.9**octave for octave in range(4))
    if rng.random() < 0.3:
        field = np.sin(rng.uniform(0.2, 3) * field + rng.uniform(2, 25) * canvas.u)
    return mix(_paint(rng), _paint(rng), step(np.asarray(field) - rng.uniform(0, 1), rng.uniform(0.1, 2)))


def _fur(canvas: Canvas, rng: np.random.Generator) -> Layer:
    light, sweep, count = _texture(canvas, rng), rng.uniform(0, 2 * np.pi), 250
    for _ in range(2):
        roots = (rng.uniform(-0.6, 0.6, (count, 2)) @ [1, 1j]) * canvas.width / canvas.radius
        turn = sweep + rng.normal(0, 0.3) * roots.real + rng.normal(0, 0.25, count)
        reach = rng.uniform(0.5, 2) * np.exp(1j * turn)
        widths = np.full(count, rng.uniform(0.02, 0.07))
        hairs = draw_strands(canvas, roots, roots + reach * (0.5 + 0.15j), roots + reach, widths)
        light = mix(light, _paint(rng), 0.8 * hairs)
    return light


def _blocks(canvas: Canvas, rng: np.random.Generator) -> Layer:
    """The straight edges of rooms, streets and machines."""
    light = _texture(canvas, rng)
    for _ in range(rng.integers(3, 10)):
        across = np.abs(canvas.u + rng.normal(0, 0.2) * canvas.v - rng.normal(0, 2)) < rng.exponential(1)
        down = np.abs(canvas.v - rng.normal(0, 1.7)) < rng.exponential(1)
        light = np.where(across & down, _paint(rng) + 0.1 * light, light)
    return light


def _add_round_thing(canvas: Canvas, light: Layer, rng: np.random.Generator) -> Layer:
    """A ring, a disc with a dark centre, a wheel, a button, a dial or a ball."""
    u, v = canvas.u, canvas.v / (rng.uniform(0.6, 1) if rng.random() < 0.4 else 1.0)
    radius, angle, edge = np.sqrt(u * u + v * v), np.arctan2(v, u), 0.7 / canvas.radius
    thing = _paint(rng) * (1 + rng.uniform(0, 0.12) * mottle(canvas, rng.uniform(0.04, 0.3), rng))
    coverage = step(1 - radius, edge)
    match rng.choice(["ring", "disc", "wheel", "button", "dial", "ball"]):
        case "ring":
            coverage = coverage * step(radius - rng.uniform(0.35, 0.9), edge)
        case "disc":
            for outer in np.sort(rng.uniform(0.5, 0.95, rng.integers(0, 4)))[::-1].tolist():
                thing = mix(thing, _paint(rng), step(outer - radius, edge))
            thing = mix(thing, _paint(rng, 5, 45), step(rng.uniform(0.15, 0.6) - radius, edge))
        case "wheel":
            gaps = step(np.cos(int(rng.integers(4, 20)) * angle) - rng.uniform(-0.7, 0.4), 0.2)
            dark = np.maximum(gaps * step(radius - 0.28, edge), step(radius - rng.uniform(0.6, 0.85), edge))
            thing = mix(thing, _paint(rng, 10, 55), np.maximum(dark, step(rng.uniform(0, 0.2) - radius, edge)))
        case "button":
            holes = np.hypot(np.abs(u) - 0.22, np.abs(v) - rng.choice([0, 0.22]).item())
            thing = thing * (1 - 0.85 * step(0.11 - holes, edge)) * (1 - 0.4 * bell(radius - 0.75, 0.06))
        case "dial":
            ticks = step(np.cos(12 * angle) - 0.85, 0.1) * step(radius - 0.72, edge)
            hand = step(0.04 - np.abs(v), edge) * step(0.4 - np.abs(u - 0.3), edge)
            thing = thing * (1 - 0.85 * np.maximum(np.maximum(ticks, hand), step(radius - 0.92, edge)))
        case _:
            thing = thing * (0.35 + 0.75 * bell(np.hypot(u - 0.3, v - 0.2), 0.9))
    shadow = rng.uniform(0, 0.6) * step(1.05 - np.hypot(u + 0.1, v + 0.1), 0.15)
    light = mix(light * (1 - shadow), thing, coverage)
    if rng.random() < 0.4:
        light = mix(light, 260, coverage * lamp_reflection(canvas, "spot", complex(*rng.normal(0, 0.3, 2)), rng))
    return light


def _face_without_eyes(canvas: Canvas, rng: np.random.Generator) -> Layer:
    """Skin with moles, and nostrils, a brow or lips."""
    hue = random_skin(rng)
    pores = 0.025 * mottle(canvas, 0.04, rng) + 0.03 * mottle(canvas, 0.3, rng) + 0.08 * mottle(canvas, 1.5, rng)
    gain = (1 + pores) * (1 - rng.uniform(0, 0.7) * step(mottle(canvas, rng.uniform(0.15, 0.5), rng) - 2.3, 0.2))
    match rng.choice(["nostrils", "brow", "lips"]):
        case "nostrils":
            u = np.abs(canvas.u) - rng.uniform(0.8, 1.3)
            v = (canvas.v - rng.normal(0, 0.3) * u) / rng.uniform(0.45, 1)
            distance = np.hypot(u, v)
            hole = rng.uniform(0.6, 0.95) * step(rng.uniform(0.4, 0.65) - distance, rng.uniform(0.06, 0.25))
            gain = gain * (1 - hole) * (1 - rng.uniform(0.1, 0.45) * bell(distance - 1.15, 0.15) * step(u + v, 0.6))
        case "brow":
            lower = Canvas(canvas.width, canvas.height, canvas.centre + 3j * canvas.radius, canvas.radius)
            style = Scene(side="L" if rng.random() < 0.5 else "R", brow=rng.uniform(0.3, 1))
            gain = gain * (1 - rng.uniform(0.6, 0.95) * brow(lower, style, rng))
        case _:
            taper = 1 - np.square(canvas.u / rng.uniform(2, 3))
            parting = np.abs(canvas.v - rng.normal(0, 0.25) * taper)
            lips = step(rng.uniform(0.6, 1) * taper - parting, 0.1)
            mouth = 1 - 0.85 * step(rng.uniform(0.04, 0.4) * taper - parting, 0.05)
            gain = gain * mouth * mix(1, rng.uniform(0.6, 0.9) * gains((1.25, 0.88, 0.95)), lips)
    return blur(float(np.mean(hue)) * rng.uniform(0.5, 1.15) * gains(hue) * gain, 0.5)
