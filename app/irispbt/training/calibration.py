"""What is set on held-out subjects once the trees are grown: the thresholds, and the confidence's weights."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from irispbt.model.forests import Forest
from irispbt.model.names import ConfidenceFeature, Start
from irispbt.segmentation.candidates import DOUBTFUL, Candidate, examine
from irispbt.segmentation.confidence import Features, confidence
from irispbt.segmentation.detector import detect, find_closed_eye
from irispbt.segmentation.orientation import orientation_odds
from irispbt.segmentation.region import ON_IRIS
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.augmentation import augment
from irispbt.training.augmentation.light import in_light
from irispbt.training.corpus import Corpus, Sampler
from irispbt.training.edge_scores import score_candidates
from irispbt.training.example import OUTSIDE, Example
from irispbt.training.logistic import fit_logistic
from irispbt.training.precision import precise_threshold
from irispbt.training.stages import RECIPES
from irispbt.training.tolerances import WRONG_CIRCLE, WRONG_F1, circle_miss, f1_score

T = TypeVar("T")
Outcome = dict[Start, tuple[Features, bool]]

_MOST_VIEWS = 10_000
_UPRIGHT_FLAGGED, _OBJECTS_CALLED_CLOSED = 0.003, 0.02
_DARK_PUPIL_FEATURES: set[ConfidenceFeature] = {
    "dark_pupil_contrast",
    "dark_pupil_steadiness",
    "dark_outside_pupil",
    "light_inside_pupil",
}
"""Given no weight, or a cataract would count against an eye."""


def calibrate(forest: Forest, held_out: Corpus, views: int, seed: int, pool: Executor) -> Forest:
    in_colour, rng = forest.description.views.in_colour, np.random.default_rng(seed)
    eyes = [in_light(example, in_colour, rng) for example in held_out.examples if example.truth]
    thresholds = {stage: precise_threshold(*scored) for stage, scored in score_candidates(eyes, forest).items()}
    forest = replace(forest, description=replace(forest.description, edge_thresholds=thresholds))

    def on_views(work: Callable[[Example, Forest], Iterable[T]], sampler: Sampler | None, count: int) -> list[T]:
        def one(index: int) -> list[T]:
            stream = np.random.default_rng([seed, index, 1])
            return list(work(augment(sampler.draw(stream), stream, in_colour), forest)) if sampler else []

        return list(chain(*tqdm(pool.map(one, range(count)), "calibration", count, unit="view", disable=None)))

    outcomes = on_views(_outcomes, RECIPES["detector"].sampler(held_out, in_colour), min(2 * views, _MOST_VIEWS))
    limits = forest.description.limits
    if "closed_eye" in forest.trees:
        objects = held_out.sampler(lambda example: not (example.truth or example.is_closed))
        strengths = on_views(_closed_eye_strength, objects, views // 8) or [0.0]
        limits = replace(limits, closed_eye_strength=float(np.quantile(strengths, 1 - _OBJECTS_CALLED_CLOSED)))
    if "upright" in forest.trees:
        rarest = float(np.quantile([_upright_odds(eye, forest) for eye in eyes], _UPRIGHT_FLAGGED))
        limits = replace(limits, upright_log_odds=min(0.0, rarest))
    weights = _fit_confidence(outcomes, list(forest.description.confidence))
    return replace(forest, description=replace(forest.description, limits=limits, confidence=weights))


def _outcomes(view: Example, forest: Forest) -> Iterator[Outcome]:
    """For each detection, and each start that gets through the stages: its features, and whether it is right."""
    pyramid = Pyramid(view.image)
    for detection in chain(*detect(pyramid, forest)):
        eyes = {start: examine(pyramid, detection, forest, start) for start in forest.description.confidence}
        yield {start: (eye.features, _is_right(eye, view)) for start, eye in eyes.items() if eye}


def _is_right(eye: Candidate, view: Example) -> bool:
    if (truth := view.truth) is None:
        return False
    if circle_miss(truth.pupil, truth.iris, eye.shapes.pupil, eye.shapes.iris) > WRONG_CIRCLE:
        return False
    if view.labels is None:
        return True
    labelled, found = (eye.frame.grid.sample(view.labels) != OUTSIDE) & eye.frame.in_image, eye.region > ON_IRIS
    return f1_score(labelled, found) >= WRONG_F1


def _fit_confidence(outcomes: list[Outcome], starts: list[Start]) -> dict[Start, Features]:
    """A later start is tried only where the earlier ones leave doubt, so it is fitted only there."""
    fitted: dict[Start, Features] = {}
    for start in starts:
        fitted[start] = {}
        if cases := [outcome[start] for outcome in outcomes if start in outcome]:
            names = [name for name in cases[0][0] if name not in {*_DARK_PUPIL_FEATURES, "constant"}]
            inputs = np.array([[features[name] for name in names] for features, _ in cases])
            weights, constant = fit_logistic(inputs, np.array([right for _, right in cases]))
            fitted[start] = dict(zip(names, weights.tolist(), strict=True)) | {"constant": constant}
        outcomes = [
            one for one in outcomes if start not in one or confidence(one[start][0], fitted[start]) < DOUBTFUL[1]
        ]
    return fitted


def _closed_eye_strength(view: Example, forest: Forest) -> Iterator[float]:
    found = find_closed_eye(Pyramid(view.image), forest)
    yield max(found.strength, 0) if found else 0


def _upright_odds(eye: Example, forest: Forest) -> float:
    assert eye.truth is not None
    return orientation_odds(Pyramid(eye.image), eye.truth.pupil, eye.truth.iris, forest).upright or 0
