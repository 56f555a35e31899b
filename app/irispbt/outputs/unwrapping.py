"""The iris as a rectangular strip (Daugman's rubber sheet), laid out as each matcher expects."""

from dataclasses import dataclass

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey, Mask
from irispbt.errors import BadRequestError
from irispbt.geometry import Circle
from irispbt.outputs.iso_crop import crop_box
from irispbt.outputs.options import CONVENTIONS, Convention


@dataclass(frozen=True, eq=False)
class Normalized:
    """Row 0 is at the pupil and column 0 at 3 o'clock."""

    image: Grey
    mask: Mask
    """True where the texture is usable, except in Masek's convention, where true marks noise."""
    convention: Convention


@dataclass(frozen=True)
class _Layout:
    rows: Floats
    """From 0 at the pupil's edge to 1 at the limbus."""
    columns: Floats
    """In turns, clockwise on screen."""
    marks_noise: bool = False
    from_pupil: bool = False
    """A column follows one ray from the pupil's centre, instead of joining the two circles' points at its angle."""


_LAYOUTS: dict[Convention, _Layout] = {
    "usit": _Layout(np.arange(64) / 64, np.arange(512) / 512),
    "osiris": _Layout(np.arange(64) / 64, -np.arange(512) / 512),
    "open-iris": _Layout(np.linspace(0, 1, 128), np.arange(512) / 512),
    "masek": _Layout(np.linspace(0, 1, 22)[1:-1], -(np.arange(240) % 239) / 239, marks_noise=True, from_pupil=True),
}


def check_convention(convention: str) -> None:
    if convention not in CONVENTIONS:
        raise BadRequestError(f"The convention must be one of {', '.join(CONVENTIONS)}.")


def unwrap(grey: Grey, mask: Mask, pupil: Circle, iris: Circle, convention: Convention) -> Normalized:
    """What lies outside the frame is black, and not usable."""
    check_convention(convention)
    layout = _LAYOUTS[convention]
    rays = np.exp(2j * np.pi * layout.columns)
    pupil_centre, iris_centre = complex(pupil.x, pupil.y), complex(iris.x, iris.y)
    inner = (pupil_centre + pupil.radius * rays).astype(np.complex64)
    if layout.from_pupil:
        offset = (iris_centre - pupil_centre) / rays  # along each ray, and across it
        reach = offset.real + np.sqrt(np.maximum(iris.radius**2 - offset.imag**2, 0))
        outer = (pupil_centre + reach * rays).astype(np.complex64)
    else:
        outer = (iris_centre + iris.radius * rays).astype(np.complex64)
    points = inner + (outer - inner) * layout.rows.astype(np.float32)[:, None]
    # OpenCV samples only from images under 32,767 pixels a side, so it is given just the iris's box.
    left, top, width, height = crop_box(iris)
    box = np.s_[max(top, 0) : top + height, max(left, 0) : left + width]
    x, y = points.real - max(left, 0), points.imag - max(top, 0)
    image = cv2.remap(grey[box], x, y, cv2.INTER_LINEAR)
    usable = cv2.remap(mask[box].view(np.uint8), x, y, cv2.INTER_NEAREST) > 0
    return Normalized(np.asarray(image, np.uint8), ~usable if layout.marks_noise else usable, convention)
