"""Finding eyes: stages 2 to 5 on each of the detector's windows. Whether to answer is decided elsewhere."""

import math
from dataclasses import dataclass, replace

from irispbt.arrays import Grey
from irispbt.geometry import Circle, centre_gap, overlaps
from irispbt.model.description import Limits
from irispbt.model.forests import Forest
from irispbt.model.names import Start
from irispbt.segmentation.boundaries import LEAST_PUPIL_SUPPORT, STARTS
from irispbt.segmentation.confidence import Features, confidence, gather_features
from irispbt.segmentation.detector import Detection, detect
from irispbt.segmentation.eyelids import find_eyelids
from irispbt.segmentation.orientation import overview_of
from irispbt.segmentation.outline import Shapes, fit_outline
from irispbt.segmentation.region import find_region
from irispbt.segmentation.views.frame import Frame, build_frame
from irispbt.segmentation.views.overview import log_odds, overview_planes
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.segmentation.views.stack import Stack

DOUBTFUL = 0.02, 0.9  # confidences at which another look may help
SURELY_AN_EYE = 6.0  # detector strength; a second look at a mere object is one more chance to take it for an eye
_LEAST_VERIFIER = -5.0  # log odds at the window itself, which is only near the iris
CERTAIN = 0.98  # confidence above which no other window on the same eye is tried
_FURTHEST_MOVE = 0.25  # iris radii between frames
_LEAST_SUPPORT: dict[Start, float] = {"pupil": 30 / 64, "limbus": 10 / 64}  # shares of the rays, on both rings


@dataclass(frozen=True, eq=False)
class EyeCandidate:
    frame: Frame
    region: Grey
    shapes: Shapes
    features: Features
    visible: float
    """The share of the ring between the circles that shows."""
    confidence: float
    shows_pupil: bool
    """If not, its pupil is a guess, and its confidence is in the iris alone."""
    overview: Stack | None


def find_candidates(pyramid: Pyramid, forest: Forest) -> list[EyeCandidate]:
    """The surest first. Several may be of one eye."""
    found: list[EyeCandidate] = []
    for detections in detect(pyramid, forest):
        for detection in detections:
            if found and found[0].confidence > CERTAIN and overlaps(detection, found[0].shapes.iris):
                continue
            if candidate := surest_look(pyramid, detection, forest):
                found = sorted([*found, candidate], key=lambda one: -one.confidence)
        if (found[0].confidence if found else 0) >= forest.description.search.finest_octave_below:
            break
    return found


def follow(pyramid: Pyramid, last: Detection, forest: Forest) -> list[EyeCandidate]:
    """The eye that is still about where it was, if there is little doubt of it."""
    eye = examine(pyramid, last, forest, next(iter(forest.description.confidence)))
    is_near = eye and centre_gap(eye.shapes.pupil, last) < _FURTHEST_MOVE * last.radius
    return [eye] if eye and is_near and eye.confidence >= DOUBTFUL[1] else []


def surest_look(pyramid: Pyramid, detection: Detection, forest: Forest) -> EyeCandidate | None:
    """Start from each boundary in turn, until there is little doubt. A weak window must first pass for an eye."""
    if detection.strength < SURELY_AN_EYE:
        odds = verify(overview_of(pyramid, detection, forest), detection, forest)
        if odds is not None and odds < _LEAST_VERIFIER:
            return None
    best = None
    for start in forest.description.confidence:
        first = examine(pyramid, detection, forest, start)
        best = _surer(best, first)
        if first and detection.strength > SURELY_AN_EYE and DOUBTFUL[0] < first.confidence < DOUBTFUL[1]:
            iris = first.shapes.iris
            best = _surer(
                best, examine(pyramid, replace(detection, x=iris.x, y=iris.y, radius=iris.radius), forest, start)
            )
        if best and best.confidence >= DOUBTFUL[1]:
            break
    return best


def _surer(first: EyeCandidate | None, second: EyeCandidate | None) -> EyeCandidate | None:
    return second if first is None or (second and second.confidence > first.confidence) else first


def examine(pyramid: Pyramid, detection: Detection, forest: Forest, start: Start) -> EyeCandidate | None:
    views = forest.description.views
    if (rings := STARTS[start](pyramid, detection, forest)) is None:
        return None
    # Not tested with the rings, since the trainer learns from these too.
    if rings.pupil.support / views.pupil.rays + rings.limbus.support / views.limbus.rays < _LEAST_SUPPORT[start]:
        return None
    frame = build_frame(views.frame, pyramid, rings.pupil.boundary, rings.limbus)
    region = find_region(frame, find_eyelids(frame, forest), forest.trees["region"])
    shapes = fit_outline(frame, region, forest.description.search.highest_lower_lid)
    if shapes is None or centre_gap(shapes.pupil, shapes.iris) + shapes.pupil.radius >= shapes.iris.radius:
        return None
    features, visible = gather_features(views, detection, rings, frame, region, shapes)
    overview = overview_of(pyramid, shapes.iris, forest)
    if (odds := verify(overview, shapes.iris, forest)) is not None:
        features["verifier"] = odds
    description, shows_pupil = forest.description, _shows_pupil(features, forest.description.limits)
    weights = description.confidence[start] if shows_pupil else description.confidence_without_pupil
    return EyeCandidate(frame, region, shapes, features, visible, confidence(features, weights), shows_pupil, overview)


def verify(overview: Stack | None, iris: Circle, forest: Forest) -> float | None:
    """The log odds that the circle is an iris's. None if the model has no tree for that."""
    view, tree = forest.description.views.overview, forest.trees.get("verifier")
    return sum(log_odds(tree, view, overview_planes(overview, iris))) / 2 if view and tree and overview else None


def _shows_pupil(features: Features, limits: Limits) -> bool:
    """The trees find a likely pupil even in a black iris, so the picture itself must bear it out."""
    return (
        features["pupil_support"] >= LEAST_PUPIL_SUPPORT
        and features["pupil_steadiness"] >= limits.pupil_steadiness
        and features["pupil_grey_contrast"] >= math.log(1 + limits.pupil_contrast)
    )
