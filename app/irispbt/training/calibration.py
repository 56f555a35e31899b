"""What is set on held-out subjects once the trees are grown: the thresholds, and the confidence's weights."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from irispbt.model.forests import Forest
from irispbt.model.names import ConfidenceFeature, Start
from irispbt.segmentation.candidates import DOUBTFUL, EyeCandidate, examine
from irispbt.segmentation.confidence import Features, confidence
from irispbt.segmentation.detector import detect, find_closed_eye
from irispbt.segmentation.orientation import orientation_odds, overview_of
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
from irispbt.training.tolerances import WRONG_CIRCLE, WRONG_F1, circle_miss, f1_score, iris_miss

_MOST_VIEWS = 10_000
_STIFFNESS = 10.0  # the ridge that holds refitted weights near their old values
_UPRIGHT_FLAGGED, _OBJECTS_CALLED_CLOSED = 0.003, 0.01
_DARK_PUPIL_FEATURES: set[ConfidenceFeature] = {
    "dark_pupil_contrast",
    "dark_pupil_steadiness",
    "dark_outside_pupil",
    "light_inside_pupil",
}
"""Given no weight, or a cataract would count against an eye."""


class Case(NamedTuple):
    features: Features
    shows_pupil: bool
    is_right: bool


CaseByStart = dict[Start, Case]


def calibrate(forest: Forest, held_out: Corpus, views: int, seed: int, pool: Executor) -> Forest:
    in_colour, rng = forest.description.views.in_colour, np.random.default_rng(seed)
    eyes = [in_light(example, in_colour, rng) for example in held_out.examples if example.truth]
    thresholds = {stage: precise_threshold(*scored) for stage, scored in score_candidates(eyes, forest).items()}
    forest = replace(forest, description=replace(forest.description, edge_thresholds=thresholds))

    def on_views[T](work: Callable[[Example, Forest], Iterable[T]], sampler: Sampler | None, count: int) -> list[T]:
        def one(index: int) -> list[T]:
            stream = np.random.default_rng([seed, index, 1])
            return list(work(augment(sampler.draw(stream), stream, in_colour), forest)) if sampler else []

        return list(chain(*tqdm(pool.map(one, range(count)), "calibration", count, unit="view", disable=None)))

    outcomes = on_views(
        partial(_outcomes, is_right=_is_right),
        RECIPES["detector"].sampler(held_out, in_colour),
        min(2 * views, _MOST_VIEWS),
    )
    limits = forest.description.limits
    if "closed_eye" in forest.trees:
        objects = held_out.sampler(lambda example: not (example.truth or example.is_closed))
        strengths = on_views(_closed_eye_strength, objects, views // 8) or [0.0]
        limits = replace(limits, closed_eye_strength=float(np.quantile(strengths, 1 - _OBJECTS_CALLED_CLOSED)))
    if "upright" in forest.trees:
        rarest = float(np.quantile([_upright_odds(eye, forest) for eye in eyes], _UPRIGHT_FLAGGED))
        limits = replace(limits, upright_log_odds=min(0.0, rarest))
    guessed = [case for outcome in outcomes for case in outcome.values() if not case.shows_pupil]
    description = replace(
        forest.description,
        limits=limits,
        confidence=_fit_each_start(outcomes, list(forest.description.confidence)),
        confidence_without_pupil=_fit_confidence(guessed),
    )
    return replace(forest, description=description)


def refit_confidence(
    forest: Forest, draw: Callable[[np.random.Generator], Example], views: int, seed: int, pool: Executor
) -> Forest:
    """Moves the weights from where they are, as far as these views of few images bear out."""
    old, in_colour = forest.description, forest.description.views.in_colour

    def one(index: int) -> list[CaseByStart]:
        stream = np.random.default_rng([seed, index, 1])
        return list(_outcomes(augment(draw(stream), stream, in_colour), forest, _has_right_region))

    cases = [pair for outcome in chain(*pool.map(one, range(views))) for pair in outcome.items()]
    weights = {
        start: _moved(weights, [case for begun, case in cases if begun == start and case.shows_pupil])
        for start, weights in old.confidence.items()
    }
    guessed = _moved(old.confidence_without_pupil, [case for _, case in cases if not case.shows_pupil])
    return replace(forest, description=replace(old, confidence=weights, confidence_without_pupil=guessed))


def _moved(weights: Features, cases: list[Case]) -> Features:
    if not (cases and weights):
        return weights
    inputs = np.array([[case.features[name] for name in weights] for case in cases])
    old = np.array(list(weights.values()))
    change, constant = fit_logistic(inputs, np.array([case.is_right for case in cases]), inputs @ old, _STIFFNESS)
    moved = dict(zip(weights, (old + change).tolist(), strict=True))
    return moved | {"constant": moved["constant"] + constant}


def _outcomes(
    view: Example, forest: Forest, is_right: Callable[[EyeCandidate, Example], bool]
) -> Iterator[CaseByStart]:
    """For each detection, what comes of each start that gets through the stages."""
    pyramid = Pyramid(view.image)
    for detection in chain(*detect(pyramid, forest)):
        eyes = {start: examine(pyramid, detection, forest, start) for start in forest.description.confidence}
        yield {start: Case(eye.features, eye.shows_pupil, is_right(eye, view)) for start, eye in eyes.items() if eye}


def _is_right(eye: EyeCandidate, view: Example) -> bool:
    if (truth := view.truth) is None:
        return False
    if not eye.shows_pupil:
        return iris_miss(truth.iris, eye.shapes.iris) <= 1
    if circle_miss(truth.pupil, truth.iris, eye.shapes.pupil, eye.shapes.iris) > WRONG_CIRCLE:
        return False
    return view.labels is None or _has_right_region(eye, view)


def _has_right_region(eye: EyeCandidate, view: Example) -> bool:
    """For labels that are too coarse to judge a pupil's circle by."""
    if view.labels is None or view.truth is None:
        return _is_right(eye, view)
    if iris_miss(view.truth.iris, eye.shapes.iris) > WRONG_CIRCLE:
        return False
    labelled, found = (eye.frame.grid.sample(view.labels) != OUTSIDE) & eye.frame.in_image, eye.region > ON_IRIS
    return f1_score(labelled, found) >= WRONG_F1


