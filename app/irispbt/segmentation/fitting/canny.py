"""Canny's edges, sought only on the rows where a tree's scores could let one count."""

import cv2
import numpy as np

from irispbt.arrays import Indices, Mask, Planes
from irispbt.compiled import kernel
from irispbt.pbt.planes import BOX_3X3

_THRESHOLDS = 4, 8  # low, as a tree sorts the edges out, and a dark iris has faint ones
_CONTEXT = 4  # rows each side that a candidate may move, or Canny's own filters reach


def canny_edges(planes: Planes, rows: Mask) -> Mask:
    """Edges of the smoothed plane, on at least the given rows."""
    edges, smooth = np.zeros(planes.shape[1:], np.uint8), planes[BOX_3X3].view(np.uint8)
    for start, stop in _bands(rows).tolist():
        cv2.Canny(smooth[start:stop], *_THRESHOLDS, edges[start:stop])
    return edges.astype(bool)


@kernel
def _bands(rows: Mask) -> Indices:
    """The start and stop of each run of rows, widened by the context and joined where they then meet."""
    bands, count = np.zeros((len(rows), 2), np.int64), 0
    for row in range(len(rows)):
        if rows[row]:
            if count == 0 or row - _CONTEXT >= bands[count - 1, 1]:
                bands[count, 0], count = max(0, row - _CONTEXT), count + 1
            bands[count - 1, 1] = row + _CONTEXT + 1
    return bands[:count]
