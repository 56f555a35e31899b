"""Resampling an image onto the small, fixed grids that the trees work on."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from irispbt.arrays import Colour, Floats, Grey, Scores
from irispbt.compiled import kernel

_LONGEST_STEP = 1.6
"""Source pixels per sample, past which bilinear sampling aliases and the next halving is read."""


class Grid(NamedTuple):
    """An upright grid laid over an image: its top-left sample, and the pixels from one sample to the next."""

    left: float
    top: float
    step: float
    shape: tuple[int, int]

    @classmethod
    def centred(cls, x: float, y: float, step: float, shape: tuple[int, int]) -> Grid:
        return cls(x - step * (shape[1] - 1) / 2, y - step * (shape[0] - 1) / 2, step, shape)

    def place[Coordinate: (float, Floats)](self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """The column and row of a point of the image, or of many."""
        return (x - self.left) / self.step, (y - self.top) / self.step

    def within(self, other: Grid) -> Grid:
        """This grid, as laid over an image that was sampled on the other."""
        return Grid(*other.place(self.left, self.top), self.step / other.step, self.shape)

    def sample(self, image: Grey, border: int = cv2.BORDER_REPLICATE, out: Grey | None = None) -> Grey:
        matrix = np.array([[self.step, 0, self.left], [0, self.step, self.top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cast(Grey, cv2.warpAffine(image, matrix, self.shape[::-1], out, flags, border))


class Pyramid:
    """An image and its halvings, each made when first needed. Beyond the frame, the edge repeats."""

    def __init__(self, image: Grey | Colour) -> None:
        self.height, self.width, self.channels = image.shape[0], image.shape[1], image.shape[2:]
        self._levels = [(image, Grid(0, 0, 1, (self.height, self.width)))]

    def sample(self, grid: Grid, out: Grey | None = None) -> Grey:
        level, level_grid = self._level(grid.step)
        return grid.within(level_grid).sample(level, out=out)

    def sample_pattern(self, x: float, y: float, step: float, pattern: tuple[Scores, Scores]) -> Grey:
        """Sample at (x, y) + step × pattern."""
        level, grid = self._level(step)
        sampled = _sample_pattern(level.reshape(*grid.shape, -1), *pattern, *grid.place(x, y), step / grid.step)
        return sampled.reshape(pattern[0].shape + self.channels)

    def _level(self, step: float) -> tuple[Grey, Grid]:
        for level, grid in self._levels:
            if step <= _LONGEST_STEP * grid.step or min(grid.shape) < 2:
                return level, grid
        (rows, columns), size = (grid.shape[0] // 2, grid.shape[1] // 2), 2 * grid.step
        half = cv2.resize(level[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
        self._levels.append((cast(Grey, half), Grid((size - 1) / 2, (size - 1) / 2, size, (rows, columns))))
        return self._level(step)


@kernel
def _sample_pattern(image: Grey, across: Scores, down: Scores, x: float, y: float, scale: float) -> Grey:
    """Bilinear, in 256ths of a pixel. cv2.remap would need both maps scaled first, which takes longer than this."""
    height, width, channels = image.shape
    sampled = np.empty((*across.shape, channels), np.uint8)
    columns, rows = np.empty(across.shape[1], np.int32), np.empty(across.shape[1], np.int32)
    x0, y0, gain = np.float32(256 * x + 0.5), np.float32(256 * y + 0.5), np.float32(256 * scale)
    right, bottom, zero = np.float32(256 * (width - 1)), np.float32(256 * (height - 1)), np.float32(0)
    for line in range(len(across)):
        for index in range(len(columns)):
            columns[index] = np.int32(min(max(x0 + gain * across[line, index], zero), right))
            rows[index] = np.int32(min(max(y0 + gain * down[line, index], zero), bottom))
        for channel in range(channels):
            plane = image[:, :, channel]
            for index in range(len(columns)):
                dx, dy = columns[index] & 255, rows[index] & 255
                left, top = np.uint64(columns[index] >> 8), np.uint64(rows[index] >> 8)
                next_column, next_row = left + np.uint64(dx > 0), top + np.uint64(dy > 0)
                upper = (256 - dx) * np.int32(plane[top, left]) + dx * np.int32(plane[top, next_column])
                lower = (256 - dx) * np.int32(plane[next_row, left]) + dx * np.int32(plane[next_row, next_column])
                sampled[line, index, channel] = ((256 - dy) * upper + dy * lower + (1 << 15)) >> 16
    return sampled
