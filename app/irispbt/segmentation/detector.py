"""Stage 1: a cascade of AdaBoost classifiers finds the pupil's centre and the iris's rough size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Floats, Scores
from irispbt.compiled import kernel
from irispbt.geometry import Circle, overlaps
from irispbt.model.description import AtlasView
from irispbt.model.forests import Forest
from irispbt.pbt.inference import probabilities
from irispbt.pbt.tree import Tree
from irispbt.segmentation.views.atlas import lay_out_atlas, smallest_radius
from irispbt.segmentation.views.pyramid import Grid, Pyramid

_LEAST_PROBABILITY = 0.05
_PLAIN_STRENGTH = 5.0
_ONE_EYE = 0.5, 0.7 * math.log(2)  # iris radii apart, and log ratio of radii, within which windows are pooled


@dataclass(frozen=True)
class Detection(Circle):
    """A point in the pupil, with the iris's radius."""

    strength: float
    """The log of the summed odds of the windows that agree on it."""
    outranked: bool = False
    """Whether it overlaps a stronger detection, and so is likely a part of that eye."""


def detect(pyramid: Pyramid, forest: Forest) -> Iterator[list[Detection]]:
    """The best few separate candidates, strongest first.

    The finest octave is three quarters of the work. If the others show a plain iris, it waits for a second list.
    """
    view, cascade = forest.description.views.detector, forest.trees["detector"]
    smallest, least = smallest_radius(pyramid.height, pyramid.width), forest.description.search.least_strengths
    hits = _search(pyramid, view, cascade, 2 * smallest, math.inf)
    found = _detections(hits, least)
    if (
        found
        and found[0].strength > _PLAIN_STRENGTH
        and found[0].radius > 2 ** (1 + 1 / view.scales_per_octave) * smallest
    ):
        yield found
        hits = hits[:0]
    yield _detections(np.concatenate([hits, _search(pyramid, view, cascade, smallest, 1.99 * smallest)]), least)


def find_closed_eye(pyramid: Pyramid, forest: Forest) -> Detection | None:
    """The window that looks most like a closed or narrow eye, by a cascade of its own."""
    view, cascade = forest.description.views.closed_eye, forest.trees.get("closed_eye")
    if view is None or cascade is None:
        return None
    hits = _search(pyramid, view, cascade, smallest_radius(pyramid.height, pyramid.width), math.inf)
    return next(iter(_detections(hits, (-math.inf,))), None)


def detect_in_tile(
    pyramid: Pyramid, forest: Forest, tile: Grid, radius: float, least_strengths: tuple[float, ...]
) -> list[Detection]:
    """In the octave of sizes that starts at `radius`."""
    view, cascade = forest.description.views.detector, forest.trees["detector"]
    return _detections(_search(pyramid, view, cascade, radius, 1.99 * radius, tile), least_strengths)


def _search(
    pyramid: Pyramid, view: AtlasView, cascade: Tree, least: float, most: float, tile: Grid | None = None
) -> Scores:
    """x, y, radius and probability of each window that gets through the cascade."""
    left, top, _, shape = tile or (0, 0, 1, (pyramid.height, pyramid.width))
    atlas = lay_out_atlas(view, *shape, least, most)
    if atlas is None:
        return np.zeros((0, 4), np.float32)
    scores = probabilities(cascade, atlas.planes(pyramid, left, top), atlas.wanted).ravel()
    places = np.flatnonzero(scores > _LEAST_PROBABILITY)
    windows = atlas.windows.reshape(-1, 3)[places] + np.array([left, top, 0], np.float32)
    return np.column_stack([windows, scores[places]])


def _detections(hits: Scores, least_strengths: tuple[float, ...]) -> list[Detection]:
    clusters = np.zeros((len(least_strengths), 4))
    count = _cluster(hits, hits[:, 3].copy(), clusters)
    ranked = sorted((Detection(*cluster) for cluster in clusters[:count].tolist()), key=lambda found: -found.strength)
    kept = [found for found, least in zip(ranked, least_strengths, strict=False) if found.strength > least]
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
            if distance < _ONE_EYE[0] and abs(scale) < _ONE_EYE[1]:
                odds = scores[index] / (1.0001 - scores[index])
                weight = math.sqrt(odds)
                sum_x, sum_y = sum_x + weight * windows[index, 0], sum_y + weight * windows[index, 1]
                sum_scale, total, total_odds = sum_scale + weight * scale, total + weight, total_odds + odds
                scores[index] = 0
        clusters[count, 0], clusters[count, 1] = sum_x / total, sum_y / total
        clusters[count, 2], clusters[count, 3] = radius * math.exp(sum_scale / total), math.log(total_odds)
    return len(clusters)
