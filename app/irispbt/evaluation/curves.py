"""What the plots show, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irispbt.arrays import Floats
from irispbt.evaluation.image_scores import ImageScore
from irispbt.training.precision import PRECISION

_CONFIDENCE_EDGES = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)  # finer where most answers fall
_Z_95 = 1.96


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
    judged = [v for v in image_scores if v.refusal is None and (v.wrong is not None or not v.sample.has_iris)]
    confidence = np.array([scored.confidence for scored in judged], float)
    right = np.array([scored.sample.has_iris and not scored.wrong for scored in judged], bool)
    groups = np.digitize(confidence, _CONFIDENCE_EDGES)
    members = (groups == group for group in np.unique(groups))
    return [ReliabilityBin(int(m.sum()), float(confidence[m].mean()), float(right[m].mean())) for m in members]
