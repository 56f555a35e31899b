"""Captures, plain and degraded, each with what the score is shown of it and how strongly it matched its eye."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Grey
from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.formats.captures import Capture
from irispbt.matching.codes import Codes
from irispbt.matching.encoding import make_template
from irispbt.matching.thresholds import SCORE_SCALE
from irispbt.model.forests import Model
from irispbt.outputs.iso_crop import crop_and_mask
from irispbt.padding import find_captured_eye
from irispbt.quality.measures import measure
from irispbt.quality.score import Inputs, score_inputs
from irispbt.segmentation.result import Segmentation
from irispbt.training.score.degradation import degrade

Captures = Sequence[Grey]
"""Of one eye."""

DEGRADED_COPIES = 2
_FEWEST_CAPTURES_WITH_MATES = 200
_PAINTED_SHARE = 0.1
_STRANGER, _MATE_SHARE = 4.5, 0.55
"""Strangers' usual strength. Above it, two captures of an eye reach about this share of what one does with itself."""


@dataclass(frozen=True, eq=False)
class Trial:
    inputs: Inputs
    strength: float
    """The matcher's score against the eye's other captures, as their median."""
    is_degraded: bool


def group_by_eye(samples: Sequence[Sample]) -> list[Captures]:
    """The eyes that were captured more than once. Where those are too few, every eye."""
    eyes: dict[object, list[Grey]] = defaultdict(list)
    for index, sample in enumerate(samples):
        if sample.has_iris:  # a subject has two eyes, so the subject alone names no mate
            eyes[(sample.source, sample.subject, sample.eye) if sample.eye else index].append(sample.grey)
    repeated: list[Captures] = [captures for captures in eyes.values() if len(captures) > 1]
    return repeated if sum(map(len, repeated)) >= _FEWEST_CAPTURES_WITH_MATES else list(eyes.values())


def run_trials(captures: Captures, model: Model, rng: np.random.Generator) -> list[Trial]:
    """A capture that is refused gives none, as it would get no score."""
    plain = [(grey, found) for grey in captures if (found := _segment(grey, model))]
    enrolled, trials = Codes.of([_template(*capture) for capture in plain]), []
    for index, capture in enumerate(plain):
        mates = np.delete(np.arange(len(plain)), index) if len(plain) > 1 else np.array([index])
        for grey, found in (capture, *_degraded(*capture, model, rng)):
            probe = enrolled[index : index + 1] if found is capture[1] else Codes.of([_template(grey, found)])
            strength = -SCORE_SCALE * float(np.log(np.median(probe.compare(0 * mates, enrolled, mates)[0])))
            if len(plain) == 1:  # its own image stands in for a mate
                strength = _STRANGER + _MATE_SHARE * (strength - _STRANGER)
            inputs = score_inputs(grey, found, measure(grey, found)[0])
            trials.append(Trial(inputs, strength, found is not capture[1]))
    return trials


def _degraded(
    original: Grey, segmented: Segmentation, model: Model, rng: np.random.Generator
) -> Iterator[tuple[Grey, Segmentation]]:
    for _ in range(DEGRADED_COPIES):
        found = _segment(grey := degrade(original, segmented, rng), model)
        if found and rng.random() < _PAINTED_SHARE:
            found = _segment(grey := crop_and_mask(grey, found.iris, found.eyelids), model)
        if found:
            yield grey, found


def _segment(grey: Grey, model: Model) -> Segmentation | None:
    try:
        return find_captured_eye(Capture(grey), model).filling(grey.shape)
    except NoIrisError:
        return None


def _template(grey: Grey, found: Segmentation) -> bytes:
    return make_template(grey, found.mask, found.pupil, found.iris)
