"""From samples to a model: each stage's tree in order, then the thresholds and the confidence."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from irispbt.arrays import Floats
from irispbt.cpus import available_cpus
from irispbt.datasets.sample import Sample
from irispbt.errors import DataError
from irispbt.model.file import WINDOWS, Model
from irispbt.pbt.tree import Tree
from irispbt.segmentation.confidence import SIGNS
from irispbt.training.boosting.growth import Budget, Design, grow_tree
from irispbt.training.boosting.mining import Lesson
from irispbt.training.calibration import fit_confidence, outcomes
from irispbt.training.corpus import BALANCE, Corpus, Origin
from irispbt.training.edge_scores import score_candidates
from irispbt.training.example import Example, example_from
from irispbt.training.precision import precise_threshold
from irispbt.training.presets import PRESETS, Preset
from irispbt.training.self_training import is_unlabelled, model_labelled
from irispbt.training.stages import detector, eyelids, pixels, rings
from irispbt.training.stages.lead_in import Trees

_MOST_CALIBRATION_VIEWS = 12_000


@dataclass(frozen=True)
class Stage:
    design: Design
    teach: Callable[[Example, Trees, np.random.Generator], Lesson | None]
    favour: Callable[[Example], float]
    """How much likelier than usual an example is to be drawn; 0 if its labels cannot teach this stage."""
    balance: float = BALANCE


def _any_label(example: Example) -> float:
    return 1


def _has_region(example: Example) -> float:
    return example.labels is not None


STAGES = {
    "detector": Stage(detector.DESIGN, detector.teach, lambda example: 1 if example.truth else 2),
    "pupil": Stage(rings.PUPIL_DESIGN, rings.teach_pupil, _any_label),
    "limbus": Stage(rings.LIMBUS_DESIGN, rings.teach_limbus, _any_label),
    "eyelid": Stage(eyelids.DESIGN, eyelids.teach, _has_region),
    "region": Stage(pixels.REGION_DESIGN, pixels.teach_region, _has_region),
    "occluder": Stage(
        pixels.OCCLUDER_DESIGN,
        pixels.teach_occluders,
        lambda example: _has_region(example) + 2 * example.marks_occluders,
        balance=0.1,  # real lashes are seldom labelled, so a small set that marks them counts nearly as much as any
    ),
}


@dataclass(frozen=True)
class Settings:
    name: str
    preset: Preset
    seed: int = 0
    carry_margin: bool = True
    stages: Collection[str] = tuple(STAGES)
    """Those to train. The others come from the base model."""
    self_train: bool = False


def train_model(samples: Sequence[Sample], settings: Settings, base: Model | None = None) -> Model:
    if settings.self_train and any(map(is_unlabelled, samples)):
        teacher = base or train_model(samples, replace(settings, preset=PRESETS["quick"], self_train=False))
        samples = [model_labelled(sample, teacher) for sample in samples]
    with ThreadPoolExecutor(available_cpus()) as pool:
        fitting, held_out = _read_labels(samples, pool).split(np.random.default_rng(settings.seed))
        del samples  # the examples hold their labels more compactly
        if not all(part.where(lambda example: example.labels is not None).entries for part in (fitting, held_out)):
            raise DataError(
                "Training needs regions/ or masks/ for at least two subjects in one folder, each label a ring "
                "or part of one. Some subjects are held out to set the thresholds."
            )
        trees = dict(base.trees) if base else {}
        for name in STAGES:
            if name in settings.stages:
                trees[name] = _train_stage(name, fitting, trees, settings, pool)
        edges = score_candidates((example for _, example in held_out.entries), trees)
        thresholds = {name: precise_threshold(*scored) for name, scored in edges.items()}
        model = Model(settings.name, trees, thresholds, np.zeros(SIGNS))
        views = min(2 * _view_count(fitting, settings), _MOST_CALIBRATION_VIEWS)
        return replace(model, confidence_weights=_calibrate(model, held_out, views, settings.seed, pool))


def _read_labels(samples: Sequence[Sample], pool: Executor) -> Corpus:
    examples = list(tqdm(pool.map(example_from, samples), "labels", len(samples), unit="image", disable=None))
    uses = Counter((sample.source, _use(sample, example)) for sample, example in zip(samples, examples, strict=True))
    for (source, use), count in sorted(uses.items()):
        tqdm.write(f"{source}: {count} {use}")
    return Corpus(
        [
            (Origin(sample.source, sample.subject), example)
            for sample, example in zip(samples, examples, strict=True)
            if example
        ]
    )


def _use(sample: Sample, example: Example | None) -> str:
    if example is None:
        return f"passed over: {'no label' if is_unlabelled(sample) else 'the label is not a ring or part of one'}"
    if example.truth is None:
        return "without an iris, used as negatives"
    return "used for the detector, pupil and limbus: circles only" if example.labels is None else "used for every stage"


def _view_count(corpus: Corpus, settings: Settings) -> int:
    least, most = settings.preset.view_range
    return min(max(round(len(corpus.entries) * settings.preset.views_per_image), least), most)


def _train_stage(name: str, corpus: Corpus, trees: Trees, settings: Settings, pool: Executor) -> Tree:
    stage, preset, views = STAGES[name], settings.preset, _view_count(corpus, settings)
    levels = [
        replace(level, learners=math.ceil(level.learners * preset.learner_share)) for level in stage.design.levels
    ]
    # A cascade is nothing but one margin carried on, so the setting applies to the trees alone.
    budget = Budget(views, preset.features, preset.effort, settings.carry_margin or name == "detector")
    draw = corpus.views(stage.favour, stage.balance)
    rng = np.random.default_rng([settings.seed, list(STAGES).index(name)])
    with tqdm(desc=name, total=views * len(levels), unit="view", disable=None) as progress:
        return grow_tree(
            WINDOWS[name],
            replace(stage.design, levels=tuple(levels)),
            budget,
            lambda stream: stage.teach(draw(stream), trees, stream),
            rng,
            pool,
            progress.update,
        )


def _calibrate(model: Model, corpus: Corpus, views: int, seed: int, pool: Executor) -> Floats:
    draw = corpus.views(STAGES["detector"].favour)
    results = pool.map(lambda index: list(outcomes(draw(np.random.default_rng([seed, index, 1])), model)), range(views))
    return fit_confidence(
        [one for some in tqdm(results, "confidence", views, unit="view", disable=None) for one in some]
    )
