"""How far two iris codes agree beyond chance. Stored templates' distances depend on every constant here."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from irispbt.arrays import Floats, Indices
from irispbt.compiled import kernel, subroutine
from irispbt.matching.template import FILTERS, RAYS, Words

MOST_ROLL = 15  # rays either way: 21°
LEAST_SHARED_BITS = 1024  # of 16,384
SECTORS = 8
"""Each may move a ray along and a ring across, as dilation and an imperfect boundary move the texture."""
LAG_RAYS, LAG_RINGS = 16, 3  # bits further apart than this are all but independent

_SECTOR_RAYS = RAYS // SECTORS
_MARGIN = max(MOST_ROLL + 1, LAG_RAYS)


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(typing: Any, word: Any) -> Any:
    """LLVM's own, which it vectorises."""
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@subroutine
def tally(first: Words, start: int, second: Words, other_start: int, words: int, rings: int) -> tuple[int, int]:
    """Bits that agree less bits that differ, and bits valid in both. The first code is moved inward by `rings`."""
    signs, valid = first[0, start:], first[1, start:]
    other_signs, other_valid = second[0, other_start:], second[1, other_start:]
    drop, other_drop = np.uint64(FILTERS * max(rings, 0)), np.uint64(FILTERS * max(-rings, 0))
    shared = differing = 0
    for word in range(words):
        both = (valid[word] >> drop) & (other_valid[word] >> other_drop)
        shared += _popcount(both)
        differing += _popcount(both & ((signs[word] >> drop) ^ (other_signs[word] >> other_drop)))
    return shared - 2 * differing, shared


@subroutine
def _wrap(code: Words, wrapped: Words) -> None:
    for plane in range(2):
        for ray in range(RAYS + 2 * _MARGIN):
            wrapped[plane, ray] = code[plane, (ray + RAYS - _MARGIN) % RAYS]


@kernel
def redundancy(code: Words) -> float:
    """How many of its bits are worth one independent bit: the sum of its squared autocorrelations (Bartlett).

    Blurred, small and plain irises have long runs of one sign, which agree with anyone's more often by chance.
    Measuring that on the code itself takes it out with no stored cohort of people.
    """
    wrapped = np.empty((2, RAYS + 2 * _MARGIN), np.uint64)
    _wrap(code, wrapped)
    total = 0.0
    for rings in range(LAG_RINGS + 1):
        for rays in range(-LAG_RAYS, LAG_RAYS + 1):
            agreement, shared = tally(code, 0, wrapped, _MARGIN + rays, RAYS, rings)
            total += (2 if rings else 1) * agreement * agreement / max(shared, 1)
    return max(total / max(tally(code, 0, code, 0, RAYS, 0)[1], 1), 1.0)


@subroutine
def _align(first: Words, second: Words, wrapped: Words) -> tuple[float, int]:
    """Agreement over the root of the bits shared, with each sector at its best; and the roll, in rays."""
    _wrap(second, wrapped)
    best, roll = -np.inf, 0
    for rays in range(-MOST_ROLL, MOST_ROLL + 1):
        agreement, shared = tally(first, 0, wrapped, _MARGIN + rays, RAYS, 0)
        strength = agreement / np.sqrt(max(shared, 1))
        if strength > best:
            best, roll = strength, rays
    total = total_shared = 0
    for start in range(0, RAYS, _SECTOR_RAYS):
        most = (-RAYS * 64, 0)
        for rays in range(roll - 1, roll + 2):
            for rings in range(-1, 2):
                counts = tally(first, start, wrapped, _MARGIN + start + rays, _SECTOR_RAYS, rings)
                if counts[0] > most[0]:
                    most = counts
        total += most[0]
        total_shared += most[1]
    if total_shared < LEAST_SHARED_BITS:
        return 0.0, 0
    return max(total, 0) / np.sqrt(total_shared), roll


@subroutine
def _precedes(first: Words, second: Words) -> bool:
    for plane in range(2):
        for ray in range(RAYS):
            if first[plane, ray] != second[plane, ray]:
                return bool(first[plane, ray] < second[plane, ray])
    return True


@kernel
def align_pairs(firsts: Words, rows: Indices, seconds: Words, other_rows: Indices) -> tuple[Floats, Indices]:
    """The agreement and the roll of firsts[rows[i]] with seconds[other_rows[i]], for each i."""
    agreements, rolls = np.empty(len(rows)), np.empty(len(rows), np.int64)
    wrapped = np.empty((2, RAYS + 2 * _MARGIN), np.uint64)
    for pair in range(len(rows)):
        first, second = firsts[rows[pair]], seconds[other_rows[pair]]
        # Sectors are cut on one code of the two. Choosing it by content makes the distance the same both ways.
        direction = 1 if _precedes(first, second) else -1
        if direction < 0:
            first, second = second, first
        agreements[pair], roll = _align(first, second, wrapped)
        rolls[pair] = direction * roll
    return agreements, rolls
