"""What the three edge trees make of each candidate point, beside whether it is on the true edge."""

from collections.abc import Iterable, Iterator

import numpy as np

from irispbt.arrays import Mask, Scores
from irispbt.datasets.sample import Sample
from irispbt.model.file import Model
from irispbt.pbt.inference import probabilities
from irispbt.segmentation import eyelids
from irispbt.segmentation.canny import canny_edges
from irispbt.segmentation.limbus import limbus_strip
from irispbt.segmentation.pupil import pupil_strip
from irispbt.segmentation.pyramid import Pyramid
from irispbt.stage_names import EDGE_TREES
from irispbt.training.example import Example, example_from
from irispbt.training.stages.eyelids import distance_to_lid
from irispbt.training.stages.lead_in import Trees, frame_of, rough_detection
from irispbt.training.stages.rings import distance_to_edge

TOLERANCE = 0.06
"""Iris radii from the label's edge within which a candidate is a true one."""


def edge_scores(samples: Iterable[Sample], model: Model) -> dict[str, tuple[Scores, Mask]]:
    return score_candidates(filter(None, map(example_from, samples)), model.trees)


def score_candidates(examples: Iterable[Example], trees: Trees) -> dict[str, tuple[Scores, Mask]]:
    """Only images with a region or mask count: circles alone do not say which edges can be seen."""
    rng = np.random.default_rng(0)
    found = {stage: ([np.zeros(0, np.float32)], [np.zeros(0, bool)]) for stage in EDGE_TREES}
    for example in examples:
        for stage, scores, is_true in _candidates(example, trees, rng):
            found[stage][0].append(scores)
            found[stage][1].append(is_true)
    return {stage: (np.concatenate(scores), np.concatenate(truth)) for stage, (scores, truth) in found.items()}


def _candidates(example: Example, trees: Trees, rng: np.random.Generator) -> Iterator[tuple[str, Scores, Mask]]:
    truth, pyramid = example.truth, Pyramid(example.grey)
    if truth is None or not truth.is_complete:
        return
    start = rough_detection(truth, rng)
    for stage, strip, edge in (
        ("pupil", pupil_strip(pyramid, start), truth.pupil_edge),
        ("limbus", limbus_strip(pyramid, truth.pupil, start.radius), truth.limbus_edge),
    ):
        chosen = strip.find_candidates(strip.planes, np.ones(len(strip.layout.inside), bool)) & strip.layout.inside
        yield stage, strip.scores(trees[stage])[chosen], distance_to_edge(strip, edge)[chosen] < TOLERANCE
    if frame := frame_of(example, pyramid, trees, rng):
        searched = eyelids.searched(frame)
        chosen = canny_edges(frame.planes, np.ones(len(searched), bool)) & searched
        scores = probabilities(trees["eyelid"], frame.planes, chosen)
        yield "eyelid", scores[chosen], distance_to_lid(frame, truth.lid_edge)[chosen] < TOLERANCE
