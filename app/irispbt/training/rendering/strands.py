"""Curved, tapering hairs."""

import cv2
import numpy as np

from irispbt.training.rendering.canvas import Canvas, Layer, Points

_SUPERSAMPLING = 3  # most lashes are thinner than a pixel
_ALONG = np.linspace(0, 1, 8)
_TAPER = np.sqrt(1 - _ALONG)


def draw_strands(canvas: Canvas, roots: Points, bends: Points, tips: Points, widths: Layer) -> Layer:
    """The coverage of quadratic Bézier strokes, each as wide as `widths` at its root."""
    coverage = canvas.blank()
    if not len(roots):
        return coverage
    spine = np.outer(roots, (1 - _ALONG) ** 2) + np.outer(bends, 2 * _ALONG * (1 - _ALONG)) + np.outer(tips, _ALONG**2)
    # fillPoly also paints the outline, which adds one fine pixel to the width.
    widths = np.maximum(widths - 1 / (_SUPERSAMPLING * canvas.radius), 0)
    across = 0.5j * np.exp(1j * np.angle(np.gradient(spine, axis=1))) * np.outer(widths, _TAPER)
    outlines = canvas.to_pixels(np.hstack([spine + across, (spine - across)[:, ::-1]]))
    corners = np.stack([outlines.real, outlines.imag], axis=-1)

    frame = canvas.width, canvas.height
    left, top = np.clip(corners.min(axis=(0, 1)) - 1, 0, frame).astype(int)
    right, bottom = np.clip(corners.max(axis=(0, 1)) + 2, 0, frame).astype(int)
    if left == right or top == bottom:
        return coverage
    fine = np.zeros(((bottom - top) * _SUPERSAMPLING, (right - left) * _SUPERSAMPLING), np.uint8)
    # One call each: a single call would leave the crossings empty.
    for outline in np.floor((corners - (left, top) + 0.5) * _SUPERSAMPLING).astype(np.int32):
        cv2.fillPoly(fine, [outline], 255)
    coverage[top:bottom, left:right] = cv2.resize(fine, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
    return coverage / 255
