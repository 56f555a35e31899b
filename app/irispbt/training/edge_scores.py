"""What the three edge trees make of each candidate point, beside whether it is on the true edge."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from irispbt.arrays import Mask, Scores
from irispbt.datasets.sample import Sample
from irispbt.geometry import Circle
from irispbt.model.forests import Forest, Model
from irispbt.model.names import EDGE_STAGES, EdgeStage
from irispbt.pbt.inference import probabilities
from irispbt.segmentation.eyelids import searched
from irispbt.segmentation.fitting.canny import canny_edges
from irispbt.segmentation.limbus import step_peaks
from irispbt.segmentation.views.polar import build_strip
from irispbt.segmentation.views.pyramid import Pyramid
from irispbt.training.example import Example, example_from
from irispbt.training.stages.eyelids import distance_to_lid
from irispbt.training.stages.rings import distance_to_edge
from irispbt.training.stages.upstream import frame_of, rough_detection

EdgeScores = dict[EdgeStage, tuple[Scores, Mask]]
TOLERANCE = 0.06
"""Iris radii from the label's edge within which a candidate is a true one."""


def edge_scores(samples: Iterable[Sample], model: Model) -> EdgeScores:
    """Of the trees for grey images."""
    return score_candidates(filter(None, (example_from(replace(one, colour=None)) for one in samples)), model.grey)


def score_candidates(examples: Iterable[Example], forest: Forest) -> EdgeScores:
    """Only images with a region or mask count: circles alone do not say which edges can be seen."""
    rng = np.random.default_rng(0)
    found = {stage: ([np.zeros(0, np.float32)], [np.zeros(0, bool)]) for stage in EDGE_STAGES}
    for example in examples:
        for stage, scores, is_true in _candidates(example, forest, rng):
            found[stage][0].append(scores)
            found[stage][1].append(is_true)
    return {stage: (np.concatenate(scores), np.concatenate(truth)) for stage, (scores, truth) in found.items()}


def _candidates(example: Example, forest: Forest, rng: np.random.Generator) -> Iterator[tuple[EdgeStage, Scores, Mask]]:
    truth, pyramid, views = example.truth, Pyramid(example.image), forest.description.views
    if truth is None or not truth.is_complete:
        return
    start = rough_detection(truth, rng)
    inner = build_strip(views.pupil, pyramid, start)
    outer = build_strip(views.limbus, pyramid, Circle(truth.pupil.x, truth.pupil.y, start.radius), truth.pupil.radius)
    for stage, strip, candidates, edge in zip(
        EDGE_STAGES,
        (inner, outer),
        (canny_edges(inner.stack.planes, np.ones(len(inner.layout.inside), bool)), step_peaks(outer)),
        (truth.pupil_edge, truth.limbus_edge),
        strict=False,
    ):
        chosen = candidates & strip.layout.inside
        scores = probabilities(forest.trees[stage], strip.stack.planes, chosen)
        yield stage, scores[chosen], distance_to_edge(strip, edge)[chosen] < TOLERANCE
    if frame := frame_of(example, pyramid, forest, rng):
        chosen = canny_edges(frame.stack.planes, np.ones(frame.view.side, bool)) & searched(frame)
        scores = probabilities(forest.trees["eyelid"], frame.stack.planes, chosen)
        yield "eyelid", scores[chosen], distance_to_lid(frame, truth.lid_edge)[chosen] < TOLERANCE
