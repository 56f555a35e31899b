"""From a segmented capture to its quality."""

from dataclasses import dataclass, replace

from irispbt.errors import BadRequestError
from irispbt.formats.captures import Capture
from irispbt.model.score import ScoreTree
from irispbt.quality.measures import measure
from irispbt.quality.score import rate, score_inputs
from irispbt.quality.thresholds import NONE_SET, PROFILES, Profile, Thresholds
from irispbt.quality.verdict import IssueCode, Quality, judge
from irispbt.segmentation.result import Segmentation


@dataclass(frozen=True)
class Assessor:
    score_tree: ScoreTree | None
    profile: Profile = "matching"
    thresholds: Thresholds = NONE_SET

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise BadRequestError(f"The profile must be one of {', '.join(PROFILES)}.")
        if self.thresholds.min_score and not self.score_tree:
            raise BadRequestError("This model gives no score to hold against min_score. Train its stage `score`.")

    def asked_for(self, profile: Profile | None, thresholds: Thresholds) -> Assessor:
        """With what one call sets in place of its own."""
        if profile is None and thresholds is NONE_SET:
            return self
        try:
            merged = self.thresholds | thresholds
        except ValueError as error:
            raise BadRequestError(f"With the thresholds that are already set, {error}.") from None
        return replace(self, profile=self.profile if profile is None else profile, thresholds=merged)

    def assess(self, capture: Capture, found: Segmentation) -> Quality:
        measures, is_painted = measure(capture.grey, found, capture.kind)
        score = None
        if self.score_tree:
            score = rate(self.score_tree, score_inputs(capture.grey, found, measures), measures.margin_adequacy == 0)
        is_turned = not (found.is_upright or is_painted)  # paint hides the lashes and folds that tell
        seen: dict[IssueCode, bool] = {"not_upright": is_turned, "pupil_not_seen": not found.pupil_is_seen}
        issues = [code for code, applies in seen.items() if applies]
        return judge(measures, score, self.profile, self.thresholds, is_painted, issues)
