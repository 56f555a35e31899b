"""A block of templates, unpacked for the kernels. Blocks are the unit of work: any two can be matched on their own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Floats, Indices, Mask, Scores
from irispbt.matching import screening
from irispbt.matching.scoring import align_pairs, redundancy
from irispbt.matching.template import RAYS, Template, Words, read_template
from irispbt.matching.thresholds import COMPARISON_RATE, SCORE_SCALE, Comparison, threshold


@dataclass(frozen=True, eq=False)
class Codes:
    """Each array has a row for each template."""

    full: Words
    short: Words
    redundancy: Floats

    @classmethod
    def blank(cls, count: int) -> Self:
        full, short = (np.zeros((count, 2, words), np.uint64) for words in (RAYS, screening.SHORT_WORDS))
        return cls(full, short, np.zeros(count))

    @classmethod
    def of(cls, templates: Sequence[Template]) -> Self:
        codes = cls.blank(len(templates))
        for row, template in enumerate(templates):
            codes.put(row, template)
        return codes

    def __len__(self) -> int:
        return len(self.full)

    def __getitem__(self, rows: slice | Mask) -> Codes:
        return Codes(*(array[rows] for array in self.arrays()))

    def arrays(self) -> Iterator[NDArray[Any]]:
        return iter((self.full, self.short, self.redundancy))

    def put(self, row: int, template: Template) -> None:
        code = read_template(template)
        self.full[row], self.short[row], self.redundancy[row] = code, screening.short_code(code), redundancy(code)

    def screen(self, others: Codes) -> Scores:
        """The screening mark of each of these with each of the others."""
        return screening.screen(_read_only(self.full), _read_only(others.short))

    def compare(self, rows: Indices, others: Codes, other_rows: Indices) -> tuple[Floats, Floats]:
        """The distance and the rotation from rows[i] of these to other_rows[i] of the others, for each i."""
        agreements, rolls = align_pairs(
            _read_only(self.full), np.ascontiguousarray(rows), _read_only(others.full), np.ascontiguousarray(other_rows)
        )
        # By Cauchy and Schwarz, the variance of strangers' agreement is at most their redundancies' geometric mean.
        scores = agreements / np.sqrt(np.sqrt(self.redundancy[rows] * others.redundancy[other_rows]))
        return np.exp(-scores / SCORE_SCALE), rolls * (360 / RAYS)


def _read_only(words: Words) -> Words:
    """As a mapped file's are. numba would compile each kernel again for writable ones."""
    view = words.view()
    view.flags.writeable = False
    return view


def compare(first: Template, second: Template, false_match_rate: float = COMPARISON_RATE) -> Comparison:
    """Whether two templates show one eye. `false_match_rate` is the chance that two strangers' do."""
    limit, codes = threshold(false_match_rate), Codes.of([first, second])
    [distance], [rotation] = codes.compare(np.array([0]), codes, np.array([1]))
    return Comparison(bool(distance <= limit), float(distance), float(rotation))
