"""The close-up's pixels on the region: positive where lashes, shadow or a glint hide the iris."""

import cv2
import numpy as np

from irispbt.arrays import Mask
from irispbt.model.description import CloseUpView
from irispbt.model.forests import Forest
from irispbt.model.names import CloseUpPlane
from irispbt.segmentation.eyelids import find_eyelids
from irispbt.segmentation.region import find_region
from irispbt.segmentation.views.close_up import build_close_up
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.augmentation import Augmentation
from irispbt.training.augmentation.eye import add_occluders
from irispbt.training.boosting.growth import Level, TreeShape
from irispbt.training.boosting.mining import LabelledPlanes
from irispbt.training.example import CLEAR, HIDDEN, Example
from irispbt.training.stages.recipe import Recipe, picture
from irispbt.training.stages.region import resampled
from irispbt.training.stages.upstream import frame_of

_LASH_ZONE = 0.35  # iris radii under the upper lid
_LASH_DARKNESS, _GLINT_BRIGHTNESS = 10, 25  # plane levels from the iris's median
_NEAR_WHITE = 112
_GLINT_RISE = 8  # untoned levels
_GLINT_WEIGHT = np.float32(3)  # glints are so few pixels that a tree would else hardly learn them


def close_up_view(in_colour: bool) -> CloseUpView:
    return CloseUpView(**picture(in_colour, False, CloseUpPlane), reach=8, zoom=2, crop=11)


def _label(view: Example, forest: Forest, rng: np.random.Generator) -> LabelledPlanes | None:
    if view.labels is not None and not (view.marks_occluders or view.is_colour or (view.labels == HIDDEN).any()):
        view = add_occluders(view, rng)
    pyramid = Pyramid(view.image)
    if view.labels is None or (frame := frame_of(view, pyramid, forest, rng)) is None:
        return None
    region = find_region(frame, find_eyelids(frame, forest), forest.trees["region"])
    close = build_close_up(forest.description.views.close_up, pyramid, frame, region)
    hidden, clear = (resampled(view.labels == label, close.grid) for label in (HIDDEN, CLEAR))
    if not clear.any():
        return None
    stack, untoned = close.stack, close.stack.grey >> 1
    glints = hidden & (untoned > int(np.median(untoned[clear][::9])) + _GLINT_RISE)
    weights = np.where(glints, _GLINT_WEIGHT, np.float32(1))
    # A glint's rim is dropped with it: being generous costs few pixels, and a rim is as false as the core.
    hidden |= _grown(glints, 3)
    if not view.marks_occluders:
        # The eye's own lashes and glints are left out of training, since its label calls them iris.
        pixels, usual = stack["pixel"], int(np.median(stack["box_3x3"][clear][::9]))
        dark = (pixels < usual - _LASH_DARKNESS) & (stack["under_upper_lid"] < frame.distance_value(_LASH_ZONE))
        clear &= ~_grown(dark | (pixels > max(usual + _GLINT_BRIGHTNESS, _NEAR_WHITE)), 5)
    return LabelledPlanes(stack.planes, close.wanted & (hidden | clear), hidden, weights)


def _grown(mask: Mask, size: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))) > 0


OCCLUDER = Recipe(
    TreeShape((Level(10, branches=False), Level(28), Level(44)), sure=(0.09, 0.8)),
    _label,
    favour=lambda example: (example.labels is not None) + 2 * example.marks_occluders,
    augmentation=Augmentation(gentle_share=0.55),
    balance=0.1,  # real lashes are seldom labelled, so a small set that marks them counts nearly as much as any
    view_share=0.8,
)
