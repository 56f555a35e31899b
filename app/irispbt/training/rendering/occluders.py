"""Rendered lashes and glints over a real eye, whose own labels seldom mark either."""

import numpy as np

from irispbt.arrays import Grey, Mask
from irispbt.geometry import Circle, Eyelids, Parabola
from irispbt.training.rendering.brushes import blur, mix, to_grey
from irispbt.training.rendering.canvas import Canvas
from irispbt.training.rendering.glints import GLINT_COVERAGE, lamp_reflection
from irispbt.training.rendering.hair import HAIR_COVERAGE, upper_lashes
from irispbt.training.rendering.lids import UPPER, Lid
from irispbt.training.rendering.scene import Lamp, Scene

_REACH = 1.6  # iris radii from the centre within which anything is pasted
_LAMPS: tuple[Lamp, ...] = ("spot", "spot", "spot", "pair", "pair", "ring", "window", "none")


def paste_occluders(grey: Grey, iris: Circle, eyelids: Eyelids, rng: np.random.Generator) -> tuple[Grey, Mask]:
    """A copy of the image with the occluders drawn on it, and the pixels that they cover."""
    pasted, covered = grey.copy(), np.zeros(grey.shape, bool)
    left, top = (max(int(centre - _REACH * iris.radius), 0) for centre in (iris.x, iris.y))
    right, bottom = (max(int(centre + _REACH * iris.radius), 0) for centre in (iris.x, iris.y))
    box = np.s_[top:bottom, left:right]
    height, width = grey[box].shape
    if not width or not height:
        return pasted, covered
    canvas = Canvas(width, height, complex(iris.x - left, iris.y - top), float(iris.radius))

    lamp_at = complex(rng.uniform(0.2, 0.9) * np.exp(2j * np.pi * rng.random()))
    glints = blur(lamp_reflection(canvas, _LAMPS[rng.integers(len(_LAMPS))], lamp_at, rng), 0.5)
    style = Scene(
        lash_count=int(rng.integers(8, 60)),
        lash_length=rng.uniform(0.3, 0.7),
        lash_width=rng.uniform(0.014, 0.032),
        lash_droop=rng.uniform(0.7, 1.1),
    )
    lashes = upper_lashes(canvas, style, _upper_lid(iris, eyelids.upper), rng.uniform(0, 0.1), rng)

    lit = mix(grey[box].astype(np.float32), rng.uniform(240, 290), glints)
    pasted[box] = to_grey(lit * (1 - rng.uniform(0.5, 0.95) * lashes))
    covered[box] = (lashes > HAIR_COVERAGE) | (glints > GLINT_COVERAGE)
    return pasted, covered


def _upper_lid(iris: Circle, found: Parabola | None) -> Lid:
    """The stretch of lid over the iris; with none found, one that just clears it."""
    lid = found or Parabola(0.25 / iris.radius, iris.x, iris.y - 1.05 * iris.radius)
    position = np.array([-1.0, 0, 1])
    half_width = 1.1
    y = lid.a * (iris.x + half_width * iris.radius * position - lid.b) ** 2 + lid.c
    return Lid(UPPER, 0.0, half_width, tuple(np.polyfit(position, (y - iris.y) / iris.radius, 2).tolist()))
