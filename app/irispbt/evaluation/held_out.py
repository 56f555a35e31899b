"""Scores on images that were kept out of training, and whether one model does worse on them than another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from irispbt.datasets.sample import Sample
from irispbt.evaluation.figures import Evaluation

_RENDERED_ALLOWANCE = 2.0
"""Points of F1. A few borderline refusals move it by that, and a camera's labels may draw edges a little elsewhere."""
_NO_IRIS_ALLOWANCE = 3.0
"""Points of the share that is answered."""


def by_source(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    """Images without an iris stand apart, since for them an answer is a fault."""
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.source if sample.has_iris else f"{sample.source} (no iris)"].append(sample)
    return groups


def losses(before: Mapping[str, Evaluation], after: Mapping[str, Evaluation], rendered: str) -> Iterator[str]:
    """Each way in which the second model is worse. `rendered` names the group that is not the user's."""
    for group, then in before.items():
        old, new = then.figures, after[group].figures
        if not then.image_scores[0].has_iris:
            if new["answered"] > old["answered"] + _NO_IRIS_ALLOWANCE:
                yield f"on {group}, answered rose from {old['answered']} to {new['answered']}"
            continue
        figure = next(name for name in ("f1", "located", "answered") if name in old)
        if new[figure] < old[figure] - _RENDERED_ALLOWANCE * (group == rendered):
            yield f"on {group}, {figure} fell from {old[figure]} to {new[figure]}"
