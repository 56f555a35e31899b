"""Opens a model of format 1, which knew fewer planes and fewer of the confidence's signs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from irispbt.arrays import Floats
from irispbt.pbt.tree import Tree

_INSERTED_PLANES = {"region": (21, 2), "occluder": (12, 1)}
"""Where format 2 put new planes among a tree's own, and how many."""
_APPENDED_SIGNS = 10


def trees_from_format_1(trees: Mapping[str, Tree]) -> dict[str, Tree]:
    moved = dict(trees)
    for stage, (first, count) in _INSERTED_PLANES.items():
        boxes = trees[stage].boxes.copy()
        boxes[boxes[..., 0] >= first, 0] += count
        moved[stage] = replace(trees[stage], boxes=boxes)
    return moved


def weights_from_format_1(weights: Floats) -> Floats:
    """The new signs, which come just before the constant, count for nothing."""
    return np.insert(weights, -1, np.zeros(_APPENDED_SIGNS))
