from dataclasses import replace

import pytest

from irispbt import BadRequestError, Segmenter, Thresholds
from irispbt.quality.thresholds import PASSING_SCORE, PROFILES
from irispbt.quality.verdict import Measures, Score, judge

GOOD = Measures(90, 20, 60, 99, 7, 110, 40, 97, 100, 20)
SMALL = replace(GOOD, iris_radius=70)
HIGH, LOW = Score(90), Score(PASSING_SCORE - 1, "blurred")


def verdict(measures, score, profile, found=(), **thresholds):
    quality = judge(measures, score, profile, Thresholds(**thresholds), found=found)
    assert quality.acceptable == (not quality.issues)
    return [issue.code for issue in quality.issues], [warning.code for warning in quality.warnings]


@pytest.mark.parametrize(
    ("measures", "code"), [(SMALL, "too_far"), (replace(GOOD, iris_sclera_contrast=None), "not_measurable")]
)
def test_the_standard_warns_by_default_and_blocks_under_iso_or_without_a_score(measures, code):
    assert verdict(measures, HIGH, "matching") == ([], [code])
    assert verdict(measures, HIGH, "iso") == verdict(measures, None, "matching") == ([code], [])


@pytest.mark.parametrize("profile", PROFILES)
class TestUnderEitherProfile:
    def test_a_low_score_blocks_with_its_cause(self, profile):
        assert verdict(GOOD, LOW, profile) == (["blurred"], [])
        assert verdict(GOOD, Score(PASSING_SCORE), profile) == verdict(GOOD, LOW, profile, min_score=0) == ([], [])
        assert verdict(GOOD, HIGH, profile, min_score=95) == (["low_score"], [])

    def test_a_threshold_that_is_set_blocks_even_at_the_standards_value(self, profile):
        assert verdict(SMALL, HIGH, profile, min_iris_radius=80) == (["too_far"], [])
        assert verdict(SMALL, HIGH, profile, min_iris_radius=60) == ([], ["too_far"])

    def test_a_threshold_that_is_set_is_not_passed_unmeasured(self, profile):
        assert verdict(replace(GOOD, sharpness=None), HIGH, profile, min_sharpness=1) == (["not_measurable"], [])

    def test_what_segmentation_saw_blocks(self, profile):
        seen = ["not_upright", "pupil_not_seen"]
        assert verdict(GOOD, HIGH, profile, seen, min_score=0) == (seen, [])


def test_a_call_overrules_only_what_it_sets(scored_model, eye):
    strict = Segmenter(scored_model, thresholds=Thresholds(min_iris_radius=500, min_usable_iris_area=100))
    lenient = strict.segment(eye.grey, thresholds=Thresholds(min_iris_radius=60))
    assert [issue.code for issue in lenient.quality.issues] == ["eye_not_open"]
    assert [issue.code for issue in strict.segment(eye.grey).quality.issues] == ["eye_not_open", "too_far"]


def test_a_model_without_a_score_gives_the_iso_verdict_and_takes_no_min_score(released_model, eye):
    segmenter = Segmenter(released_model)
    quality = segmenter.segment(eye.grey[:, 190:]).quality
    assert (segmenter.profile, quality.score, [issue.code for issue in quality.issues]) == ("iso", None, ["off_centre"])
    with pytest.raises(BadRequestError, match="min_score"):
        segmenter.segment(eye.grey, thresholds=Thresholds(min_score=50))


def test_senseless_settings_are_refused_by_name(segmenter, eye):
    with pytest.raises(BadRequestError, match="matching, iso"):
        segmenter.segment(eye.grey, profile="strict")
    with pytest.raises(BadRequestError, match="min_pupil_dilation"):
        Segmenter(thresholds=Thresholds(min_pupil_dilation=50)).segment(
            eye.grey, thresholds=Thresholds(max_pupil_dilation=40)
        )
