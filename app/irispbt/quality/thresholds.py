"""What a capture is held against: a profile, and any thresholds that the user sets. Loads nothing heavy."""

import math
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Literal, get_args

Profile = Literal["matching", "iso"]
"""Under `matching` a low score blocks, and the standard's thresholds only warn. Under `iso` they block as well."""
PROFILES: tuple[Profile, ...] = get_args(Profile)

PASSING_SCORE = 40
"""Unless `min_score` is set."""
_LEAST_DILATION, _MOST_DILATION = 20, 70


@dataclass(frozen=True)
class Thresholds:
    """The least, or the most, of each measure that passes. One that is set blocks under either profile."""

    min_usable_iris_area: float | None = None
    min_iris_sclera_contrast: float | None = None
    min_iris_pupil_contrast: float | None = None
    min_grey_scale_utilisation: float | None = None
    min_iris_radius: float | None = None
    min_pupil_dilation: float | None = None
    max_pupil_dilation: float | None = None
    min_concentricity: float | None = None
    min_margin_adequacy: float | None = None
    min_sharpness: float | None = None
    min_score: float | None = None

    def __post_init__(self) -> None:
        limits = self.as_dict()
        for name, value in limits.items():
            if not 0 <= value < math.inf:
                raise ValueError(f"{name} must be a number that is 0 or more, not {value}")
        if limits.get("min_pupil_dilation", _LEAST_DILATION) > limits.get("max_pupil_dilation", _MOST_DILATION):
            raise ValueError("min_pupil_dilation must not be above max_pupil_dilation")

    def as_dict(self) -> dict[str, float]:
        """Those that are set."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def __or__(self, other: Thresholds) -> Thresholds:
        """These, with those that the other sets in their place."""
        return replace(self, **other.as_dict())


THRESHOLD_NAMES = tuple(field.name for field in fields(Thresholds))
NONE_SET = Thresholds()
STANDARD = Thresholds(
    min_usable_iris_area=70,
    min_iris_sclera_contrast=5,
    min_iris_pupil_contrast=30,
    min_grey_scale_utilisation=6,
    min_iris_radius=80,
    min_pupil_dilation=_LEAST_DILATION,
    max_pupil_dilation=_MOST_DILATION,
    min_concentricity=90,
    min_margin_adequacy=80,
    min_sharpness=0.2,  # ours: the standard sets none
)


@lru_cache
def blocking_thresholds(profile: Profile, chosen: Thresholds, has_score: bool) -> Thresholds:
    """The profile's, with those that the user chose in their place. Without a score, the profile is `iso`."""
    of_measures = NONE_SET if has_score and profile == "matching" else STANDARD
    return of_measures | Thresholds(min_score=PASSING_SCORE if has_score else None) | chosen
