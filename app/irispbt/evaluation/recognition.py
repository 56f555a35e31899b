"""How well a segmentation serves a matcher: a judge that needs subjects but no drawn labels.

The matcher is fixed and plain: Daugman's rubber sheet, the phase of one log-Gabor filter along each
ring, and Hamming distance over a few rotations.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Floats, Grey, Mask
from irispbt.geometry import Circle

Code = NDArray[np.int8]
"""Shape (rays, bits a ray): +1 or −1, and 0 where the iris is hidden."""

_RINGS, _RAYS = 20, 240
_WAVELENGTH = 18  # rays
_BANDWIDTH = np.log(2)  # the filter's deviation in log frequency
_MOST_ROLL = 8  # rays, either way
_LEAST_EYES, _LEAST_CAPTURES = 10, 3  # with fewer, an error rate says little

NO_CODE: Code = np.zeros((_RAYS, 2 * _RINGS), np.int8)
"""Stands for a refused image, and matches nothing."""


@dataclass(frozen=True)
class Recognition:
    eer: float
    """The equal error rate, in %."""
    d_prime: float
    """The gap between the two kinds of pair's mean distances, in deviations."""


def iris_code(grey: Grey, pupil: Circle, iris: Circle, mask: Mask) -> Code:
    angles = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)[:, None]
    depths = np.linspace(0, 1, _RINGS + 2)[1:-1]
    radii = pupil.radius + depths * (iris.radius - pupil.radius)
    x = (pupil.x + depths * (iris.x - pupil.x) + radii * np.cos(angles)).astype(np.float32)
    y = (pupil.y + depths * (iris.y - pupil.y) + radii * np.sin(angles)).astype(np.float32)
    visible = cv2.remap(mask.astype(np.uint8), x, y, cv2.INTER_NEAREST).astype(bool)
    if not visible.any():
        return NO_CODE
    antialiased = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), max(iris.radius / 100, 0.5))
    sheet = np.asarray(cv2.remap(antialiased, x, y, cv2.INTER_LINEAR), np.float64)
    # Hidden pixels take the mean, so that lids and lashes do not ring into their neighbours.
    sheet = np.where(visible, sheet - sheet[visible].mean(), 0)

    cycles = np.arange(1, _RAYS // 2)
    passband = np.zeros((_RAYS, 1))
    passband[cycles, 0] = np.exp(-0.5 * (np.log(cycles * _WAVELENGTH / _RAYS) / _BANDWIDTH) ** 2)
    phasors = np.fft.ifft(np.fft.fft(sheet, axis=0) * passband, axis=0) * visible
    code: Code = np.sign(np.hstack([phasors.real, phasors.imag])).astype(np.int8)
    return code


def distances(codes: Sequence[Code]) -> Floats:
    """Between every two codes: 0 for the same, about 0.5 for strangers.

    Agreement is discounted by the root of the share of bits compared, so a tiny mask gains nothing.
    """
    stack = np.array(codes, np.float32)
    bits = stack.reshape(len(stack), -1)
    known = np.abs(bits)
    best = np.zeros((len(stack), len(stack)))
    for roll in range(_MOST_ROLL + 1):
        rolled = np.roll(stack, roll, axis=1).reshape(bits.shape)
        compared = np.maximum(known @ np.abs(rolled).T, 1)
        best = np.maximum(best, bits @ rolled.T / np.sqrt(compared * bits.shape[1]))
    # Rolling one code of a pair backward is rolling the other forward.
    result: Floats = (1 - np.maximum(best, best.T)) / 2
    return result


def can_match(eyes: Sequence[Hashable]) -> bool:
    """Whether there are enough eyes, each seen often enough. `eyes` names the eye in each image."""
    different = len(set(eyes))
    return different >= _LEAST_EYES and len(eyes) >= _LEAST_CAPTURES * different


def recognition(codes: Sequence[Code], eyes: Sequence[Hashable]) -> Recognition:
    """Compares every pair of images. There must be a pair of one eye, and a pair of two."""
    numbers = {eye: number for number, eye in enumerate(eyes)}
    identity = np.array([numbers[eye] for eye in eyes])
    same = identity[:, None] == identity
    pairs = np.tri(len(eyes), k=-1, dtype=bool)
    distance = distances(codes)
    genuine, impostor = np.sort(distance[pairs & same]), np.sort(distance[pairs & ~same])

    # Each genuine distance in turn is the largest that is accepted.
    rejected = np.linspace(1, 0, len(genuine) + 1)[1:]
    accepted = np.searchsorted(impostor, genuine, side="right") / len(impostor)
    spread = np.sqrt((genuine.var() + impostor.var()) / 2)
    gap = impostor.mean() - genuine.mean()
    return Recognition(float(100 * np.maximum(rejected, accepted).min()), float(gap / spread) if spread else 0.0)
