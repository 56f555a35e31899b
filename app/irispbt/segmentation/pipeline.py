"""The paper's stages in order, and the decision to answer or refuse."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.errors import NoIrisError
from irispbt.geometry import Circle, centre_gap, overlaps
from irispbt.model.file import Model
from irispbt.pbt.tree import Tree
from irispbt.segmentation.confidence import confidence, gather_signs
from irispbt.segmentation.detector import Detection, detect
from irispbt.segmentation.eyelids import find_eyelids
from irispbt.segmentation.frame import Frame, build_frame
from irispbt.segmentation.limbus import find_limbus
from irispbt.segmentation.masks import draw_masks
from irispbt.segmentation.occluders import close_up, find_occluders
from irispbt.segmentation.outline import Shapes, fit_outline
from irispbt.segmentation.pupil import find_pupil
from irispbt.segmentation.pyramid import Pyramid
from irispbt.segmentation.region import find_region
from irispbt.segmentation.result import Segmentation
from irispbt.segmentation.rings import Ring

SMALLEST_RADIUS = 18.5
"""Pixels. Irises from 20 are promised, so this allows for error in measuring one."""
LEAST_CONFIDENCE = 0.75
"""A wrong template is taken to cost three times as much as another capture."""
_PLAUSIBLE = 0.1  # confidence below which a refusal says `not_found`
_WORTH_ANOTHER_LOOK = 0.02, 0.9  # confidences
_SURELY_AN_EYE = 6.0  # detector strength; a second look at a mere object is one more chance to take it for an eye
_CERTAIN = 0.98  # confidence above which no other window on the same eye is tried
# Shares of the ring between the circles: the least for an answer, and below which doubt is blamed on the lids.
_LEAST_VISIBLE, _HALF_HIDDEN = 1 / 3, 0.5
# Sure edge points on each ring and on both, below which the later stages are not worth running.
_LEAST_PUPIL_SUPPORT, _LEAST_LIMBUS_SUPPORT, _LEAST_JOINT_SUPPORT = 8.0, 5.0, 30.0
_PLAIN_PUPIL_SUPPORT = 42.0
_RECENTRE = 0.15  # pupil radii off the strip's origin, past which a pupil that is not plain is unwrapped again
_RESCALE = 1.2  # likewise, the ratio of the iris's radius to the strip's


@dataclass(frozen=True, eq=False)
class Eye:
    """What stages 2 to 5 make of one detection."""

    frame: Frame
    region: Grey
    shapes: Shapes
    signs: Floats
    visible: float


def segment(grey: Grey, model: Model) -> Segmentation:
    """Segment a C-contiguous grey image, or raise NoIrisError."""
    pyramid = Pyramid(grey)
    if min(grey.shape) < 2 * SMALLEST_RADIUS:
        raise NoIrisError("too_small")
    eye, sureness = choose_eye(pyramid, detect(pyramid, model.trees["detector"]), model)
    view = close_up(pyramid, eye.frame, eye.region)
    occluders = find_occluders(view, model.trees["occluder"])
    region, mask = draw_masks(grey.shape, eye.region, eye.frame.grid, occluders, view.grid)
    if not mask.any():
        raise NoIrisError("occluded")
    shapes = eye.shapes
    return Segmentation(shapes.pupil, shapes.iris, shapes.eyelids, sureness, mask, region, shapes.pupil_outline)


def choose_eye(pyramid: Pyramid, detections: list[Detection], model: Model) -> tuple[Eye, float]:
    """Check the detections with the boundary trees, and return the one good eye with its confidence."""
    best, most = None, 0.0
    for detection in detections:
        if best and most > _CERTAIN and overlaps(detection, best.shapes.iris):
            continue
        if (eye := examine(pyramid, detection, model)) is None:
            continue
        sureness = confidence(eye.signs, model.confidence_weights)
        if detection.strength > _SURELY_AN_EYE and _WORTH_ANOTHER_LOOK[0] < sureness < _WORTH_ANOTHER_LOOK[1]:
            eye, sureness = _look_again(pyramid, detection, eye, sureness, model)
        if best and min(most, sureness) >= LEAST_CONFIDENCE and not overlaps(eye.shapes.iris, best.shapes.iris):
            raise NoIrisError("multiple_eyes")
        if sureness > most:
            best, most = eye, sureness
    if best is None or most < _PLAUSIBLE:
        raise NoIrisError("not_found")
    if best.shapes.iris.radius < SMALLEST_RADIUS:
        raise NoIrisError("too_small")
    if best.visible < (_LEAST_VISIBLE if most >= LEAST_CONFIDENCE else _HALF_HIDDEN):
        raise NoIrisError("occluded")
    if most < LEAST_CONFIDENCE:
        raise NoIrisError("uncertain")
    return best, most


def _look_again(pyramid: Pyramid, detection: Detection, eye: Eye, sureness: float, model: Model) -> tuple[Eye, float]:
    """Start from the limbus that was found, which is often plainer than a faint pupil. Keep the surer result."""
    iris = eye.shapes.iris
    other = examine(pyramid, replace(detection, x=iris.x, y=iris.y, radius=iris.radius), model)
    if other and (other_sureness := confidence(other.signs, model.confidence_weights)) > sureness:
        return other, other_sureness
    return eye, sureness


def examine(pyramid: Pyramid, detection: Detection, model: Model) -> Eye | None:
    if (rings := find_rings(pyramid, detection, model.trees, model.thresholds)) is None:
        return None
    pupil, limbus = rings
    if pupil.support + limbus.support < _LEAST_JOINT_SUPPORT:  # not in find_rings: the trainer learns from these too
        return None
    frame = build_frame(pyramid, pupil.boundary, limbus)
    eyelids = find_eyelids(frame, model.trees["eyelid"], model.thresholds["eyelid"])
    region = find_region(frame, eyelids, model.trees["region"])
    shapes = fit_outline(frame, region, pupil.boundary)
    if shapes is None or centre_gap(shapes.pupil, shapes.iris) + shapes.pupil.radius >= shapes.iris.radius:
        return None
    return Eye(frame, region, shapes, *gather_signs(detection, pupil, limbus, frame, region, shapes))


def find_rings(
    pyramid: Pyramid, start: Circle, trees: Mapping[str, Tree], thresholds: Mapping[str, float]
) -> tuple[Ring, Ring] | None:
    """The pupil and the limbus. Each is sought once more if it lies far from where its strip expected it."""
    pupil_tree, limbus_tree = ((trees[stage], thresholds[stage]) for stage in ("pupil", "limbus"))
    pupil = find_pupil(pyramid, start, *pupil_tree)
    is_plain = pupil and pupil.support > _PLAIN_PUPIL_SUPPORT
    if pupil and not is_plain and centre_gap(pupil.boundary, start) > _RECENTRE * pupil.boundary.radius:
        pupil = find_pupil(pyramid, Circle(pupil.boundary.x, pupil.boundary.y, start.radius), *pupil_tree)
    if pupil is None or pupil.support < _LEAST_PUPIL_SUPPORT:
        return None
    limbus = find_limbus(pyramid, pupil.boundary, start.radius, *limbus_tree)
    if limbus and not 1 / _RESCALE < limbus.boundary.radius / start.radius < _RESCALE:
        limbus = find_limbus(pyramid, pupil.boundary, limbus.boundary.radius, *limbus_tree)
    return (pupil, limbus) if limbus and limbus.support >= _LEAST_LIMBUS_SUPPORT else None


def warm_up(model: Model) -> None:
    """Load or compile every kernel, by segmenting a drawn eye."""
    grey = np.full((240, 320), 160, np.uint8)
    cv2.ellipse(grey, (160, 120), (130, 50), 0, 0, 360, (215,), -1)
    opening = grey > 200
    for radius, level in ((60, 105), (24, 20)):
        cv2.circle(grey, (160, 120), radius, (level,), -1)
    grey[~opening] = 160
    pyramid = Pyramid(np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.5), np.uint8))
    detect(pyramid, model.trees["detector"])
    # Handed the eye's place, since a model may rightly doubt a drawing.
    if eye := examine(pyramid, Detection(160, 120, 60, 0), model):
        find_occluders(close_up(pyramid, eye.frame, eye.region), model.trees["occluder"])
