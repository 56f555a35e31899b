"""The pool of Haar and HOG features. A feature is one box less another, each given as plane, dy, dx."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Indices, Planes
from irispbt.compiled import kernel
from irispbt.pbt import planes as layout
from irispbt.pbt.planes import ORIENTATIONS, Window

POOL_SIZE = 15_000
_HOG_SHARE, _CONTEXT_SHARE = 0.25, 0.14
_PICTURE_SHARE = 0.3  # of the Haar features
_NOTHING = (layout.ZERO, 0, 0)

Boxes = NDArray[np.int16]
Box = tuple[int, int, int]


def feature_pool(window: Window, rng: np.random.Generator) -> Boxes:
    """POOL_SIZE different features, (n, 2, 3), at all scales and denser near the window's centre."""
    pool: dict[tuple[Box, Box], None] = {}
    while len(pool) < POOL_SIZE:
        kind = rng.random()
        draw = _hog if kind < _HOG_SHARE else _context if window.context and kind > 1 - _CONTEXT_SHARE else _haar
        first, second = draw(window, rng)
        if first != second and max(map(abs, first[1:] + second[1:])) <= window.reach:
            pool[first, second] = None
    return np.array(list(pool), np.int16)


def central_features(window: Window) -> Boxes:
    """Each plane at the pixel itself, and each difference of two context planes there: always worth a try."""
    singles = [((plane, 0, 0), _NOTHING) for plane in range(layout.PIXEL, window.plane_count)]
    pairs = combinations(range(window.first_context, window.plane_count), 2)
    return np.array(singles + [((first, 0, 0), (second, 0, 0)) for first, second in pairs], np.int16)


def flat_offsets(boxes: Boxes, shape: tuple[int, ...]) -> NDArray[np.int32]:
    """Where each box lies in C-ordered planes of this shape, from its pixel in plane 0."""
    _, height, width = shape
    return boxes.astype(np.int32) @ np.array([height * width, width, 1], np.int32)


def feature_values(boxes: Boxes, planes: Planes, positions: Indices) -> Planes:
    """(features, positions): each feature at each flat position."""
    values = np.empty((len(boxes), len(positions)), np.int8)
    _subtract_boxes(planes.ravel(), flat_offsets(boxes, planes.shape), positions, values)
    return values


@kernel
def _subtract_boxes(planes: Planes, offsets: NDArray[np.int32], positions: Indices, values: Planes) -> None:
    for feature in range(len(offsets)):
        first, second = offsets[feature, 0], offsets[feature, 1]
        for index in range(len(positions)):
            position = positions[index]
            values[feature, index] = planes[np.uint64(position + first)] - planes[np.uint64(position + second)]


def _offset(window: Window, rng: np.random.Generator) -> tuple[int, int]:
    spread = window.reach * 0.7 * 2 ** rng.uniform(-3, 0)
    return round(rng.normal(0, spread)), round(rng.normal(0, spread))


def _haar(window: Window, rng: np.random.Generator) -> tuple[Box, Box]:
    sizes = [layout.PIXEL, layout.BOX_3X3, layout.BOX_3X3]
    if window.large_boxes:
        sizes += [layout.BOX_3X9, layout.BOX_3X9, layout.BOX_9X3, layout.BOX_9X9]
    if window.pictures and rng.random() < _PICTURE_SHARE:
        sizes = list(range(window.first_context, window.first_context + window.pictures))
    plane, other_plane = (sizes[index] for index in rng.integers(len(sizes), size=2))
    (dy, dx), (step_y, step_x) = _offset(window, rng), _offset(window, rng)
    partners = [
        _NOTHING,
        (plane, dy + step_y, dx),
        (plane, dy, dx + step_x),
        (plane, dy + step_y, dx + step_x),
        (plane, -dy, dx),
        (plane, -dy, -dx),
        (other_plane, dy, dx),
        (other_plane, step_y, step_x),
    ]
    return (plane, dy, dx), partners[rng.integers(len(partners))]


def _hog(window: Window, rng: np.random.Generator) -> tuple[Box, Box]:
    cells = layout.LARGE_CELLS if window.large_boxes and rng.random() < 0.5 else layout.SMALL_CELLS
    plane, other_plane = (cells + int(orientation) for orientation in rng.integers(ORIENTATIONS, size=2))
    cell = _offset(window, rng)
    partners = [_NOTHING, (other_plane, *cell), (plane, *_offset(window, rng))]
    return (plane, *cell), partners[rng.integers(len(partners))]


def _context(window: Window, rng: np.random.Generator) -> tuple[Box, Box]:
    plane = window.first_context + int(rng.integers(window.context))
    return (plane, *_offset(window, rng)), _NOTHING if rng.random() < 0.5 else (plane, *_offset(window, rng))
