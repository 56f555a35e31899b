"""A folder's figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import Protocol

import numpy as np
from tqdm import tqdm

from irispbt.arrays import Colour, Grey
from irispbt.cpus import available_cpus
from irispbt.datasets.entries import Entry
from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.evaluation.image_scores import ImageScore, Outcome, score_image
from irispbt.evaluation.recognition import Pairs, can_match, compare_pairs, error_rates
from irispbt.formats.captures import Capture
from irispbt.matching.encoding import make_template
from irispbt.matching.template import EMPTY
from irispbt.model.forests import Model
from irispbt.padding import find_captured_eye
from irispbt.quality.assessment import Assessor
from irispbt.quality.verdict import Quality
from irispbt.segmentation.result import Segmentation

_MEANS = ("acceptable", "located", "iris_located", "wrong", "f1", "e1", "region_f1", "geometry_f1")
_AHEAD = 256  # images handed to the threads


class Segment(Protocol):
    def __call__(self, grey: Grey, *, colour: Colour | None) -> Segmentation: ...


@dataclass(frozen=True, eq=False)
class Evaluation:
    image_scores: list[ImageScore]
    figures: dict[str, float]
    """In %, but for `images` and `d_prime`. A figure that the labels do not allow is absent."""
    refusals: dict[str, int]
    """Counts of images, by reason."""
    pairs: Pairs | None = None
    """Of the images that have an iris, by their places among those."""


def ask(segment: Segment, grey: Grey, colour: Colour | None = None) -> Outcome:
    try:
        return segment(grey, colour=colour)
    except NoIrisError as refusal:
        return refusal


def segmenting(model: Model) -> Segment:
    """As the library does it."""

    def segment(grey: Grey, *, colour: Colour | None) -> Segmentation:
        return find_captured_eye(Capture(grey, colour=colour), model).filling(grey.shape)

    return segment


def evaluate_model(samples: Sequence[Sample | Entry], model: Model) -> Evaluation:
    return evaluate_samples(samples, segmenting(model), Assessor(model.score).assess)


def evaluate_samples(
    samples: Sequence[Sample | Entry], segment: Segment, judge: Callable[[Capture, Segmentation], Quality] | None = None
) -> Evaluation:
    """An entry's image is held only while it is scored."""
    eyes = [(sample.subject, sample.eye) for sample in samples if sample.has_iris]
    matching = can_match(eyes)

    def assess(given: Sample | Entry) -> tuple[ImageScore, bytes]:
        sample = given.load() if isinstance(given, Entry) else given
        answer = ask(segment, sample.grey, sample.colour)
        scored = replace(score_image(sample, answer), acceptable=False if judge else None)
        if isinstance(answer, NoIrisError):
            return scored, EMPTY
        if judge:
            quality = judge(Capture(sample.grey), answer)
            scored = replace(scored, score=quality.score, acceptable=quality.acceptable)
        return scored, make_template(sample.grey, answer.mask, answer.pupil, answer.iris) if matching else EMPTY

    with ThreadPoolExecutor(available_cpus()) as pool:
        results = pool.map(assess, samples, buffersize=_AHEAD)
        assessed = list(tqdm(results, total=len(samples), unit="image", leave=False, disable=None))
    image_scores = [scored for scored, _ in assessed]
    figures, pairs = _summarise(image_scores), None
    if matching:
        pairs = compare_pairs([template for scored, template in assessed if scored.has_iris], eyes)
        figures |= asdict(error_rates(*pairs.mates_and_strangers()))
    refusals = dict(Counter(str(scored.refusal) for scored in image_scores if scored.refusal).most_common())
    return Evaluation(image_scores, {name: round(value, 2) for name, value in figures.items()}, refusals, pairs)


def _summarise(image_scores: Sequence[ImageScore]) -> dict[str, float]:
    shares = {"answered": [float(scored.refusal is None) for scored in image_scores]}
    for name in _MEANS:
        shares[name] = [value for scored in image_scores if (value := getattr(scored, name)) is not None]
    shares["f1_worst5"] = sorted(shares["f1"])[: len(shares["f1"]) // 20]
    return {"images": len(image_scores)} | {
        name: float(100 * np.mean(values)) for name, values in shares.items() if values
    }
