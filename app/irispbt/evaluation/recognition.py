"""How well a segmentation serves the matcher: a judge that needs subjects but no drawn labels."""

from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Floats
from irispbt.cpus import available_cpus
from irispbt.matching.codes import Codes

_LEAST_EYES, _LEAST_CAPTURES = 10, 3  # with fewer, an error rate says little


@dataclass(frozen=True)
class Recognition:
    eer: float
    """The equal error rate, in %."""
    d_prime: float
    """The gap between the two kinds of pair's mean distances, in deviations."""


def distances(templates: Sequence[bytes]) -> Floats:
    """Between every two templates, as `compare` gives it."""
    codes, table = Codes.of(templates), np.empty((len(templates), len(templates)))

    def fill(row: int) -> None:
        later = np.arange(row, len(codes))
        table[row, row:] = table[row:, row] = codes.compare(np.full_like(later, row), codes, later)[0]

    with ThreadPoolExecutor(available_cpus()) as pool:
        list(pool.map(fill, range(len(codes))))
    return table


def can_match(eyes: Sequence[Hashable]) -> bool:
    """Whether there are enough eyes, each seen often enough. `eyes` names the eye in each image."""
    different = len(set(eyes))
    return different >= _LEAST_EYES and len(eyes) >= _LEAST_CAPTURES * different


def mates_and_strangers(templates: Sequence[bytes], eyes: Sequence[Hashable]) -> tuple[Floats, Floats]:
    """The distances of all pairs of one eye, and of all pairs of two, each sorted."""
    numbers = {eye: number for number, eye in enumerate(eyes)}
    identity = np.array([numbers[eye] for eye in eyes])
    same = identity[:, None] == identity
    pairs = np.tri(len(eyes), k=-1, dtype=bool)
    distance = distances(templates)
    return np.sort(distance[pairs & same]), np.sort(distance[pairs & ~same])


def recognition(templates: Sequence[bytes], eyes: Sequence[Hashable]) -> Recognition:
    """Compares every pair of images. There must be a pair of one eye, and a pair of two."""
    return error_rates(*mates_and_strangers(templates, eyes))


def error_rates(genuine: Floats, impostor: Floats) -> Recognition:
    """From sorted distances."""
    # Each genuine distance in turn is the largest that is accepted.
    rejected = np.linspace(1, 0, len(genuine) + 1)[1:]
    accepted = np.searchsorted(impostor, genuine, side="right") / len(impostor)
    spread = np.sqrt((genuine.var() + impostor.var()) / 2)
    gap = impostor.mean() - genuine.mean()
    return Recognition(float(100 * np.maximum(rejected, accepted).min()), float(gap / spread) if spread else 0.0)
