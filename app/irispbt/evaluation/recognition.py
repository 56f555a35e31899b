"""How well a segmentation serves the matcher: a judge that needs subjects but no drawn labels."""

from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Floats, Indices, Mask
from irispbt.cpus import available_cpus
from irispbt.matching.codes import Codes

_LEAST_EYES, _LEAST_CAPTURES = 10, 3  # with fewer, an error rate says little
MOST_PAIRS = 2_000_000
"""Of each kind. More are sampled, so that time and memory grow only with the images."""
_PAIRS_PER_TASK = 20_000


@dataclass(frozen=True, eq=False)
class Pairs:
    images: Indices
    """(2, pairs)"""
    distances: Floats
    are_mates: Mask

    def mates_and_strangers(self) -> tuple[Floats, Floats]:
        """Their distances, sorted."""
        return np.sort(self.distances[self.are_mates]), np.sort(self.distances[~self.are_mates])


@dataclass(frozen=True)
class Recognition:
    eer: float
    """The equal error rate, in %."""
    d_prime: float
    """The gap between the two kinds of pair's mean distances, in deviations."""


def can_match(eyes: Sequence[Hashable]) -> bool:
    """Whether there are enough eyes, each seen often enough. `eyes` names the eye in each image."""
    different = len(set(eyes))
    return different >= _LEAST_EYES and len(eyes) >= _LEAST_CAPTURES * different


def compare_pairs(templates: Sequence[bytes], eyes: Sequence[Hashable]) -> Pairs:
    numbers = {eye: number for number, eye in enumerate(eyes)}
    identity = np.array([numbers[eye] for eye in eyes])
    # In this order, an image's mates run from just after it to its eye's end, and strangers on from there.
    order, after = np.argsort(identity, kind="stable"), np.arange(1, len(eyes) + 1)
    ends = identity[order].searchsorted(identity[order], "right")
    kinds = _pairs_within(after, ends), _pairs_within(ends, np.full_like(ends, len(eyes)))
    images, codes = order[np.hstack(kinds)], Codes.of(templates)

    def compare(start: int) -> Floats:
        first, second = images[:, start : start + _PAIRS_PER_TASK]
        return codes.compare(first, codes, second)[0]

    with ThreadPoolExecutor(available_cpus()) as pool:
        distances = np.concatenate(list(pool.map(compare, range(0, images.shape[1], _PAIRS_PER_TASK))))
    return Pairs(images, distances, np.arange(len(distances)) < kinds[0].shape[1])


def _pairs_within(starts: Indices, stops: Indices) -> Indices:
    """Each place with each from its start to its stop, or a fair sample of those."""
    running = np.cumsum(stops - starts)
    picks = np.arange(min(running[-1], MOST_PAIRS))
    if running[-1] > MOST_PAIRS:
        picks = np.sort(np.random.default_rng(0).integers(running[-1], size=MOST_PAIRS))
    first = running.searchsorted(picks, "right")
    return np.array([first, stops[first] - (running[first] - picks)])


def recognition(templates: Sequence[bytes], eyes: Sequence[Hashable]) -> Recognition:
    """There must be a pair of one eye, and a pair of two."""
    return error_rates(*compare_pairs(templates, eyes).mates_and_strangers())


def error_rates(genuine: Floats, impostor: Floats) -> Recognition:
    """From sorted distances."""
    # Each genuine distance in turn is the largest that is accepted.
    rejected = np.linspace(1, 0, len(genuine) + 1)[1:]
    accepted = np.searchsorted(impostor, genuine, side="right") / len(impostor)
    spread = np.sqrt((genuine.var() + impostor.var()) / 2)
    gap = impostor.mean() - genuine.mean()
    return Recognition(float(100 * np.maximum(rejected, accepted).min()), float(gap / spread) if spread else 0.0)
