"""The verdict on a capture: its measures, held against thresholds."""

import math
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Literal

from irispbt.formats.kinds import Kind

IssueCode = Literal[
    "not_upright",
    "pupil_not_seen",
    "eye_not_open",
    "too_far",
    "off_centre",
    "blurred",
    "low_contrast",
    "poor_exposure",
    "pupil_too_small",
    "pupil_too_large",
    "pupil_off_centre",
    "not_measurable",
]

# In the order in which an operator should put things right.
_ADVICE: dict[IssueCode, str] = {
    "not_upright": "The eye is upside down or on its side. Turn the camera, or the image, the right way up.",
    "pupil_not_seen": "The pupil cannot be told from the iris, so its circle is a guess. Add light, or use infrared.",
    "eye_not_open": "Too much of the iris is hidden. Open the eye wider, and keep lashes and glare off it.",
    "too_far": "The iris is too small in the image. Move closer.",
    "off_centre": "The iris is too near the edge of the image. Centre the eye, or move back a little.",
    "blurred": "The image is blurred. Hold still, at the distance where the camera is in focus.",
    "low_contrast": "The iris hardly differs from the pupil or the sclera. Remove glasses, and check the lighting.",
    "poor_exposure": "The image is too dark or washed out. Adjust the lighting or the exposure.",
    "pupil_too_small": "The pupil is too small. Dim the room, or turn away from bright light.",
    "pupil_too_large": "The pupil is too large. Brighten the room, and wait a few seconds.",
    "pupil_off_centre": "The pupil is off the centre of the iris. Look straight at the camera.",
    "not_measurable": "The pupil, the iris or the sclera is out of view. Centre the eye and open it wider.",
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

    @property
    def acceptable(self) -> bool:
        return not self.issues


@dataclass(frozen=True)
class Thresholds:
    """The least, or the most, of each measure that passes. Sharpness is ours; the others follow the standard."""

    min_usable_iris_area: float = 70
    min_iris_sclera_contrast: float = 5
    min_iris_pupil_contrast: float = 30
    min_grey_scale_utilisation: float = 6
    min_iris_radius: float = 80
    min_pupil_dilation: float = 20
    max_pupil_dilation: float = 70
    min_concentricity: float = 90
    min_margin_adequacy: float = 80
    min_sharpness: float = 0.2

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 <= value < math.inf:
                raise ValueError(f"{name} must be a number that is 0 or more, not {value}")
        if self.min_pupil_dilation > self.max_pupil_dilation:
            raise ValueError("min_pupil_dilation must not be above max_pupil_dilation")


DEFAULT_THRESHOLDS = Thresholds()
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
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
    kind: Kind | None = None,
    found: Collection[IssueCode] = (),
) -> Quality:
    """`found` are the issues that segmentation itself saw."""
    exempt = PAINTED_MEASURES if kind == "cropped_masked" else ()
    values = {name: None if name in exempt else value for name, value in vars(measures).items()}
    failed = set(found)
    if any(value is None and name not in exempt for name, value in values.items()):
        failed.add("not_measurable")
    for threshold, code in _GATES.items():
        side, _, measure = threshold.partition("_")
        value, limit = values[measure], getattr(thresholds, threshold)
        if value is not None and (value < limit if side == "min" else value > limit):
            failed.add(code)
    return Quality(**values, issues=tuple(Issue(code, advice) for code, advice in _ADVICE.items() if code in failed))
