"""Resampling an image onto the small, fixed grids that the trees work on."""

import math
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey, Scores

_LONGEST_STEP = 1.6
"""Source pixels per sample, past which bilinear sampling aliases and the next halving is read."""


@dataclass(frozen=True)
class Grid:
    """An upright grid laid over an image: its top-left sample, and the pixels from one sample to the next."""

    left: float
    top: float
    step: float
    shape: tuple[int, int]

    @classmethod
    def centred(cls, x: float, y: float, step: float, shape: tuple[int, int]) -> "Grid":
        return cls(x - step * (shape[1] - 1) / 2, y - step * (shape[0] - 1) / 2, step, shape)

    def locate(self, points: Floats) -> Floats:
        """Image points, (n, 2) as x and y, in this grid's columns and rows."""
        return (points - (self.left, self.top)) / self.step

    def within(self, other: "Grid") -> "Grid":
        """This grid, as laid over an image that was sampled on the other."""
        left, top = (self.left - other.left) / other.step, (self.top - other.top) / other.step
        return Grid(left, top, self.step / other.step, self.shape)

    def sample(self, image: Grey, border: int = cv2.BORDER_REPLICATE, out: Grey | None = None) -> Grey:
        matrix = np.array([[self.step, 0, self.left], [0, self.step, self.top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cast(Grey, cv2.warpAffine(image, matrix, self.shape[::-1], out, flags, border))


class Pyramid:
    """An image and its halvings, each made when first needed. Beyond the frame, the edge repeats."""

    def __init__(self, grey: Grey) -> None:
        self.height, self.width = grey.shape
        self._levels = [grey]

    def sample(self, grid: Grid, out: Grey | None = None) -> Grey:
        level, level_grid = self._level(grid.step)
        return grid.within(level_grid).sample(level, out=out)

    def sample_pattern(self, x: float, y: float, step: float, pattern: tuple[Scores, Scores]) -> Grey:
        """Sample at (x, y) + step × pattern."""
        level, grid = self._level(step)
        scale = step / grid.step
        columns = pattern[0] * scale + (x - grid.left) / grid.step
        rows = pattern[1] * scale + (y - grid.top) / grid.step
        return cast(Grey, cv2.remap(level, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))

    def _level(self, step: float) -> tuple[Grey, Grid]:
        deepest = min(self.height, self.width).bit_length() - 1
        depth = min(max(0, math.ceil(math.log2(step / _LONGEST_STEP))), deepest)
        while len(self._levels) <= depth:
            last = self._levels[-1]
            rows, columns = last.shape[0] // 2, last.shape[1] // 2
            half = cv2.resize(last[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
            self._levels.append(cast(Grey, half))
        level, size = self._levels[depth], 2**depth
        return level, Grid((size - 1) / 2, (size - 1) / 2, size, (level.shape[0], level.shape[1]))
