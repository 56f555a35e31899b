"""A segmented iris to its template: unwrap, even out the light, and keep the signs of two filters.

Stored templates must go on matching new ones, so a change to a filter or to the grid is a new template format.
"""

from math import ceil, floor
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irispbt.arrays import Grey, Mask
from irispbt.geometry import Boundary, Ellipse
from irispbt.matching.template import EMPTY, RAYS, RINGS, write_template

Sheet = NDArray[np.float32]
"""(RINGS, RAYS): the iris unwrapped, with row 0 at the pupil."""
Taps = NDArray[np.float32]

_SAMPLES = 2  # each way, in a cell of the sheet
_DIRECTIONS = np.exp(2j * np.pi * np.arange(_SAMPLES * RAYS) / (_SAMPLES * RAYS))
_DEPTHS = ((np.arange(_SAMPLES * RINGS, dtype=np.float32) + 0.5) / (_SAMPLES * RINGS))[:, None]
_SAMPLED_RADIUS = 100  # px. An iris twice as large or more is shrunk first, or its samples would alias

_LOG_GREY = np.log(np.arange(256, dtype=np.float32) + 8)  # the offset keeps noise in the darks from swelling
_LEAST_CONTRAST = 0.002  # in log grey, about a quarter of a level: what is flatter is not amplified into texture
_MOST_CONTRAST = 2  # local deviations, so that a missed lash or glint does not outvote the texture around it
_FRAGILE = 0.03  # local deviations. The sign of a weaker response is mostly noise


def _gaussian(deviation: float) -> Taps:
    return np.asarray(cv2.getGaussianKernel(2 * ceil(2.5 * deviation) + 1, deviation), np.float32).ravel()


def _gabor(wavelength: float, phase: float) -> Taps:
    """With no response to a constant: shading that circles the pupil is much the same in everyone."""
    envelope = _gaussian(0.4 * wavelength)
    wave = np.cos(2 * np.pi * (np.arange(len(envelope)) - len(envelope) // 2) / wavelength - phase)
    return _unit(envelope * (wave - envelope @ wave))


def _unit(taps: NDArray[np.floating]) -> Taps:
    return np.asarray(taps / np.abs(taps).sum(), np.float32)


# Each is its taps along a ring, then along a ray, with lengths in cells.
_LIGHT = _gaussian(6), _gaussian(2)
_CONTRAST = _gaussian(8), _gaussian(3)
_FILTERS = (
    (_gabor(6, np.pi / 2), _gaussian(1)),  # edges that run outward: fibres
    (_gabor(12, 0), _unit(_gaussian(1) * np.arange(-3, 4))),  # edges that run around: crypts and furrows
)


def make_template(grey: Grey, mask: Mask, pupil: Boundary, iris: Boundary) -> bytes:
    """`mask` is true on usable texture."""
    sheet, usable = _unwrap(grey, mask, pupil.ellipse, iris.ellipse)
    if not usable.any():
        return EMPTY
    texture = _even_out(sheet, usable)
    responses = np.stack([_filter(texture, taps) for taps in _FILTERS], axis=1)
    valid = (np.abs(responses) > _FRAGILE) & (usable[:, None] > 0)
    bits = np.stack([valid & (responses > 0), valid]).reshape(2, -1, RAYS).transpose(0, 2, 1)
    return write_template(np.packbits(bits, bitorder="little").view("<u8").reshape(2, RAYS))


def _unwrap(grey: Grey, mask: Mask, pupil: Ellipse, iris: Ellipse) -> tuple[Sheet, Sheet]:
    """Log grey, and 1 where a whole cell is usable. Following the ellipses undoes most of a sideways gaze."""
    shrink = max(int(iris.semi_major / _SAMPLED_RADIUS), 1)
    reach = iris.semi_major + 2 * shrink
    left, top = max(floor(iris.x - reach), 0), max(floor(iris.y - reach), 0)
    box = np.s_[top : max(ceil(iris.y + reach), 0), left : max(ceil(iris.x + reach), 0)]
    images = [grey[box], mask[box].view(np.uint8)]
    if min(images[0].shape) < shrink:
        return np.zeros((RINGS, RAYS), np.float32), np.zeros((RINGS, RAYS), np.float32)
    if shrink > 1:
        images = [_shrunk(image, shrink) for image in images]

    corner = complex(left - 0.5, top - 0.5)
    inner, outer = (((_outline(edge) - corner) / shrink - (0.5 + 0.5j)).astype(np.complex64) for edge in (pupil, iris))
    x, y = (part(inner) + part(outer - inner) * _DEPTHS for part in (np.real, np.imag))
    samples = cv2.LUT(cv2.remap(images[0], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), _LOG_GREY)
    usable = cv2.remap(images[1], x, y, cv2.INTER_NEAREST).astype(np.float32)
    return _shrunk(samples, _SAMPLES), np.floor(_shrunk(usable, _SAMPLES))


def _shrunk(image: NDArray[Any], factor: int) -> NDArray[Any]:
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _outline(ellipse: Ellipse) -> NDArray[np.complex128]:
    """A circle's evenly spaced points, squashed into the ellipse."""
    turn = np.exp(1j * np.radians(ellipse.angle))
    along_axes = _DIRECTIONS / turn
    squashed = ellipse.semi_major * along_axes.real + 1j * ellipse.semi_minor * along_axes.imag
    return np.asarray(complex(ellipse.x, ellipse.y) + turn * squashed)


def _even_out(sheet: Sheet, usable: Sheet) -> Sheet:
    """In local deviations from the local mean. Hidden cells are 0, so lids and lashes do not ring into the rest."""

    def local_mean(values: Sheet, window: tuple[Taps, Taps]) -> Sheet:
        return _filter(values * usable, window) / (_filter(usable, window) + np.float32(1e-6))

    detail = (sheet - local_mean(sheet, _LIGHT)) * usable
    contrast = np.sqrt(local_mean(detail * detail, _CONTRAST)) + np.float32(_LEAST_CONTRAST)
    return np.clip(detail / contrast, -_MOST_CONTRAST, _MOST_CONTRAST)


def _filter(sheet: Sheet, taps: tuple[Taps, Taps]) -> Sheet:
    margin = len(taps[0]) // 2
    wrapped = cv2.copyMakeBorder(sheet, 0, 0, margin, margin, cv2.BORDER_WRAP)
    return np.asarray(cv2.sepFilter2D(wrapped, -1, *taps), np.float32)[:, margin:-margin]
