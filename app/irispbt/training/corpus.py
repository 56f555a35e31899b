"""The examples to learn from: split by subject, and drawn so that a small set is not drowned by a large one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from irispbt.training.augmentation import augment
from irispbt.training.example import Example
from irispbt.training.sample import Sample

_HELD_OUT_SHARE = 0.1
_BALANCE = 0.7  # a source is drawn from in proportion to its size to this power


@dataclass(frozen=True, eq=False)
class Corpus:
    entries: Sequence[tuple[Sample, Example]]

    def split(self, rng: np.random.Generator) -> tuple["Corpus", "Corpus"]:
        """For fitting, and held out: a tenth of each source's subjects, and at least one if it has two."""
        subjects = defaultdict(set)
        for sample, _ in self.entries:
            subjects[sample.source].add(sample.subject)
        held_out = {
            (source, subject)
            for source, names in sorted(subjects.items())
            for subject in rng.permutation(sorted(names))[: max(len(names) > 1, int(len(names) * _HELD_OUT_SHARE))]
        }
        is_held = [(sample.source, sample.subject) in held_out for sample, _ in self.entries]
        fitting, held = (
            Corpus([entry for entry, flag in zip(self.entries, is_held, strict=True) if flag == side])
            for side in (False, True)
        )
        return fitting, held

    def where(self, keep: Callable[[Example], bool]) -> "Corpus":
        return Corpus([(sample, example) for sample, example in self.entries if keep(example)])

    def views(self, favour: Callable[[Example], float] = lambda _: 1) -> Callable[[np.random.Generator], Example]:
        """A function that draws an example and augments it."""
        sizes = Counter(sample.source for sample, _ in self.entries)
        running = np.cumsum(
            [favour(example) * sizes[sample.source] ** (_BALANCE - 1) for sample, example in self.entries]
        )
        return lambda rng: augment(self.entries[int(np.searchsorted(running, rng.random() * running[-1]))][1], rng)
