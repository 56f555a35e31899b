"""Teaching a finished model a new camera: every node goes on boosting from where it stopped."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from tqdm import tqdm

from irispbt.cpus import available_cpus
from irispbt.errors import DataError, ModelError
from irispbt.model.forests import Forest, Model
from irispbt.model.names import Stage
from irispbt.pbt.features import Boxes, feature_pool
from irispbt.pbt.tree import Tree
from irispbt.training.augmentation import augment
from irispbt.training.boosting.adaboost import BoostingParameters
from irispbt.training.boosting.extending import ending_at, levels_of, with_more_learners
from irispbt.training.boosting.growth import bin_features, boost_node, features_to_try
from irispbt.training.boosting.mining import Mined, merge, pick_pixels, unsettled
from irispbt.training.calibration import refit_confidence
from irispbt.training.corpus import Corpus, Sampler
from irispbt.training.example import Example
from irispbt.training.lessons import Lessons
from irispbt.training.reading import read_labels
from irispbt.training.self_training import is_unlabelled, model_labelled
from irispbt.training.stages import RECIPES

_STAGES: tuple[Stage, ...] = ("detector", "pupil", "limbus", "eyelid", "region", "occluder", "verifier")
_OWN_SHARE = 0.55  # of the views; the rest are rendered
_LENIENCE: dict[Stage, float] = {"detector": 6, "verifier": 3}
"""How much more an eye counts than in training. From so few, these trees would else learn to reject every other."""

Draw = Callable[[np.random.Generator], Example]


@dataclass(frozen=True)
class Effort:
    rendered: int
    views: int
    """For each level of each tree."""
    features: int
    boosting: BoostingParameters
    learner_share: float
    """Of those that a node has."""


EFFORTS = {
    "tiny": Effort(24, 48, 200, BoostingParameters(48, 2_000, 0.25), 0.1),
    "usual": Effort(360, 900, 600, BoostingParameters(96, 8_000, 0.25), 0.25),
}


def adapt_model(base: Model, lessons: Lessons, effort: Effort, seed: int) -> Model:
    """Only the forest for the images' kind of light changes."""
    if not all(tree.carries_margin for tree in base.grey.trees.values()):
        raise ModelError("A model that was trained with --rule plain cannot be adapted.")
    with ThreadPoolExecutor(available_cpus()) as pool:
        own, rendered = read_labels(lessons.labelled, (), pool), read_labels(lessons.rendered, (), pool)
        if not any(example.truth for example in own.examples):
            raise DataError("No label is a ring or part of one. Each must leave out the pupil.")
        if not lessons.unlabelled:
            return _adapt_forests(base, own, rendered, effort, seed, pool)
        teacher = _adapt_forests(base, own, rendered, replace(effort, views=effort.views // 3), seed, pool)
        guessed = pool.map(partial(model_labelled, teacher=teacher), lessons.unlabelled)
        more = read_labels([sample for sample in guessed if not is_unlabelled(sample)], (), pool)
        return _adapt_forests(base, Corpus([*own.entries, *more.entries]), rendered, effort, seed, pool)


def _adapt_forests(model: Model, own: Corpus, rendered: Corpus, effort: Effort, seed: int, pool: Executor) -> Model:
    kinds = {bool(model.colour) and example.is_colour for example in own.examples if example.truth}
    grey = _adapt_forest(model.grey, own, rendered, effort, seed, pool) if False in kinds else model.grey
    colour = model.colour
    if colour and True in kinds:
        colour = _adapt_forest(colour, own, rendered, effort, seed, pool)
    return replace(model, grey=grey, colour=colour)


def _adapt_forest(forest: Forest, own: Corpus, rendered: Corpus, effort: Effort, seed: int, pool: Executor) -> Forest:
    in_colour = forest.description.views.in_colour

    def drawing_for(stage: Stage) -> Draw | None:
        mine, others = (RECIPES[stage].sampler(corpus, in_colour) for corpus in (own, rendered))
        return partial(_draw, mine, others or mine) if mine else None

    # The base's trees are as new to these images as the adapted ones will be to later captures, so this comes first.
    if draw := drawing_for("detector"):
        forest = refit_confidence(forest, draw, 2 * effort.views, seed, pool)
    # Where the labels mark no lashes, the occluder tree has nothing new to learn.
    marks_occluders = any(example.marks_occluders for example in own.examples)
    stages = [stage for stage in _STAGES if stage in forest.trees and (stage != "occluder" or marks_occluders)]
    for stage in tqdm(stages, "colour" if in_colour else "grey", unit="tree", disable=None):
        if draw := drawing_for(stage):
            rng = np.random.default_rng([seed, _STAGES.index(stage)])
            tree = _extend_tree(stage, forest, draw, effort, rng, pool)
            forest = replace(forest, trees={**forest.trees, stage: tree})
    return forest


def _draw(own: Sampler, rendered: Sampler, rng: np.random.Generator) -> Example:
    return (own if rng.random() < _OWN_SHARE else rendered).draw(rng)


def _extend_tree(
    stage: Stage, forest: Forest, draw: Draw, effort: Effort, rng: np.random.Generator, pool: Executor
) -> Tree:
    recipe, tree, window = RECIPES[stage], forest.trees[stage], forest.description.views.window(stage)
    assert window is not None
    levels, every_feature = levels_of(tree), feature_pool(window, rng)

    def mine(asked: Tree, above: Tree | None, boxes: Boxes, seed: int) -> Mined | None:
        stream = np.random.default_rng(seed)
        view = augment(draw(stream), stream, forest.description.views.in_colour, recipe.augmentation)
        if (labelled := recipe.label(view, forest, stream)) is None:
            return None
        labelled = replace(labelled, positive_weight=labelled.positive_weight * _LENIENCE.get(stage, 1))
        return pick_pixels(asked, unsettled(labelled, above), boxes, recipe.pixels_per_view, stream, even_if_sure=True)

    for depth, level in enumerate(levels):
        boxes = features_to_try(tree, window, every_feature, effort.features, rng)
        asked, above = ending_at(tree, level), ending_at(tree, levels[depth - 1]) if depth else None
        picks = pool.map(partial(mine, asked, above, boxes), rng.integers(2**62, size=effort.views).tolist())
        mined = merge(filter(None, picks), tree, boxes, effort.views * recipe.pixels_per_view)
        edges = bin_features(mined.values, pool)
        for node in level.tolist():
            rounds = math.ceil(effort.learner_share * np.diff(tree.nodes[node, :2])[0])
            if learners := boost_node(mined, node, rounds, effort.boosting, rng, pool):
                tree = with_more_learners(tree, node, learners, boxes, edges)
    return tree
