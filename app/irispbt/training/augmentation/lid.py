"""The upper lid, slid down over the eye: the labelled sets hold few eyes that are half shut, or shut."""

from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey, Scores
from irispbt.training.augmentation.parts import labelled, usual_level
from irispbt.training.example import OUTSIDE, Example
from irispbt.training.rendering.brushes import bell, mix, smooth_noise, step, to_grey

_SHUT_SHARE = 0.15
_BARE_SHARE = 0.4
_LOWEST_OPEN = 0.12  # iris radii below the pupil's centre
_EYE_HALF_WIDTH = 2.2  # iris radii; the lid moves less toward the eye's corners
_SKIN_STRETCH = 2.5  # iris radii above the lid over which the movement dies away
_FEWEST_EDGE_POINTS = 20


def lower_upper_lid(view: Example, rng: np.random.Generator) -> Example:
    truth, labels = labelled(view)
    lid, iris, pupil = truth.eyelids().upper, truth.iris, truth.pupil
    if lid is None:
        return view
    x, y = np.arange(labels.shape[1]), np.arange(labels.shape[0], dtype=np.float32)[:, None]
    before = lid.a * (x - lid.b) ** 2 + lid.c
    is_shut = rng.random() < _SHUT_SHARE
    depth = rng.uniform(0.5, 1.1) if is_shut else rng.uniform(-0.45, _LOWEST_OPEN)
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
    if not is_shut and rng.random() < _BARE_SHARE:
        slid, softness = (
            _bare_lid(view, above / iris.radius, (drops / iris.radius).astype(np.float32), rng),
            rng.uniform(0.03, 0.16),
        )
    cover = np.clip(0.5 + above / (softness * iris.radius), 0, 1).astype(np.float32)
    grey = cast(Grey, cv2.blendLinear(slid, view.image, cover, 1 - cover))
    if is_shut:
        return Example(grey, is_closed=True, hidden_iris=iris)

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
    level = usual_level(view.image, labelled(view)[1] != OUTSIDE) * rng.uniform(0.8, 1.6)
    skin = level * (1 + 0.07 * rng.random() * smooth_noise(above.shape, (5, 5), rng))
    skin *= 1 - 0.4 * max(0, rng.uniform(-1, 1)) * bell(above, rng.uniform(0.04, 0.2))
    fold = drops + 1.5 * max(0, rng.uniform(-1, 1)) + 0.03
    return to_grey(mix(skin, view.image.astype(np.float32), step(above - fold, rng.uniform(0.02, 0.08))))
