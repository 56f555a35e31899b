"""Which irises in a frame are one person's two."""

from collections.abc import Sequence
from itertools import combinations

from irispbt.geometry import Circle, centre_gap

_MOST_SIZE_RATIO = 1.45
# People's eyes are 9 to 12 iris radii apart. A scanner may put its two views closer, or further.
_GAPS = 3, 18


def is_pair(one: Circle, other: Circle) -> bool:
    smaller, larger = sorted((one.radius, other.radius))
    is_level = abs(one.y - other.y) < abs(one.x - other.x)
    return (
        is_level
        and larger < _MOST_SIZE_RATIO * smaller
        and _GAPS[0] * smaller < centre_gap(one, other) < _GAPS[1] * larger
    )


def find_pairs(irises: Sequence[Circle]) -> list[tuple[int, int]]:
    """Indices, the one on the picture's left first. An iris that could pair with two others is left single."""
    possible = [(a, b) for a, b in combinations(range(len(irises)), 2) if is_pair(irises[a], irises[b])]
    members = [index for pair in possible for index in pair]
    return [
        (a, b) if irises[a].x < irises[b].x else (b, a)
        for a, b in possible
        if members.count(a) == members.count(b) == 1
    ]
