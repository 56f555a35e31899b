"""The examples to learn from: split by subject, and drawn so that a small set is not drowned by a large one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irispbt.training.augmentation import augment
from irispbt.training.example import Example

_HELD_OUT_SHARE = 0.1
BALANCE = 0.7
"""A source is drawn from in proportion to its size to this power."""


class Origin(NamedTuple):
    source: str
    subject: str


@dataclass(frozen=True, eq=False)
class Corpus:
    entries: Sequence[tuple[Origin, Example]]

    def split(self, rng: np.random.Generator) -> tuple["Corpus", "Corpus"]:
        """For fitting, and held out: a tenth of each source's subjects, and at least one if it has two."""
        subjects = defaultdict(set)
        for origin, _ in self.entries:
            subjects[origin.source].add(origin.subject)
        held_out = {
            (source, subject)
            for source, names in sorted(subjects.items())
            for subject in rng.permutation(sorted(names))[: max(len(names) > 1, int(len(names) * _HELD_OUT_SHARE))]
        }
        is_held = [origin in held_out for origin, _ in self.entries]
        fitting, held = (
            Corpus([entry for entry, flag in zip(self.entries, is_held, strict=True) if flag == side])
            for side in (False, True)
        )
        return fitting, held

    def where(self, keep: Callable[[Example], bool]) -> "Corpus":
        return Corpus([(origin, example) for origin, example in self.entries if keep(example)])

    def views(
        self, favour: Callable[[Example], float] = lambda _: 1, balance: float = BALANCE
    ) -> Callable[[np.random.Generator], Example]:
        """A function that draws an example and augments it."""
        sizes = Counter(origin.source for origin, _ in self.entries)
        running = np.cumsum(
            [favour(example) * sizes[origin.source] ** (balance - 1) for origin, example in self.entries]
        )
        return lambda rng: augment(self.entries[int(np.searchsorted(running, rng.random() * running[-1]))][1], rng)
