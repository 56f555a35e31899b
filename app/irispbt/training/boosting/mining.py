"""Collecting the pixels that the tree so far gets most wrong: its hard negatives, and its hard positives."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Mask, Planes, Scores
from irispbt.pbt.features import Boxes, feature_values
from irispbt.pbt.inference import arrivals, probabilities
from irispbt.pbt.tree import Tree
from irispbt.training.boosting.adaboost import draw_by_weight

_EASY_SHARE = 0.03  # keeps some pixels that are already right, or later learners would undo them
_HEAVIEST_IMAGE = 4  # times the mean: one mislabelled image must not steer a node
_IMAGES_PER_TASK = 16


@dataclass(frozen=True, eq=False)
class Lesson:
    """One image's planes, the pixels whose class is known, and which of those are positive."""

    planes: Planes
    known: Mask
    positive: Mask
    positive_weight: Scores | float = 1
    """What a positive pixel counts for, against 1 for a negative: one figure, or one for each pixel."""


@dataclass(frozen=True, eq=False)
class Mined:
    values: Planes
    """(features, samples)"""
    labels: Mask
    weights: Scores
    """(nodes, samples): what each sample stands for among all the pixels that reach each node."""
    margins: Scores
    """(nodes, samples): on arrival."""


def mine(
    tree: Tree,
    teach: Callable[[np.random.Generator], Lesson | None],
    boxes: Boxes,
    images: int,
    per_image: int,
    rng: np.random.Generator,
    pool: Executor,
    advance: Callable[[int], object],
) -> Mined:
    """Draw pixels from fresh lessons in proportion to their error, and weight them to undo that choice."""
    values, count = np.empty((len(boxes), images * per_image), np.int8), 0
    seeds, parts = rng.integers(2**62, size=images), []

    def work(first: int) -> list[Mined]:
        streams = map(np.random.default_rng, seeds[first : first + _IMAGES_PER_TASK])
        lessons = ((teach(stream), stream) for stream in streams)
        picks = (_pick(tree, lesson, boxes, per_image, stream) for lesson, stream in lessons if lesson)
        return [picked for picked in picks if picked]

    starts = range(0, images, _IMAGES_PER_TASK)
    for first, batch in zip(starts, pool.map(work, starts), strict=True):
        advance(min(_IMAGES_PER_TASK, images - first))
        for picked in batch:
            values[:, count : count + len(picked.labels)] = picked.values
            count += len(picked.labels)
            parts.append((picked.labels, picked.weights, picked.margins))
    if not parts:
        return Mined(values[:, :0], np.zeros(0, bool), *np.zeros((2, len(tree.nodes), 0), np.float32))
    labels, weights, margins = zip(*parts, strict=True)
    return Mined(values[:, :count], np.concatenate(labels), np.hstack(list(_capped(weights))), np.hstack(margins))


def _pick(tree: Tree, lesson: Lesson, boxes: Boxes, count: int, rng: np.random.Generator) -> Mined | None:
    scores = probabilities(tree, lesson.planes, lesson.known)
    positions = np.flatnonzero(lesson.known & (scores >= tree.sure[0]) & (scores <= tree.sure[1]))
    if not len(positions):
        return None
    labels = lesson.positive.ravel()[positions]
    positive_weights = np.broadcast_to(np.float32(lesson.positive_weight), scores.shape).flat[positions]
    worth = np.where(labels, positive_weights, np.float32(1))
    need = worth * (np.abs(labels - scores.ravel()[positions]) + np.float32(_EASY_SHARE))
    chosen = np.unique(draw_by_weight(need, count, rng))
    chance = np.minimum(need[chosen] * (count / need.sum()), 1)
    weights, margins = arrivals(tree, lesson.planes, positions[chosen])
    values = feature_values(boxes, lesson.planes, positions[chosen])
    return Mined(values, labels[chosen], weights * (worth[chosen] / chance), margins)


def _capped(weights: tuple[Scores, ...]) -> Iterator[Scores]:
    totals = [float(image[0].sum()) for image in weights]
    most = _HEAVIEST_IMAGE * float(np.mean(totals))
    return (image * min(1, most / total) for image, total in zip(weights, totals, strict=True))
