"""What some people's eyes have and the labelled sets lack: a light pupil, rings on the iris, make-up."""

from dataclasses import replace
from typing import cast

import numpy as np

from irispbt.training.augmentation.parts import labelled, past_lids, pupil_area, radii_from, softened, usual_level
from irispbt.training.example import Example
from irispbt.training.rendering.brushes import mix, smooth_noise, step, to_grey
from irispbt.training.rendering.canvas import Layer
from irispbt.training.truth import Truth

_LENS_HUES = np.array([(1, 1, 1), (0.85, 0.97, 1.1), (1.1, 1, 0.7), (0.95, 1, 0.85), (1.2, 0.3, 0.25)], np.float32)
"""White, bluish, amber and greenish cataracts, and a flash off the retina."""


def lighten_pupil(view: Example, rng: np.random.Generator) -> Example:
    """A clouded lens, or a lamp so near the camera's axis that the retina shines."""
    truth, area, shape = cast(Truth, view.truth), pupil_area(view), view.image.shape
    radii = radii_from(truth.pupil, shape)
    iris_level = usual_level(view.image, (radii > 1.1) & (radii < 1.3))
    level = min(iris_level * rng.uniform(1.1, 1.9) + rng.uniform(5, 70 if view.is_colour else 35), 250)
    cells = np.array(shape[:2]) / truth.pupil.radius * rng.uniform(1, 4)
    lens = level * (1 + 0.15 * rng.random() ** 2 * smooth_noise(shape, tuple(cells), rng))
    lens *= 1 - rng.uniform(0, 0.5) ** 2 * np.minimum(radii, 1) ** 2
    coverage = softened(area, truth.iris.radius * rng.uniform(0.005, 0.025))
    # The rim of a pupil is often left dark, by the iris's own shadow; or its glow spills over.
    coverage = np.clip(2 * coverage - rng.uniform(0, 1) ** 2, 0, 1)
    if view.is_colour:
        lens, coverage = lens[..., None] * _LENS_HUES[rng.integers(len(_LENS_HUES))], coverage[..., None]
    image = view.image.astype(np.float32)
    return replace(view, image=to_grey(mix(image, np.maximum(image, lens), coverage)))


def band_iris(view: Example, rng: np.random.Generator) -> Example:
    """Rings that can pass for the limbus: a collarette between two tones, the pale arcus of age, a dark rim."""
    truth, labels = labelled(view)
    radii, image = radii_from(truth.iris, labels.shape), view.image.astype(np.float32)
    radii += 0.025 * rng.random() * smooth_noise(labels.shape, (12, 12), rng)
    dilation, kind = truth.pupil.radius / truth.iris.radius, rng.random()
    banded: Layer = image
    if kind < 0.3:
        collarette = step(radii - (dilation + (1 - dilation) * rng.uniform(0.2, 0.7)), rng.uniform(0.01, 0.08))
        contrast = 2 ** rng.uniform(-0.5, 1.2)
        banded = image * mix(1, contrast, collarette) / contrast ** rng.uniform(0.1, 0.8)
    if kind > 0.27:
        outer, softness = rng.uniform(0.92, 1), rng.uniform(0.015, 0.06)
        ring = step(radii - outer + rng.uniform(0.08, 0.26), softness) * step(outer - radii, softness)
        pale = min(usual_level(view.image, labels > 0) * rng.uniform(1.2, 1.8) + 5, 235)
        banded = mix(banded, pale, ring * min(1, rng.uniform(0.5, 1.5)))
    if kind < 0.3 and rng.random() < 0.6:
        banded = banded * mix(1, rng.uniform(0.35, 0.9), step(radii - rng.uniform(0.82, 0.96), rng.uniform(0.02, 0.07)))
    return replace(view, image=to_grey(mix(image, banded, softened(labels > 0, 0.012 * truth.iris.radius))))


def line_lids(view: Example, rng: np.random.Generator) -> Example:
    """Eyeliner, from a thin line on one lid to kohl all round."""
    truth, labels = labelled(view)
    above, below, columns = past_lids(truth, labels.shape)
    upper_width = rng.uniform(0.08, 0.55)
    lower_width = upper_width * rng.uniform(0.3, 1.1) if rng.random() < 0.75 else 0
    line = (((above > 0) & (above < upper_width)) | ((below > 0) & (below < lower_width))) & columns
    coverage = softened(line & (labels == 0) & ~pupil_area(view), truth.iris.radius * rng.uniform(0.008, 0.04))
    return replace(view, image=to_grey(view.image.astype(np.float32) * (1 - rng.uniform(0.55, 0.95) * coverage)))


def fade_limbus(view: Example, rng: np.random.Generator) -> Example:
    """In infrared, many irises are nearly as light as the sclera."""
    truth, labels = labelled(view)
    (above, below, _), radii = past_lids(truth, labels.shape), radii_from(truth.iris, labels.shape)
    opening = (above < 0) & (below < 0) & (radii < 1.5)
    iris_level, sclera_level = (usual_level(view.image, area) for area in (labels > 0, opening & (radii > 1.1)))
    lift = max(0, sclera_level - iris_level) * rng.uniform(0.5, 0.95)
    coverage = softened((labels > 0) | (opening & (radii > 0.95)), 1) * step(1 - radii, rng.uniform(0.04, 0.1))
    return replace(view, image=to_grey(view.image + lift * coverage))
