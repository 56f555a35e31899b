"""The worst cases on one picture."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from irispbt.arrays import Grey
from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.evaluation.figures import Segment, ask
from irispbt.evaluation.image_scores import ImageScore
from irispbt.outputs.overlay import draw_overlay

_COLUMNS, _MOST_CASES = 6, 30
_WIDTH, _HEIGHT, _LINE = 320, 240, 18  # pixels
_LABEL_COLOUR = (255, 0, 255)


def worst_cases(image_scores: Sequence[ImageScore]) -> list[int]:
    """The places of wrong answers, then refused eyes, then the lowest F1; without a label, the lowest confidence."""

    def merit(place: int) -> tuple[bool, bool, float]:
        scored = image_scores[place]
        wrong = scored.wrong or not scored.has_iris
        return not wrong, scored.refusal is None, (scored.confidence or 0) if scored.f1 is None else scored.f1

    places = (place for place, scored in enumerate(image_scores) if scored.has_iris or not scored.refusal)
    return sorted(places, key=merit)[:_MOST_CASES]


def contact_sheet(cases: Iterable[tuple[Sample, ImageScore]], segment: Segment) -> Grey:
    """An RGB picture of at least one case: each answer, with its label outlined in magenta."""
    tiles = [_tile(sample, scored, segment) for sample, scored in cases]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _COLUMNS)
    return np.vstack([np.hstack(tiles[start : start + _COLUMNS]) for start in range(0, len(tiles), _COLUMNS)])


def _tile(sample: Sample, scored: ImageScore, segment: Segment) -> Grey:
    answer = ask(segment, sample.grey, sample.colour)
    picture = np.dstack([sample.grey] * 3) if isinstance(answer, NoIrisError) else draw_overlay(sample.grey, answer)
    scale = min(_WIDTH / picture.shape[1], _HEIGHT / picture.shape[0])
    width, height = max(int(scale * picture.shape[1]), 1), max(int(scale * picture.shape[0]), 1)

    tile = np.zeros((_HEIGHT + 2 * _LINE, _WIDTH, 3), np.uint8)
    tile[:height, :width] = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    label = sample.region if sample.mask is None else sample.mask
    if label is not None:
        small = cv2.resize(label.astype(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        cv2.drawContours(tile, cv2.findContours(small, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, _LABEL_COLOUR)
    for line, text in enumerate((f"{sample.source}/{Path(sample.name).name}", _caption(scored)), start=1):
        origin = (3, _HEIGHT + line * _LINE - 5)
        cv2.putText(tile, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.42, (255, 255, 255), lineType=cv2.LINE_AA)
    return tile


def _caption(scored: ImageScore) -> str:
    if scored.refusal:
        return f"refused: {scored.refusal}"
    parts = [f"confidence {scored.confidence:.2f}"]
    if scored.f1 is not None:
        parts.append(f"F1 {100 * scored.f1:.1f}")
    if scored.wrong or not scored.has_iris:
        parts.append("WRONG")
    elif scored.located is False:
        parts.append("not located")
    return ", ".join(parts)
