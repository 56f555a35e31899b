"""The verdict on a capture: its score and its measures, held against thresholds."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from irispbt.quality.thresholds import STANDARD, Profile, Thresholds, blocking_thresholds

IssueCode = Literal[
    "not_upright",
    "pupil_not_seen",
    "eye_not_open",
    "too_far",
    "off_centre",
    "off_axis",
    "blurred",
    "low_contrast",
    "poor_exposure",
    "pupil_too_small",
    "pupil_too_large",
    "pupil_off_centre",
    "not_measurable",
    "low_score",
]

# In the order in which an operator should put things right.
_ADVICE: dict[IssueCode, str] = {
    "not_upright": "The eye is upside down or on its side. Turn the camera, or the image, the right way up.",
    "pupil_not_seen": "The pupil cannot be told from the iris, so its circle is a guess. Add light, or use infrared.",
    "eye_not_open": "Too much of the iris is hidden. Open the eye wider, and keep lashes and glare off it.",
    "too_far": "The iris is too small in the image. Move closer.",
    "off_centre": "The iris is too near the edge of the image. Centre the eye, or move back a little.",
    "off_axis": "The eye is turned away from the camera. Look straight into it.",
    "blurred": "The image is blurred. Hold still, at the distance where the camera is in focus.",
    "low_contrast": "The iris hardly differs from the pupil or the sclera. Remove glasses, and check the lighting.",
    "poor_exposure": "The image is too dark or washed out. Adjust the lighting or the exposure.",
    "pupil_too_small": "The pupil is too small. Dim the room, or turn away from bright light.",
    "pupil_too_large": "The pupil is too large. Brighten the room, and wait a few seconds.",
    "pupil_off_centre": "The pupil is off the centre of the iris. Look straight at the camera.",
    "not_measurable": "The pupil, the iris or the sclera is out of view. Centre the eye and open it wider.",
    "low_score": "The iris shows too little of its pattern to match well. Capture it again.",
}


@dataclass(frozen=True)
class Issue:
    code: IssueCode | str
    """A newer service may send a code that this version does not know."""
    message: str


@dataclass(frozen=True)
class Measures:
    """The ten measures of ISO/IEC 29794-6, from 0 to 100 unless noted. One that cannot be computed is None."""

    usable_iris_area: float | None
    iris_sclera_contrast: float | None
    iris_pupil_contrast: float | None
    pupil_circularity: float | None
    grey_scale_utilisation: float | None
    """In bits, from 0 to 8."""
    iris_radius: float | None
    """In pixels."""
    pupil_dilation: float | None
    concentricity: float | None
    margin_adequacy: float | None
    sharpness: float | None


@dataclass(frozen=True)
class Quality(Measures):
    issues: tuple[Issue, ...]
    """Why to capture again."""
    warnings: tuple[Issue, ...] = ()
    """The standard's thresholds that were missed and do not block."""
    score: float | None = None
    """From 0 to 100: how well the capture will match. None if the model has no score."""

    @property
    def acceptable(self) -> bool:
        return not self.issues


@dataclass(frozen=True)
class Score:
    value: float
    cause: IssueCode = "low_score"
    """What to tell the operator if it is too low."""


# On a cropped and masked image these would describe the paint.
PAINTED_MEASURES = ("iris_sclera_contrast", "grey_scale_utilisation")

_GATES: dict[str, IssueCode] = {
    "min_usable_iris_area": "eye_not_open",
    "min_iris_sclera_contrast": "low_contrast",
    "min_iris_pupil_contrast": "low_contrast",
    "min_grey_scale_utilisation": "poor_exposure",
    "min_iris_radius": "too_far",
    "min_pupil_dilation": "pupil_too_small",
    "max_pupil_dilation": "pupil_too_large",
    "min_concentricity": "pupil_off_centre",
    "min_margin_adequacy": "off_centre",
    "min_sharpness": "blurred",
}


def judge(
    measures: Measures,
    score: Score | None,
    profile: Profile,
    thresholds: Thresholds,
    is_painted: bool = False,
    found: Collection[IssueCode] = (),
) -> Quality:
    """`found` are the issues that segmentation itself saw."""
    exempt = PAINTED_MEASURES if is_painted else ()
    values = {name: value for name, value in vars(measures).items() if name not in exempt}
    thresholds = blocking_thresholds(profile, thresholds, score is not None)
    blocking = _missed(values, thresholds) | set(found)
    if score and score.value < (thresholds.min_score or 0):
        blocking.add(score.cause)
    return Quality(
        **values | dict.fromkeys(exempt),
        issues=_issues(blocking),
        warnings=_issues(_missed(values, STANDARD) - blocking),
        score=score.value if score else None,
    )


def _missed(values: dict[str, float | None], thresholds: Thresholds) -> set[IssueCode]:
    missed: set[IssueCode] = set()
    for threshold, code in _GATES.items():
        side, _, measure = threshold.partition("_")
        if measure not in values or (limit := getattr(thresholds, threshold)) is None:
            continue
        if (value := values[measure]) is None:
            missed.add("not_measurable")
        elif value < limit if side == "min" else value > limit:
            missed.add(code)
    return missed


def _issues(codes: Collection[IssueCode]) -> tuple[Issue, ...]:
    return tuple(Issue(code, advice) for code, advice in _ADVICE.items() if code in codes)
