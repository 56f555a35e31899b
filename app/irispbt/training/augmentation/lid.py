"""A lid, slid over the eye. The labelled sets hold few eyes that are half shut, shut, or seen from below."""

import math
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey, Scores
from irispbt.geometry import Circle
from irispbt.training.augmentation.parts import labelled, usual_level
from irispbt.training.example import OUTSIDE, Example
from irispbt.training.rendering.brushes import bell, mix, smooth_noise, step, to_grey

_SHUT_SHARE, _FROM_BELOW_SHARE = 0.1, 0.3
_BARE_SHARE = 0.55
_LOWEST_OPEN = 0.12  # iris radii below the pupil's centre
_EYE_HALF_WIDTH = 2.2  # iris radii; the lid moves less toward the eye's corners
_SKIN_STRETCH = 2.5  # iris radii above the lid over which the movement dies away
_FEWEST_EDGE_POINTS = 20


def move_a_lid(view: Example, rng: np.random.Generator) -> Example:
    kind = rng.random()
    if kind < _SHUT_SHARE:
        return _lower_upper_lid(view, rng.uniform(0.5, 1.1), False, rng)
    if kind < _SHUT_SHARE + _FROM_BELOW_SHARE:
        return _upside_down(_lower_upper_lid(_upside_down(view), rng.uniform(-0.55, 0), rng.random() < 0.2, rng))
    return _lower_upper_lid(view, rng.uniform(-0.45, _LOWEST_OPEN), rng.random() < _BARE_SHARE, rng)


def _upside_down(view: Example) -> Example:
    truth, labels = labelled(view)
    truth = truth.moved(lambda points: points * (1, -1) + (0, len(labels) - 1), 1)
    return replace(view, image=view.image[::-1].copy(), labels=labels[::-1].copy(), truth=truth)


def _lower_upper_lid(view: Example, depth: float, is_bare: bool, rng: np.random.Generator) -> Example:
    """To `depth` iris radii below the pupil's centre."""
    truth, labels = labelled(view)
    lid, iris, pupil = truth.eyelids().upper, truth.iris, truth.pupil
    if lid is None:
        return view
    x, y = np.arange(labels.shape[1]), np.arange(labels.shape[0], dtype=np.float32)[:, None]
    before = lid.a * (x - lid.b) ** 2 + lid.c
    drop = pupil.y + depth * iris.radius - np.interp(pupil.x, x, before)
    if drop <= 0:
        return view
    drops = drop * np.maximum(0, 1 - ((x - iris.x) / (_EYE_HALF_WIDTH * iris.radius)) ** 2)
    after = before + drops

    above = after.astype(np.float32) - y
    source_rows = y - drops.astype(np.float32) * np.exp(-np.maximum(above, 0) / (_SKIN_STRETCH * iris.radius))
    source_columns = np.broadcast_to(x, labels.shape).astype(np.float32)
    slid = cv2.remap(view.image, source_columns, source_rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    softness = 0.05
    if is_bare:
        slid, softness = (
            _bare_lid(view, above / iris.radius, (drops / iris.radius).astype(np.float32), rng),
            rng.uniform(0.03, 0.16),
        )
    cover = np.clip(0.5 + above / (softness * iris.radius), 0, 1).astype(np.float32)
    grey = cast(Grey, cv2.blendLinear(slid, view.image, cover, 1 - cover))
    if depth > _LOWEST_OPEN:
        return Example(grey, is_closed=True, seam=Circle(iris.x, pupil.y + depth * iris.radius, iris.radius))

    def still_seen(edge: Floats) -> Floats:
        return cast(Floats, edge[edge[:, 1] > np.interp(edge[:, 0], x, after)])

    on_iris = labels[after.round().clip(0, len(labels) - 1).astype(int), x] != OUTSIDE
    lid_edge = np.concatenate([still_seen(truth.lid_edge), np.column_stack([x, after])[on_iris]])
    truth = replace(
        truth, pupil_edge=still_seen(truth.pupil_edge), limbus_edge=still_seen(truth.limbus_edge), lid_edge=lid_edge
    )
    if len(truth.pupil_edge) < _FEWEST_EDGE_POINTS:
        return view
    return replace(view, image=grey, truth=truth, labels=np.where(above > 0, np.uint8(OUTSIDE), labels))


def _bare_lid(view: Example, above: Scores, drops: Scores, rng: np.random.Generator) -> Grey:
    """Smooth skin without lashes, which comes out from under the fold. Lengths are in iris radii."""
    level = usual_level(view.image, labelled(view)[1] != OUTSIDE) * math.exp(rng.normal(0.12, 0.17))
    skin = level * (1 + 0.07 * rng.random() * smooth_noise(above.shape, (5, 5), rng))
    skin *= 1 - 0.4 * max(0, rng.uniform(-1, 1)) * bell(above, rng.uniform(0.04, 0.2))
    fold = drops + 1.5 * max(0, rng.uniform(-1, 1)) + 0.03
    return to_grey(mix(skin, view.image.astype(np.float32), step(above - fold, rng.uniform(0.02, 0.08))))