def _fit_each_start(outcomes: list[CaseByStart], starts: list[Start]) -> dict[Start, Features]:
    """A later start is tried only where the earlier ones leave doubt, so it is fitted only there."""
    fitted: dict[Start, Features] = {}
    for start in starts:
        cases = {index: one[start] for index, one in enumerate(outcomes) if start in one and one[start].shows_pupil}
        fitted[start] = _fit_confidence(list(cases.values()))
        settled = {index for index, case in cases.items() if confidence(case.features, fitted[start]) >= DOUBTFUL[1]}
        outcomes = [one for index, one in enumerate(outcomes) if index not in settled]
    return fitted


def _fit_confidence(cases: list[Case]) -> Features:
    """With no case to go by, every result is an even chance, and so is refused."""
    if not cases:
        return {}
    names = [name for name in cases[0].features if name not in {*_DARK_PUPIL_FEATURES, "constant"}]
    inputs = np.array([[case.features[name] for name in names] for case in cases])
    weights, constant = fit_logistic(inputs, np.array([case.is_right for case in cases]))
    return dict(zip(names, weights.tolist(), strict=True)) | {"constant": constant}


def _closed_eye_strength(view: Example, forest: Forest) -> Iterator[float]:
    found = find_closed_eye(Pyramid(view.image), forest)
    yield max(found.strength, 0) if found else 0


def _upright_odds(eye: Example, forest: Forest) -> float:
    assert eye.truth is not None
    overview = overview_of(Pyramid(eye.image), eye.truth.iris, forest)
    return orientation_odds(overview, eye.truth.pupil, eye.truth.iris, forest).upright or 0
