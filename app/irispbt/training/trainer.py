"""From samples to a model: for each forest, each stage's tree in order, and its calibration; then the score."""

import math
from collections.abc import Collection, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from irispbt.arrays import Indices
from irispbt.cpus import available_cpus
from irispbt.datasets.sample import Sample
from irispbt.errors import DataError
from irispbt.model.forests import Forest, Model
from irispbt.model.names import STAGES, STEPS, Stage, Step
from irispbt.pbt.features import Boxes
from irispbt.pbt.tree import Tree
from irispbt.training.augmentation import augment
from irispbt.training.boosting.growth import TreeGrower
from irispbt.training.boosting.mining import Mined, merge, pick_pixels
from irispbt.training.calibration import calibrate
from irispbt.training.corpus import Corpus, Sampler
from irispbt.training.presets import PRESETS, Preset
from irispbt.training.reading import read_labels
from irispbt.training.score.fitting import train_score
from irispbt.training.score.trials import group_by_eye
from irispbt.training.self_training import MODEL_LABELLED, is_unlabelled, model_labelled
from irispbt.training.stages import RECIPES, describe, for_training

_FEWEST_COLOUR_EYES = 20
_VIEWS_PER_TASK = 16


@dataclass(frozen=True)
class TrainingOptions:
    name: str
    preset: Preset
    seed: int = 0
    carry_margin: bool = True
    stages: Collection[Step] = STEPS
    """Those to train. The others come from the base model."""
    self_train: bool = False
    closed_sources: Collection[str] = ()
    """Those whose images without an iris are closed eyes."""

    @property
    def is_partial(self) -> bool:
        return not set(STAGES) <= set(self.stages)


class Trained(NamedTuple):
    model: Model
    held_out: list[Sample]
    """Those that no tree learned from, less any that a model labelled."""


def train_model(samples: Sequence[Sample], options: TrainingOptions, base: Model | None = None) -> Trained:
    unseen = []
    with ThreadPoolExecutor(available_cpus()) as pool:
        eyes = group_by_eye(samples)  # the score needs no labels, so it learns the same with or without a teacher's
        if base and set(options.stages) == {"score"}:
            model = replace(base, name=options.name)
        else:
            if options.self_train and any(map(is_unlabelled, samples)):
                first = replace(options, preset=PRESETS["quick"], stages=STAGES, self_train=False)
                teacher = base or train_model(samples, first).model
                samples = list(pool.map(partial(model_labelled, teacher=teacher), samples))
            corpus = read_labels(samples, options.closed_sources, pool)
            fitting, held_out = corpus.split(np.random.default_rng(options.seed))
            held = {subject for subject, _ in held_out.entries if not subject.source.endswith(MODEL_LABELLED)}
            unseen = [sample for sample in samples if (sample.source, sample.subject) in held]
            del samples  # the examples hold their labels more compactly
            model = _train_forests(fitting, held_out, options, base, pool)
        if "score" in options.stages:
            model = replace(model, score=train_score(eyes, model, options.preset, options.seed, pool))
        return Trained(model, unseen)


def _train_forests(
    fitting: Corpus, held_out: Corpus, options: TrainingOptions, base: Model | None, pool: Executor
) -> Model:
    if not all(any(example.labels is not None for example in part.examples) for part in (fitting, held_out)):
        raise DataError(
            "Training needs regions/ or masks/ for at least two subjects in one folder, each label a ring "
            "or part of one. Some subjects are held out to set the thresholds."
        )
    if base and options.is_partial:
        grey, colour = base.grey, base.colour
    else:
        grey, colour = (Forest(describe(is_colour), {}) for is_colour in (False, True))
    grey = train_forest(grey, fitting, held_out, options, pool)
    if colour and sum(bool(example.truth and example.is_colour) for example in fitting.examples) >= _FEWEST_COLOUR_EYES:
        colour = train_forest(colour, fitting, held_out, options, pool)
    return Model(options.name, grey, colour if colour and colour.trees else None, base.score if base else None)


def train_forest(forest: Forest, fitting: Corpus, held_out: Corpus, options: TrainingOptions, pool: Executor) -> Forest:
    in_colour = forest.description.views.in_colour
    views = options.preset.views(sum(example.is_colour or not in_colour for example in fitting.examples))
    base, forest, trained = forest, replace(forest, description=for_training(forest.description)), False
    for stage in STAGES:
        is_wanted = stage in options.stages and (RECIPES[stage].in_colour or not in_colour)
        if is_wanted and (sampler := RECIPES[stage].sampler(fitting, in_colour)):
            tree = _train_tree(stage, forest, sampler, views, options, pool)
            forest, trained = replace(forest, trees={**forest.trees, stage: tree}), True
    return calibrate(forest, held_out, views, options.seed, pool) if trained else base


def _train_tree(
    stage: Stage, forest: Forest, sampler: Sampler, views: int, options: TrainingOptions, pool: Executor
) -> Tree:
    """Each level is grown on the pixels of fresh views that the tree so far gets most wrong."""
    recipe, preset, in_colour = RECIPES[stage], options.preset, forest.description.views.in_colour
    levels = tuple(
        replace(level, learners=math.ceil(level.learners * preset.learner_share)) for level in recipe.shape.levels
    )
    window, views = forest.description.views.window(stage), round(views * recipe.view_share)
    assert window is not None
    rng = np.random.default_rng([options.seed, STAGES.index(stage), in_colour])
    carry_margin = options.carry_margin or not any(level.branches for level in levels)  # all that a cascade is
    grower = TreeGrower(window, replace(recipe.shape, levels=levels), carry_margin, preset.boosting, rng)
    with tqdm(
        desc=f"{stage}, colour" if in_colour else stage, total=views * grower.passes, unit="view", disable=None
    ) as bar:
        for _ in range(grower.passes):
            boxes, seeds = grower.features_to_try(preset.features), rng.integers(2**62, size=views)
            so_far = replace(forest, trees={**forest.trees, stage: grower.tree})
            tasks = np.array_split(seeds, math.ceil(views / _VIEWS_PER_TASK))
            picks = (pick for some in pool.map(partial(_mine, stage, so_far, sampler, boxes), tasks) for pick in some)
            grower.grow(merge(picks, grower.tree, boxes, views * recipe.pixels_per_view), boxes, pool)
            bar.update(views)
    return grower.tree


def _mine(stage: Stage, forest: Forest, sampler: Sampler, boxes: Boxes, seeds: Indices) -> list[Mined]:
    recipe, picks = RECIPES[stage], []
    for rng in map(np.random.default_rng, seeds):
        view = augment(sampler.draw(rng), rng, forest.description.views.in_colour, recipe.augmentation)
        if labelled := recipe.label(view, forest, rng):
            picks.append(pick_pixels(forest.trees[stage], labelled, boxes, recipe.pixels_per_view, rng))
    return [pick for pick in picks if pick]
