"""The examples to learn from: split by subject, and drawn so that a small set is not drowned by a large one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from irispbt.arrays import Floats
from irispbt.training.example import Example

_HELD_OUT_SHARE = 0.1
BALANCE = 0.6
"""A source is drawn from in proportion to its size to this power."""


class Subject(NamedTuple):
    source: str
    subject: str


@dataclass(frozen=True, eq=False)
class Corpus:
    entries: Sequence[tuple[Subject, Example]]

    @property
    def examples(self) -> list[Example]:
        return [example for _, example in self.entries]

    def split(self, rng: np.random.Generator) -> tuple[Corpus, Corpus]:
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

    def with_sides_agreeing(self) -> Corpus:
        """Sets disagree on which eye is L. Most pupils lie toward the nose, which tells what each set means by it."""
        votes: Counter[str] = Counter()
        for origin, example in self.entries:
            if example.truth and example.nose_is_left is not None:
                votes[origin.source] += (
                    1 if (example.truth.pupil.x < example.truth.iris.x) == example.nose_is_left else -1
                )
        return Corpus(
            [
                (origin, replace(example, nose_is_left=not example.nose_is_left))
                if votes[origin.source] < 0 and example.nose_is_left is not None
                else (origin, example)
                for origin, example in self.entries
            ]
        )

    def sampler(self, favour: Callable[[Example], float], balance: float = BALANCE) -> Sampler | None:
        """`favour` says how much likelier than usual an example is to be drawn. None if it rules them all out."""
        sizes = Counter(origin.source for origin, _ in self.entries)
        chances = [favour(example) * sizes[origin.source] ** (balance - 1) for origin, example in self.entries]
        return Sampler(self.examples, np.cumsum(chances)) if any(chances) else None


@dataclass(frozen=True, eq=False)
class Sampler:
    examples: Sequence[Example]
    running_chances: Floats

    def draw(self, rng: np.random.Generator) -> Example:
        return self.examples[int(self.running_chances.searchsorted(rng.random() * self.running_chances[-1], "right"))]
