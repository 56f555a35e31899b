"""A quick look at an eighth of each code, which spares all but a few strangers the full comparison."""

import numpy as np

from irispbt.arrays import Scores
from irispbt.compiled import kernel, subroutine
from irispbt.matching.scoring import MOST_ROLL, tally
from irispbt.matching.template import FILTERS, RAYS, Words

PASS_MARK = 4.2
"""About 2% of strangers reach it, and all but about 0.2% of the mates that a full comparison finds."""
SCREENED_ABOVE = 1000
"""With no more eyes than this, all are compared in full."""

_RAY_STEP = 4
SHORT_WORDS = RAYS // _RAY_STEP // 2
_EVEN_RINGS = np.uint64(0x3333_3333_3333_3333)
_ROLL_STEP = 2  # rays; so no roll is more than one from a roll that is tried
_ROLLS = 2 * (MOST_ROLL // _ROLL_STEP) + 1


@subroutine
def _shorten(code: Words, roll: int, short: Words) -> None:
    """Every other ring of every fourth ray, with opposite rays sharing a word."""
    for plane in range(2):
        for word in range(SHORT_WORDS):
            ray = RAYS + _RAY_STEP * word + roll
            near, far = code[plane, ray % RAYS], code[plane, (ray + RAYS // 2) % RAYS]
            short[plane, word] = (near & _EVEN_RINGS) | (far & _EVEN_RINGS) << np.uint64(FILTERS)


@kernel
def short_code(code: Words) -> Words:
    short = np.empty((2, SHORT_WORDS), np.uint64)
    _shorten(code, 0, short)
    return short


@kernel
def screen(probes: Words, short_codes: Words) -> Scores:
    """For each probe's full code and each short code, agreement over the root of the bits shared, at the best roll."""
    marks = np.empty((len(probes), len(short_codes)), np.float32)
    rolled = np.empty((_ROLLS, 2, SHORT_WORDS), np.uint64)
    for probe in range(len(probes)):
        for roll in range(_ROLLS):
            _shorten(probes[probe], _ROLL_STEP * (roll - _ROLLS // 2), rolled[roll])
        for row in range(len(short_codes)):
            best = 0.0
            for roll in range(_ROLLS):
                agreement, shared = tally(rolled[roll], 0, short_codes[row], 0, SHORT_WORDS, 0)
                best = max(best, agreement * abs(agreement) / (shared + 1))
            marks[probe, row] = np.sqrt(best)
    return marks
