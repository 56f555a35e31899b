"""Stage 1: a cascade of AdaBoost classifiers finds the pupil's centre and the iris's rough size."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from irispbt.arrays import Floats, Mask, Planes, Scores
from irispbt.compiled import kernel
from irispbt.geometry import Circle, overlaps
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import Window, build_planes
from irispbt.pbt.tree import Tree
from irispbt.segmentation.pyramid import Grid, Pyramid
from irispbt.segmentation.tones import tone_curve

WINDOW = Window(reach=9, large_boxes=False)
IRIS_RADIUS = 5.5
"""In samples, at the scale that fits."""
SCALE_STEP = 2 ** (1 / 3)
SMALLEST_SEEN = 14.0
"""Pixels of iris radius. Less than is answered, so that the refusal can say `too_small`."""
_LEAST_SHARE_OF_LONG_SIDE, _MOST_SHARE_OF_SHORT_SIDE = 1 / 23, 0.85
_LEAST_PROBABILITY = 0.05
_PLAIN_STRENGTH = 5.0
_LEAST_STRENGTHS = -1.0, 3.0, 4.0
"""Of the best, second and third candidates: a weaker one is not worth the later stages' time."""


@dataclass(frozen=True)
class Detection(Circle):
    """A point in the pupil, with the iris's radius."""

    strength: float
    """The log of the summed odds of the windows that agree on it."""
    outranked: bool = False
    """Whether it overlaps a stronger detection, and so is likely a part of that eye."""


@dataclass(frozen=True, eq=False)
class Atlas:
    """Every scale of an image side by side on one canvas, so that its planes are built and asked once."""

    tiles: list[tuple[Grid, tuple[slice, slice]]]
    wanted: Mask
    windows: Scores
    """(rows, columns, 3): the x, y and iris radius in the image that each canvas pixel stands for."""


def smallest_radius(height: int, width: int) -> float:
    return max(SMALLEST_SEEN, max(height, width) * _LEAST_SHARE_OF_LONG_SIDE)


@lru_cache(maxsize=16)
def lay_out_atlas(height: int, width: int, radius: float, most: float = math.inf) -> Atlas | None:
    """For irises from `radius` to `most`. None if no such iris fits the image."""
    grids, pad = [], WINDOW.reach
    while radius <= min(most, _MOST_SHARE_OF_SHORT_SIDE * min(height, width)):
        step = radius / IRIS_RADIUS
        shape = round(height / step) + 2 * pad, round(width / step) + 2 * pad
        grids.append(Grid.centred((width - 1) / 2, (height - 1) / 2, step, shape))
        radius *= SCALE_STEP
    if not grids:
        return None
    canvas_width = sum(grid.shape[1] for grid in grids[:2])
    tiles, top, left, bottom = [], 0, 0, 0
    for grid in grids:
        if left + grid.shape[1] > canvas_width:
            top, left = bottom, 0
        tiles.append((grid, (slice(top, top + grid.shape[0]), slice(left, left + grid.shape[1]))))
        left, bottom = left + grid.shape[1], max(bottom, top + grid.shape[0])
    wanted, windows = np.zeros((bottom, canvas_width), bool), np.ones((bottom, canvas_width, 3), np.float32)
    for grid, place in tiles:
        wanted[place][pad:-pad, pad:-pad] = True
        windows[place][..., 0] = grid.left + grid.step * np.arange(grid.shape[1])
        windows[place][..., 1] = grid.top + grid.step * np.arange(grid.shape[0])[:, None]
        windows[place][..., 2] = grid.step * IRIS_RADIUS
    return Atlas(tiles, wanted, windows)


def atlas_planes(pyramid: Pyramid, atlas: Atlas) -> Planes:
    canvas = np.zeros(atlas.wanted.shape, np.uint8)
    for grid, place in atlas.tiles:
        pyramid.sample(grid, out=canvas[place])
    (rows, columns), pad = atlas.tiles[0][0].shape, WINDOW.reach
    return build_planes(canvas, tone_curve(canvas, pad, rows - pad, pad, columns - pad), WINDOW)


def detect(pyramid: Pyramid, cascade: Tree) -> list[Detection]:
    """The best few separate candidates, strongest first.

    The finest octave is three quarters of the work, so it is searched only if the others show no plain iris.
    """
    smallest = smallest_radius(pyramid.height, pyramid.width)
    hits = _search(pyramid, cascade, 2 * smallest, math.inf)
    found = _detections(hits)
    if found and found[0].strength > _PLAIN_STRENGTH and found[0].radius > 2 * smallest * SCALE_STEP:
        return found
    return _detections(np.concatenate([hits, _search(pyramid, cascade, smallest, 1.99 * smallest)]))


def _search(pyramid: Pyramid, cascade: Tree, least: float, most: float) -> Scores:
    """x, y, radius and probability of each window that gets through the cascade."""
    atlas = lay_out_atlas(pyramid.height, pyramid.width, least, most)
    if atlas is None:
        return np.zeros((0, 4), np.float32)
    scores = probabilities(cascade, atlas_planes(pyramid, atlas), atlas.wanted).ravel()
    places = np.flatnonzero(scores > _LEAST_PROBABILITY)
    return np.column_stack([atlas.windows.reshape(-1, 3)[places], scores[places]])


def _detections(hits: Scores) -> list[Detection]:
    clusters = np.zeros((len(_LEAST_STRENGTHS), 4))
    count = _cluster(hits, hits[:, 3].copy(), clusters)
    ranked = sorted((Detection(*cluster) for cluster in clusters[:count].tolist()), key=lambda found: -found.strength)
    kept = [found for found, least in zip(ranked, _LEAST_STRENGTHS, strict=False) if found.strength > least]
    return [
        replace(found, outranked=True) if any(overlaps(found, stronger) for stronger in kept[:rank]) else found
        for rank, found in enumerate(kept)
    ]


@kernel
def _cluster(windows: Scores, scores: Scores, clusters: Floats) -> int:
    """Average the windows around each best one that is left. Uses up `scores`."""
    for count in range(len(clusters)):
        best = 0
        for index in range(len(scores)):
            best = index if scores[index] > scores[best] else best
        if len(scores) == 0 or scores[best] == 0:
            return count
        x, y, radius = windows[best, 0], windows[best, 1], windows[best, 2]
        sum_x = sum_y = sum_scale = total = total_odds = 0.0
        for index in range(len(scores)):
            distance = math.hypot(windows[index, 0] - x, windows[index, 1] - y) / radius
            scale = math.log(windows[index, 2] / radius)
            if distance < 0.5 and abs(scale) < 2.1 * math.log(SCALE_STEP):
                odds = scores[index] / (1.0001 - scores[index])
                weight = math.sqrt(odds)
                sum_x, sum_y = sum_x + weight * windows[index, 0], sum_y + weight * windows[index, 1]
                sum_scale, total, total_odds = sum_scale + weight * scale, total + weight, total_odds + odds
                scores[index] = 0
        clusters[count, 0], clusters[count, 1] = sum_x / total, sum_y / total
        clusters[count, 2], clusters[count, 3] = radius * math.exp(sum_scale / total), math.log(total_odds)
    return len(clusters)
