"""Every scale of an image side by side on one canvas, so that its planes are built and asked once."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from irispbt.arrays import Mask, Planes, Scores
from irispbt.model.description import AtlasView
from irispbt.segmentation.views.pyramid import Grid, Pyramid
from irispbt.segmentation.views.stack import Stack

_SMALLEST_SEEN = 14.0  # pixels of iris radius: less than is answered, so that the refusal can say `too_small`
LONG_SIDE_IN_RADII = 23
"""The most, for the search for a lone eye."""
_MOST_SHARE_OF_SHORT_SIDE = 0.85


@dataclass(frozen=True, eq=False)
class Atlas:
    view: AtlasView
    tiles: list[tuple[Grid, tuple[slice, slice]]]
    wanted: Mask
    windows: Scores
    """(rows, columns, 3): the x, y and iris radius in the image that each canvas pixel stands for."""

    def planes(self, pyramid: Pyramid, left: float = 0, top: float = 0) -> Planes:
        """Of the part of the image whose corner is there."""
        canvas = np.zeros(self.wanted.shape + pyramid.channels, np.uint8)
        for grid, place in self.tiles:
            pyramid.sample(Grid(grid.left + left, grid.top + top, grid.step, grid.shape), out=canvas[place])
        (rows, columns), pad = self.tiles[0][0].shape, self.view.reach
        return Stack(self.view, canvas, (pad, rows - pad, pad, columns - pad)).planes


def smallest_radius(height: int, width: int) -> float:
    return max(_SMALLEST_SEEN, max(height, width) * (1 / LONG_SIDE_IN_RADII))


@lru_cache(maxsize=16)
def lay_out_atlas(view: AtlasView, height: int, width: int, radius: float, most: float = math.inf) -> Atlas | None:
    """For irises from `radius` to `most`. None if no such iris fits the image."""
    grids, pad = [], view.reach
    while radius <= min(most, _MOST_SHARE_OF_SHORT_SIDE * min(height, width)):
        step = radius / view.iris_radius
        shape = round(height / step) + 2 * pad, round(width / step) + 2 * pad
        grids.append(Grid.centred((width - 1) / 2, (height - 1) / 2, step, shape))
        radius *= 2 ** (1 / view.scales_per_octave)
    if not grids:
        return None
    canvas_width = sum(grid.shape[1] for grid in grids[:2])
    tiles, top, left, bottom = [], 0, 0, 0
    for grid in grids:
        if left + grid.shape[1] > canvas_width:
            top, left = bottom, 0
        tiles.append((grid, (slice(top, top + grid.shape[0]), slice(left, left + grid.shape[1]))))
        left, bottom = left + grid.shape[1], max(bottom, top + grid.shape[0])
    wanted, windows = np.zeros((bottom, canvas_width), bool), np.ones((bottom, canvas_width, 3), np.float32)
    for grid, place in tiles:
        wanted[place][pad:-pad, pad:-pad] = True
        windows[place][..., 0] = grid.left + grid.step * np.arange(grid.shape[1])
        windows[place][..., 1] = grid.top + grid.step * np.arange(grid.shape[0])[:, None]
        windows[place][..., 2] = grid.step * view.iris_radius
    return Atlas(view, tiles, wanted, windows)
