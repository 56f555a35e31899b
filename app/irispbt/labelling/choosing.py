"""The images that are most worth correcting: doubtful, and unlike each other and those that have a label."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from irispbt.arrays import Floats, Scores
from irispbt.cpus import available_cpus
from irispbt.datasets.entries import Entry
from irispbt.datasets.outlines import Outlines
from irispbt.labelling.guessing import Guess, as_draft, best_guess
from irispbt.model.forests import Model

_THUMBNAIL = 16, 12
_LEAST_DOUBT = 0.02  # so that sure images are still chosen for being unlike the rest


class _Look(NamedTuple):
    thumbnail: Scores
    size: tuple[int, int]
    guess: Guess | None


def draft_labels(entries: Sequence[Entry], model: Model, count: int) -> dict[str, tuple[Outlines, bool]]:
    """By the image's name, the most worth correcting first: the draft, and whether the model refuses that image."""

    def look(entry: Entry) -> _Look:
        sample = entry.load()
        small = cv2.resize(sample.grey, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
        return _Look(small.ravel(), sample.grey.shape[:2], None if entry.is_labelled else best_guess(sample, model))

    with ThreadPoolExecutor(available_cpus()) as pool:
        looks = list(tqdm(pool.map(look, entries), total=len(entries), unit="image", leave=False, disable=None))
    doubts = np.array([max(1 - one.guess.confidence, _LEAST_DOUBT) if one.guess else 0 for one in looks])
    return {
        entries[place].name: (as_draft(guess, looks[place].size), guess.confidence == 0)
        for place in most_worth_labelling(np.array([one.thumbnail for one in looks]), doubts, count)
        if (guess := looks[place].guess)
    }


def most_worth_labelling(thumbnails: Scores, doubts: Floats, count: int) -> list[int]:
    """One at a time, by doubt times the distance to the nearest that has a label. A doubt of 0 marks those."""
    nearest, is_open, chosen = np.full(len(doubts), np.inf), doubts > 0, list[int]()

    def approach(place: int) -> None:
        np.minimum(nearest, np.linalg.norm(thumbnails - thumbnails[place], axis=1), out=nearest)

    for labelled in np.flatnonzero(~is_open).tolist():
        approach(labelled)
    for _ in range(min(count, int(is_open.sum()))):
        worth = doubts * (1 + np.nan_to_num(nearest, posinf=0))
        chosen.append(int(np.where(is_open, worth, -1).argmax()))
        is_open[chosen[-1]] = False
        approach(chosen[-1])
    return chosen
