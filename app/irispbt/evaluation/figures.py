"""A folder's figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass

import numpy as np
from tqdm import tqdm

from irispbt.arrays import Grey
from irispbt.cpus import available_cpus
from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.evaluation.recognition import NO_CODE, Code, can_match, iris_code, recognition
from irispbt.evaluation.verdicts import Answer, Verdict, judge
from irispbt.segmentation.result import Segmentation

Segment = Callable[[Grey], Segmentation]

_MEANS = ("located", "wrong", "f1", "e1", "region_f1", "geometry_f1")


@dataclass(frozen=True, eq=False)
class Evaluation:
    verdicts: list[Verdict]
    figures: dict[str, float]
    """In %, but for `images` and `d_prime`. A figure that the labels do not allow is absent."""
    refusals: dict[str, int]
    """Counts of images, by reason."""


def ask(segment: Segment, grey: Grey) -> Answer:
    try:
        return segment(grey)
    except NoIrisError as refusal:
        return refusal


def evaluate_samples(samples: Sequence[Sample], segment: Segment) -> Evaluation:
    eyes = [(sample.subject, sample.eye) for sample in samples if sample.has_iris]
    matching = can_match(eyes)

    def assess(sample: Sample) -> tuple[Verdict, Code]:
        answer = ask(segment, sample.grey)
        if matching and isinstance(answer, Segmentation):
            return judge(sample, answer), iris_code(sample.grey, answer.pupil, answer.iris, answer.mask)
        return judge(sample, answer), NO_CODE

    with ThreadPoolExecutor(available_cpus()) as pool:
        assessed = list(tqdm(pool.map(assess, samples), total=len(samples), unit="image", leave=False, disable=None))
    verdicts = [verdict for verdict, _ in assessed]
    figures = _summarise(verdicts)
    if matching:
        figures |= asdict(recognition([code for verdict, code in assessed if verdict.sample.has_iris], eyes))
    refusals = Counter(str(verdict.refusal) for verdict in verdicts if verdict.refusal)
    return Evaluation(
        verdicts, {name: round(value, 2) for name, value in figures.items()}, dict(refusals.most_common())
    )


def _summarise(verdicts: Sequence[Verdict]) -> dict[str, float]:
    shares = {"answered": [float(verdict.refusal is None) for verdict in verdicts]}
    for name in _MEANS:
        shares[name] = [value for verdict in verdicts if (value := getattr(verdict, name)) is not None]
    shares["f1_worst5"] = sorted(shares["f1"])[: len(shares["f1"]) // 20]
    return {"images": len(verdicts)} | {name: float(100 * np.mean(values)) for name, values in shares.items() if values}
