"""A real upper lid, slid down over the eye: the labelled sets hold few eyes that are half shut, or shut."""

from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.training.example import OUTSIDE, Example
from irispbt.training.truth import Truth

_SHUT_SHARE = 0.15
_LOWEST_OPEN = 0.12  # iris radii below the pupil's centre
_EYE_HALF_WIDTH = 2.2  # iris radii; the lid moves less toward the eye's corners
_SKIN_STRETCH = 2.5  # iris radii above the lid over which the movement dies away
_FEWEST_EDGE_POINTS = 20


def lower_upper_lid(view: Example, rng: np.random.Generator) -> Example:
    truth, labels = cast(Truth, view.truth), cast(Grey, view.labels)
    lid, iris, pupil = truth.eyelids().upper, truth.iris, truth.pupil
    if lid is None:
        return view
    x, y = np.arange(labels.shape[1]), np.arange(labels.shape[0], dtype=np.float32)[:, None]
    before = lid.a * (x - lid.b) ** 2 + lid.c
    is_shut = rng.random() < _SHUT_SHARE
    depth = rng.uniform(0.9, 1.1) if is_shut else rng.uniform(-0.45, _LOWEST_OPEN)
    drop = pupil.y + depth * iris.radius - np.interp(pupil.x, x, before)
    if drop <= 0:
        return view
    drops = drop * np.maximum(0, 1 - ((x - iris.x) / (_EYE_HALF_WIDTH * iris.radius)) ** 2)
    after = before + drops

    above = after.astype(np.float32) - y
    source_rows = y - drops.astype(np.float32) * np.exp(-np.maximum(above, 0) / (_SKIN_STRETCH * iris.radius))
    source_columns = np.broadcast_to(x, labels.shape).astype(np.float32)
    slid = cv2.remap(view.grey, source_columns, source_rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    cover = np.clip(0.5 + above / (0.05 * iris.radius), 0, 1)
    grey = cast(Grey, cv2.blendLinear(slid, view.grey, cover, 1 - cover))
    if is_shut:
        return Example(grey)

    def still_seen(edge: Floats) -> Floats:
        return cast(Floats, edge[edge[:, 1] > np.interp(edge[:, 0], x, after)])

    on_iris = labels[after.round().clip(0, len(labels) - 1).astype(int), x] != OUTSIDE
    lid_edge = np.concatenate([still_seen(truth.lid_edge), np.column_stack([x, after])[on_iris]])
    truth = replace(
        truth, pupil_edge=still_seen(truth.pupil_edge), limbus_edge=still_seen(truth.limbus_edge), lid_edge=lid_edge
    )
    if len(truth.pupil_edge) < _FEWEST_EDGE_POINTS:
        return view
    return replace(view, grey=grey, truth=truth, labels=np.where(above > 0, np.uint8(OUTSIDE), labels))
