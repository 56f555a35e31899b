"""What the plots show, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Floats, Mask
from irispbt.evaluation.image_scores import ImageScore
from irispbt.evaluation.recognition import Pairs
from irispbt.matching.thresholds import COMPARISON_RATE, threshold
from irispbt.training.precision import PRECISION

_CONFIDENCE_EDGES = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)  # finer where most answers fall
_Z_95 = 1.96
_TURNED_AWAY = np.linspace(0, 0.5, 51)

Line = tuple[Floats, Floats]
"""Shares, as x and y."""


@dataclass(frozen=True, eq=False)
class Curve:
    precision: Floats
    recall: Floats

    @property
    def precise_recall(self) -> float:
        """The most recall that any threshold gives at 99% precision."""
        return float(self.recall[self.precision >= PRECISION].max(initial=0))


@dataclass(frozen=True)
class ReliabilityBin:
    answers: int
    confidence: float
    """The mean of the answers in the bin."""
    right: float

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for `right`."""
        pull = _Z_95**2 / self.answers
        middle = (self.right + pull / 2) / (1 + pull)
        reach = (pull * self.right * (1 - self.right) + pull**2 / 4) ** 0.5 / (1 + pull)
        return middle - reach, middle + reach


def reliability(image_scores: Sequence[ImageScore]) -> list[ReliabilityBin]:
    """Answers that can be judged, grouped by confidence. Any answer to an image with no iris is wrong."""
    judged = [v for v in image_scores if v.refusal is None and (v.wrong is not None or not v.has_iris)]
    confidence = np.array([scored.confidence for scored in judged], float)
    right = np.array([scored.has_iris and not scored.wrong for scored in judged], bool)
    groups = np.digitize(confidence, _CONFIDENCE_EDGES)
    members = (groups == group for group in np.unique(groups))
    return [ReliabilityBin(int(m.sum()), float(confidence[m].mean()), float(right[m].mean())) for m in members]


def det_curve(pairs: Pairs) -> Line:
    """False non-matches against false matches, from the rarest rate that the strangers can show."""
    mates, strangers = pairs.mates_and_strangers()
    accepted = np.unique(np.geomspace(1, len(strangers), 200).astype(int))
    return accepted / len(strangers), 1 - mates.searchsorted(strangers[accepted - 1], "left") / len(mates)


def non_matches_left(image_scores: Sequence[ImageScore], pairs: Pairs) -> Line:
    """At the default threshold, against the share of images turned away: refused ones, then by score or confidence."""
    merits = [scored.confidence if scored.score is None else scored.score for scored in image_scores if scored.has_iris]
    places = _ranks(merits)[pairs.images[:, pairs.are_mates]].min(axis=0)
    return _errors_left(places, pairs.distances[pairs.are_mates] > threshold(COMPARISON_RATE))


def mask_errors_left(image_scores: Sequence[ImageScore]) -> Line | None:
    """1 − F1, against the share of labelled images turned away: refused ones, then by confidence."""
    if not (labelled := [scored for scored in image_scores if scored.f1 is not None]):
        return None
    places = _ranks([scored.confidence for scored in labelled])
    return _errors_left(places, 1 - np.array([scored.f1 for scored in labelled], float))


def _ranks(merits: Sequence[float | None]) -> Floats:
    """For each, the share that is turned away before it."""
    return np.argsort(np.argsort([-1 if merit is None else merit for merit in merits], kind="stable")) / len(merits)


def _errors_left(places: Floats, errors: Floats | Mask) -> Line:
    shares = _TURNED_AWAY[places.max() >= _TURNED_AWAY]
    return shares, np.array([errors[places >= share].mean() for share in shares])
