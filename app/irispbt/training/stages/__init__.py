"""The design of a new model. Each stage's module says what its tree is shown, its shape, and what it learns from."""

from collections.abc import Mapping
from dataclasses import replace

from irispbt.model.description import Description, Limits, Search, Views
from irispbt.model.names import EDGE_STAGES, Stage, Start
from irispbt.training.stages import detector, eyelids, occluders, region, rings, whole_eye
from irispbt.training.stages.recipe import Recipe

RECIPES: Mapping[Stage, Recipe] = {
    "detector": detector.DETECTOR,
    "pupil": rings.PUPIL,
    "limbus": rings.LIMBUS,
    "eyelid": eyelids.EYELID,
    "region": region.REGION,
    "occluder": occluders.OCCLUDER,
    "verifier": whole_eye.VERIFIER,
    "closed_eye": detector.CLOSED_EYE,
    "upright": whole_eye.UPRIGHT,
    "side": whole_eye.SIDE,
}
_SEARCH = Search(least_strengths=(-1.0, 2.0, 3.0), finest_octave_below=0.95, trial_squash=0.33, highest_lower_lid=0.05)
_LIMITS = Limits(
    least_confidence=0.75,  # a wrong template is taken to cost three times as much as another capture
    plausible=0.1,
    smallest_radius=18.5,  # irises from 20 px are promised, so this allows for error in measuring one
    least_visible=1 / 3,
    half_hidden=0.5,
    pupil_steadiness=0.5,
    pupil_contrast=3.0,
    side_log_odds=3.0,
)


def describe(in_colour: bool) -> Description:
    """Calibration replaces the edge thresholds and the confidence's weights."""
    views = Views(
        detector.detector_view(in_colour),
        rings.pupil_view(in_colour),
        rings.limbus_view(in_colour),
        eyelids.frame_view(in_colour),
        occluders.close_up_view(in_colour),
        whole_eye.overview(in_colour),
        None if in_colour else detector.CLOSED_EYE_VIEW,
    )
    starts: tuple[Start, Start] = ("limbus", "pupil") if in_colour else ("pupil", "limbus")
    return Description(views, _SEARCH, _LIMITS, dict.fromkeys(EDGE_STAGES, 0.7), {start: {} for start in starts})


def for_training(description: Description) -> Description:
    """An older model keeps the views that it has, and gains the rest. Its trees are asked as they were in training."""
    new = describe(description.views.in_colour)
    kept = {name: view for name, view in vars(description.views).items() if view}
    return replace(description, views=replace(new.views, **kept), edge_thresholds=new.edge_thresholds)
