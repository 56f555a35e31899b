"""What a model is adapted on, and what is kept back to judge it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irispbt.datasets.entries import Entry, evenly_spread, load_all
from irispbt.datasets.sample import Sample
from irispbt.errors import DataError
from irispbt.training.rendering.samples import UNSEEN_SEED, render_clutter, render_samples

_FEWEST_EYES = 5
_HELD_OUT_SHARE = 0.2
_MOST_UNLABELLED = 300
_EYES_PER_CLUTTER = 2
_RENDERED_SEEDS = 1_000_000  # added to the seed, so that these are not the eyes that the base has learned by heart


@dataclass(frozen=True, eq=False)
class Lessons:
    labelled: list[Sample]
    unlabelled: list[Sample]
    rendered: list[Sample]
    """These keep what the model knew."""
    held_out: list[Sample]
    """The user's, and other rendered ones."""


def gather_lessons(entries: Sequence[Entry], rendered: int, seed: int) -> Lessons:
    labelled = load_all([entry for entry in entries if entry.is_labelled])
    eyes = [sample for sample in labelled if sample.has_iris]
    if len(eyes) < _FEWEST_EYES:
        raise DataError(
            f"Adapting needs {_FEWEST_EYES} labelled eyes or more, and there are {len(eyes)}. "
            "irispbt label drafts some, which count once they are corrected or checked."
        )
    rng = np.random.default_rng(seed)
    held = _hold_out(eyes, rng) | _hold_out([sample for sample in labelled if not sample.has_iris], rng)
    subjects = {(sample.source, sample.subject) for sample in held}
    others = [entry for entry in entries if not entry.is_labelled]
    others = [entry for entry in others if (entry.source, entry.subject) not in subjects] or others
    return Lessons(
        [sample for sample in labelled if sample not in held],
        load_all(evenly_spread(others, _MOST_UNLABELLED)),
        _render(rendered, _RENDERED_SEEDS + seed),
        [sample for sample in labelled if sample in held] + _render(rendered, UNSEEN_SEED),
    )


def _hold_out(samples: list[Sample], rng: np.random.Generator) -> set[Sample]:
    """Whole subjects where some are small enough, and otherwise single images."""
    wanted, sizes = round(_HELD_OUT_SHARE * len(samples)), Counter((one.source, one.subject) for one in samples)
    subjects, room, chosen = list(sizes), wanted, set()
    for place in rng.permutation(len(subjects)):
        if room > 0 and sizes[subjects[place]] <= room + wanted // 2:
            chosen.add(subjects[place])
            room -= sizes[subjects[place]]
    if chosen:
        return {sample for sample in samples if (sample.source, sample.subject) in chosen}
    return {samples[place] for place in rng.permutation(len(samples))[:wanted]}


def _render(eyes: int, seed: int) -> list[Sample]:
    return render_samples(eyes, seed) + render_clutter(eyes // _EYES_PER_CLUTTER, seed)
