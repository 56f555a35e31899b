"""Canny's edges, sought only on the rows where a tree's scores could let one count."""

import cv2
import numpy as np

from irispbt.arrays import Mask, Planes
from irispbt.pbt.planes import BOX_3X3

_THRESHOLDS = 4, 8  # low, as a tree sorts the edges out, and a dark iris has faint ones
_CONTEXT = 4  # rows each side that a candidate may move, or Canny's own filters reach


def canny_edges(planes: Planes, rows: Mask) -> Mask:
    """Edges of the smoothed plane, on at least the given rows."""
    edges, wanted = np.zeros(planes.shape[1:], np.uint8), np.flatnonzero(rows).tolist()
    smooth, start = planes[BOX_3X3].view(np.uint8), None
    for row, following in zip(wanted, [*wanted[1:], None], strict=False):
        start = max(0, row - _CONTEXT) if start is None else start
        if following is None or following > row + 2 * _CONTEXT:
            band = slice(start, row + _CONTEXT + 1)
            cv2.Canny(smooth[band], *_THRESHOLDS, edges[band])
            start = None
    return edges > 0
