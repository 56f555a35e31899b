"""Every iris in a frame of any size. Each octave of sizes is searched in tiles, from the coarsest to the finest."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, product

import cv2

from irispbt.geometry import Circle, centre_gap, overlaps
from irispbt.model.forests import Forest
from irispbt.segmentation.candidates import CERTAIN, SURELY_AN_EYE, EyeCandidate, surest_look
from irispbt.segmentation.detector import Detection, detect_in_tile
from irispbt.segmentation.pairs import is_pair
from irispbt.segmentation.views.atlas import LONG_SIDE_IN_RADII, smallest_radius
from irispbt.segmentation.views.pyramid import Grid, Pyramid

_FINEST_RADIUS = 21  # pixels; a window finds irises a tenth smaller too
_MOST_PER_TILE = 8
# Below the sizes that a lone eye is sought at, there are so many windows that each must be surer, or paired.
_LEAST_STRENGTH, _LEAST_FINE_STRENGTH, _LEAST_FINE_CONFIDENCE = 1.0, 4.0, 0.9
_LEAST_PARTNER_STRENGTH = -1.0
_PARTNER_GAP, _PARTNER_TILE = 10.5, 8  # iris radii
_FLAT = 10  # grey levels across an iris's width
_FACE = 0.9  # gaps between a pair's eyes, each way from between them: no other iris lies there


def find_all(pyramid: Pyramid, grey: Pyramid, forest: Forest) -> list[EyeCandidate]:
    """The surest candidate for each separate thing that may be an eye, the surest first."""
    found: list[EyeCandidate] = []
    doubtful: list[Detection] = []
    usual, short_side = smallest_radius(pyramid.height, pyramid.width), min(pyramid.height, pyramid.width)
    for octave in range(math.floor(math.log2(short_side / _FINEST_RADIUS)), -1, -1):
        radius = _FINEST_RADIUS * 2**octave
        least_strength = _LEAST_FINE_STRENGTH if 1.5 * radius < usual else _LEAST_STRENGTH
        for tile in _tiles(grey, radius, _faces(found, forest)):
            windows = detect_in_tile(pyramid, forest, tile, radius, (least_strength,) * _MOST_PER_TILE)
            found = _look_at((one for one in windows if one.strength >= SURELY_AN_EYE), pyramid, forest, found)
            doubtful += (one for one in windows if one.strength < SURELY_AN_EYE)
    # These wait, since most turn out to be parts of a face whose eyes are plain.
    found = _look_at(sorted(doubtful, key=lambda one: -one.strength), pyramid, forest, found)
    for iris in _single(found, forest):
        for tile in _beside(iris, pyramid):
            windows = detect_in_tile(
                pyramid, forest, tile, 0.8 * iris.radius, (_LEAST_PARTNER_STRENGTH,) * _MOST_PER_TILE
            )
            found = _look_at(windows, pyramid, forest, found)
    single = _single(found, forest)
    return [
        eye
        for eye in found
        if eye.shapes.iris.radius >= usual or eye.confidence >= _LEAST_FINE_CONFIDENCE or eye.shapes.iris not in single
    ]


def _look_at(
    windows: Iterable[Detection], pyramid: Pyramid, forest: Forest, found: list[EyeCandidate]
) -> list[EyeCandidate]:
    for detection in windows:
        certain = [eye for eye in found if eye.confidence > CERTAIN]
        if any(overlaps(detection, eye.shapes.iris) for eye in certain) or any(
            centre_gap(detection, face) < face.radius for face in _faces(certain, forest)
        ):
            continue
        if eye := surest_look(pyramid, detection, forest):
            plausible = eye.confidence >= forest.description.limits.plausible
            found = _without_overlaps([*found, eye]) if plausible else found
    return found


def _without_overlaps(candidates: list[EyeCandidate]) -> list[EyeCandidate]:
    kept: list[EyeCandidate] = []
    for eye in sorted(candidates, key=lambda one: -one.confidence):
        if not any(overlaps(eye.shapes.iris, surer.shapes.iris) for surer in kept):
            kept.append(eye)
    return kept


def _sure(found: list[EyeCandidate], forest: Forest) -> list[Circle]:
    return [eye.shapes.iris for eye in found if eye.confidence >= forest.description.limits.least_confidence]


def _single(found: list[EyeCandidate], forest: Forest) -> list[Circle]:
    sure = _sure(found, forest)
    return [iris for iris in sure if not any(is_pair(iris, other) for other in sure)]


def _faces(found: list[EyeCandidate], forest: Forest) -> list[Circle]:
    return [
        Circle((one.x + other.x) / 2, (one.y + other.y) / 2, _FACE * centre_gap(one, other))
        for one, other in combinations(_sure(found, forest), 2)
        if is_pair(one, other)
    ]


def _beside(iris: Circle, pyramid: Pyramid) -> Iterator[Grid]:
    """Where its partner would be. The tone curve of so small a tile brings out an eye on the face's dark side."""
    side = round(_PARTNER_TILE * iris.radius)
    for x in (iris.x - _PARTNER_GAP * iris.radius, iris.x + _PARTNER_GAP * iris.radius):
        if 0 < x < pyramid.width:
            yield Grid.centred(x, iris.y, 1, (side, side))


def _tiles(grey: Pyramid, radius: float, faces: list[Circle]) -> Iterator[Grid]:
    """As large as a frame may be for a lone iris of this radius. Those on a face, or flat, are left out."""
    rows, columns = (math.ceil(length / (LONG_SIDE_IN_RADII * radius)) for length in (grey.height, grey.width))
    shape = math.ceil(grey.height / rows), math.ceil(grey.width / columns)
    step = radius / 2
    for row, column in product(range(rows), range(columns)):
        tile = Grid(column * shape[1], row * shape[0], 1, shape)
        x, y = tile.left + shape[1] / 2, tile.top + shape[0] / 2
        if any(max(abs(x - face.x) + shape[1] / 2, abs(y - face.y) + shape[0] / 2) < face.radius for face in faces):
            continue
        thumbnail = grey.sample(Grid.centred(x, y, step, (round(shape[0] / step) + 2, round(shape[1] / step) + 2)))
        if (
            cv2.morphologyEx(thumbnail, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_RECT, (5, 5))).max()
            >= _FLAT
        ):
            yield tile
