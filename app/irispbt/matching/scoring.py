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
GIVE_RAYS, GIVE_RINGS = 2, 2
"""How far each sector may move on its own, as dilation and an imperfect boundary move the texture."""
STIFFNESS = 0.5
"""The cost of a move, for each cell squared, in roots of the sector's shared bits. Free moves would help strangers."""
LAG_RAYS, LAG_RINGS = 16, 3  # bits further apart than this are all but independent

_SECTOR_RAYS = RAYS // SECTORS
_MARGIN = MOST_ROLL + GIVE_RAYS  # at least LAG_RAYS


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
def _worth(agreement: float, root_of_shared: float, rays: int, rings: int) -> float:
    """A sector's agreement, less the cost of having moved so far."""
    return agreement - STIFFNESS * root_of_shared * (rays * rays + rings * rings)


@subroutine
def _best_roll(first: Words, wrapped: Words, table: Floats) -> int:
    """In rays. Sectors already give along the rings here, or a true roll that they disagree on would be missed."""
    agreements, roots, totals = table[0], table[1], table[2]
    totals[:] = 0
    for start in range(0, RAYS, _SECTOR_RAYS):
        for offset in range(2 * _MARGIN + 1):
            agreement, shared = tally(first, start, wrapped, start + offset, _SECTOR_RAYS, 0)
            agreements[offset], roots[offset] = agreement, np.sqrt(shared)
        for roll in range(2 * MOST_ROLL + 1):
            best = -np.inf
            for step in range(2 * GIVE_RAYS + 1):
                best = max(best, _worth(agreements[roll + step], roots[roll + step], step - GIVE_RAYS, 0))
            totals[roll] += best
    return int(np.argmax(totals[: 2 * MOST_ROLL + 1])) - MOST_ROLL


@subroutine
def _align(first: Words, second: Words, wrapped: Words, table: Floats) -> tuple[float, int]:
    """Agreement over the root of the bits shared, with each sector at its best; and the roll."""
    _wrap(second, wrapped)
    roll = _best_roll(first, wrapped, table)
    total, total_shared = 0.0, 0
    for start in range(0, RAYS, _SECTOR_RAYS):
        best, best_shared = -np.inf, 0
        for rays in range(-GIVE_RAYS, GIVE_RAYS + 1):
            for rings in range(-GIVE_RINGS, GIVE_RINGS + 1):
                agreement, shared = tally(first, start, wrapped, _MARGIN + start + roll + rays, _SECTOR_RAYS, rings)
                worth = _worth(agreement, np.sqrt(shared), rays, rings)
                if worth > best:
                    best, best_shared = worth, shared
        total += best
        total_shared += best_shared
    if total_shared < LEAST_SHARED_BITS:
        return 0.0, 0
    return max(total, 0.0) / np.sqrt(total_shared), roll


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
    table = np.empty((3, 2 * _MARGIN + 1))
    for pair in range(len(rows)):
        first, second = firsts[rows[pair]], seconds[other_rows[pair]]
        # Sectors are cut on one code of the two. Choosing it by content makes the distance the same both ways.
        direction = 1 if _precedes(first, second) else -1
        if direction < 0:
            first, second = second, first
        agreements[pair], roll = _align(first, second, wrapped, table)
        rolls[pair] = direction * roll
    return agreements, rolls
