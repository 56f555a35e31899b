"""Collecting the pixels that the tree so far gets most wrong: its hard negatives, and its hard positives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Mask, Planes, Scores
from irispbt.pbt.features import Boxes, feature_values
from irispbt.pbt.inference import arrivals, probabilities
from irispbt.pbt.tree import Tree
from irispbt.training.boosting.adaboost import draw_by_weight

_EASY_SHARE = 0.03  # keeps some pixels that are already right, or later learners would undo them
_HEAVIEST_IMAGE = 4  # times the mean: one mislabelled image must not steer a node


@dataclass(frozen=True, eq=False)
class LabelledPlanes:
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
    """(nodes, samples): with the votes of any learners that the node has."""


def merge(picks: Iterable[Mined], tree: Tree, boxes: Boxes, most: int) -> Mined:
    """Many images' pixels as one set. Each image's values are copied as they come, so that they are held only once."""
    values, count, parts = np.empty((len(boxes), most), np.int8), 0, []
    for picked in picks:
        values[:, count : count + len(picked.labels)] = picked.values
        count += len(picked.labels)
        parts.append((picked.labels, picked.weights, picked.margins))
    if not parts:
        return Mined(values[:, :0], np.zeros(0, bool), *np.zeros((2, len(tree.nodes), 0), np.float32))
    labels, weights, margins = zip(*parts, strict=True)
    return Mined(values[:, :count], np.concatenate(labels), np.hstack(list(_capped(weights))), np.hstack(margins))


def unsettled(labelled: LabelledPlanes, tree: Tree | None) -> LabelledPlanes:
    """Less the pixels that the tree is sure of."""
    if tree is None:
        return labelled
    return replace(
        labelled, known=labelled.known & _is_unsure(tree, probabilities(tree, labelled.planes, labelled.known))
    )


def _is_unsure(tree: Tree, scores: Scores) -> Mask:
    return np.asarray((scores >= tree.sure[0]) & (scores <= tree.sure[1]))


def pick_pixels(
    tree: Tree, labelled: LabelledPlanes, boxes: Boxes, count: int, rng: np.random.Generator, even_if_sure: bool = False
) -> Mined | None:
    """Draw pixels in proportion to the tree's error on them, and weight them to undo that choice."""
    scores = probabilities(tree, labelled.planes, labelled.known)
    positions = np.flatnonzero(labelled.known if even_if_sure else labelled.known & _is_unsure(tree, scores))
    if not len(positions):
        return None
    labels = labelled.positive.ravel()[positions]
    positive_weights = np.broadcast_to(np.float32(labelled.positive_weight), scores.shape).flat[positions]
    worth = np.where(labels, positive_weights, np.float32(1))
    need = worth * (np.abs(labels - scores.ravel()[positions]) + np.float32(_EASY_SHARE))
    chosen = np.unique(draw_by_weight(need, count, rng))
    chance = np.minimum(need[chosen] * (count / need.sum()), 1)
    weights, margins = arrivals(tree, labelled.planes, positions[chosen])
    values = feature_values(boxes, labelled.planes, positions[chosen])
    return Mined(values, labels[chosen], weights * (worth[chosen] / chance), margins)


def _capped(weights: tuple[Scores, ...]) -> Iterator[Scores]:
    totals = [float(image[0].sum()) for image in weights]
    most = _HEAVIEST_IMAGE * float(np.mean(totals))
    return (image * min(1, most / total) for image, total in zip(weights, totals, strict=True))
