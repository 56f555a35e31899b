"""A folder's figures."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Protocol

import numpy as np
from tqdm import tqdm

from irispbt.arrays import Colour, Grey
from irispbt.cpus import available_cpus
from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.evaluation.image_scores import ImageScore, Outcome, score_image
from irispbt.evaluation.recognition import can_match, recognition
from irispbt.matching.encoding import make_template
from irispbt.matching.template import EMPTY
from irispbt.segmentation.result import Segmentation

_MEANS = ("located", "iris_located", "wrong", "f1", "e1", "region_f1", "geometry_f1")


class Segment(Protocol):
    def __call__(self, grey: Grey, *, colour: Colour | None) -> Segmentation: ...


@dataclass(frozen=True, eq=False)
class Evaluation:
    image_scores: list[ImageScore]
    figures: dict[str, float]
    """In %, but for `images` and `d_prime`. A figure that the labels do not allow is absent."""
    refusals: dict[str, int]
    """Counts of images, by reason."""


def ask(segment: Segment, grey: Grey, colour: Colour | None = None) -> Outcome:
    try:
        return segment(grey, colour=colour)
    except NoIrisError as refusal:
        return refusal


def evaluate_samples(samples: Sequence[Sample], segment: Segment) -> Evaluation:
    eyes = [(sample.subject, sample.eye) for sample in samples if sample.has_iris]
    matching = can_match(eyes)

    def assess(sample: Sample) -> tuple[ImageScore, bytes]:
        answer = ask(segment, sample.grey, sample.colour)
        if matching and isinstance(answer, Segmentation):
            return score_image(sample, answer), make_template(sample.grey, answer.mask, answer.pupil, answer.iris)
        return score_image(sample, answer), EMPTY

    with ThreadPoolExecutor(available_cpus()) as pool:
        assessed = list(tqdm(pool.map(assess, samples), total=len(samples), unit="image", leave=False, disable=None))
    image_scores = [scored for scored, _ in assessed]
    figures = _summarise(image_scores)
    if matching:
        templates = [template for scored, template in assessed if scored.sample.has_iris]
        figures |= asdict(recognition(templates, eyes))
    refusals = Counter(str(scored.refusal) for scored in image_scores if scored.refusal)
    return Evaluation(
        image_scores, {name: round(value, 2) for name, value in figures.items()}, dict(refusals.most_common())
    )


def _summarise(image_scores: Sequence[ImageScore]) -> dict[str, float]:
    shares = {"answered": [float(scored.refusal is None) for scored in image_scores]}
    for name in _MEANS:
        shares[name] = [value for scored in image_scores if (value := getattr(scored, name)) is not None]
    shares["f1_worst5"] = sorted(shares["f1"])[: len(shares["f1"]) // 20]
    return {"images": len(image_scores)} | {
        name: float(100 * np.mean(values)) for name, values in shares.items() if values
    }
