"""The two per-pixel trees: iris or not, and then clear or hidden."""

import cv2
import numpy as np

from irispbt.arrays import Grey, Mask
from irispbt.geometry import Eyelids
from irispbt.pbt.planes import BOX_3X3, PIXEL
from irispbt.segmentation import occluders, region
from irispbt.segmentation.eyelids import find_eyelids
from irispbt.segmentation.frame import Frame, distance_value
from irispbt.segmentation.pyramid import Grid, Pyramid
from irispbt.training.augmentation.eye import add_occluders
from irispbt.training.boosting.growth import Design, Level
from irispbt.training.boosting.mining import Lesson
from irispbt.training.example import CLEAR, HIDDEN, OUTSIDE, Example
from irispbt.training.stages.lead_in import SURE, Trees, frame_of

REGION_DESIGN = Design(
    levels=(Level(16, branches=False), Level(64, branches=False), Level(72), Level(120)), sure=(0.08, 0.92)
)
OCCLUDER_DESIGN = Design(levels=(Level(10, branches=False), Level(28), Level(36)), sure=(0.09, 0.8))
_LASH_ZONE = 0.35  # iris radii under the upper lid
_LASH_DARKNESS, _GLINT_BRIGHTNESS = 10, 25  # plane levels from the iris's median
_NEAR_WHITE = 112
_GLINT_RISE = 8  # untoned levels
_GLINT_WEIGHT = np.float32(3)  # glints are so few pixels that a tree would else hardly learn them


def teach_region(view: Example, trees: Trees, rng: np.random.Generator) -> Lesson | None:
    if view.labels is None or (found := _frame_and_lids(view, Pyramid(view.grey), trees, rng)) is None:
        return None
    frame, lids = found
    return Lesson(frame.planes, region.add_context(frame, lids), _resampled(view.labels != OUTSIDE, frame.grid))


def teach_occluders(view: Example, trees: Trees, rng: np.random.Generator) -> Lesson | None:
    if view.labels is not None and not view.marks_occluders and not (view.labels == HIDDEN).any():
        view = add_occluders(view, rng)
    pyramid = Pyramid(view.grey)
    if view.labels is None or (found := _frame_and_lids(view, pyramid, trees, rng)) is None:
        return None
    close = occluders.close_up(pyramid, found[0], region.find_region(*found, trees["region"]))
    hidden, clear = (_resampled(view.labels == label, close.grid) for label in (HIDDEN, CLEAR))
    if not clear.any():
        return None
    untoned = close.planes[occluders.UNTONED]
    glints = hidden & (untoned > int(np.median(untoned[clear][::9])) + _GLINT_RISE)
    weights = np.where(glints, _GLINT_WEIGHT, np.float32(1))
    # A glint's rim is dropped with it: being generous costs few pixels, and a rim is as false as the core.
    hidden |= _grown(glints, 3)
    if view.marks_occluders:
        return Lesson(close.planes, close.wanted & (hidden | clear), hidden, weights)
    # The eye's own lashes and glints are left out of training, since its label calls them iris.
    pixels, usual = close.planes[PIXEL], int(np.median(close.planes[BOX_3X3][clear][::9]))
    dark = (pixels < usual - _LASH_DARKNESS) & (close.planes[occluders.UNDER_LID] < distance_value(_LASH_ZONE))
    suspect = _grown(dark | (pixels > max(usual + _GLINT_BRIGHTNESS, _NEAR_WHITE)), 5)
    return Lesson(close.planes, close.wanted & (hidden | (clear & ~suspect)), hidden, weights)


def _frame_and_lids(
    view: Example, pyramid: Pyramid, trees: Trees, rng: np.random.Generator
) -> tuple[Frame, Eyelids] | None:
    frame = frame_of(view, pyramid, trees, rng)
    return (frame, find_eyelids(frame, trees["eyelid"], SURE["eyelid"])) if frame else None


def _resampled(mask: Mask, grid: Grid) -> Mask:
    levels: Grey = mask.view(np.uint8) * np.uint8(255)
    return grid.sample(levels, cv2.BORDER_REPLICATE) > 127


def _grown(mask: Mask, size: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))) > 0
