"""A data folder's eyes, segmented."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from irispbt import NoIrisError, Result, Segmenter
from irispbt.datasets.folders import read_folders
from irispbt.evaluation.recognition import compare_pairs
from irispbt.matching.template import EMPTY


@dataclass(frozen=True)
class Eye:
    identity: str
    result: Result | None

    @property
    def template(self) -> bytes:
        """A refused image matches nothing."""
        return self.result.template if self.result else EMPTY


def read_eyes(folder: Path, segmenter: Segmenter) -> list[Eye]:
    eyes = []
    for sample in read_folders([folder]):
        try:
            result = segmenter.segment(sample.grey if sample.colour is None else sample.colour)
        except NoIrisError:
            result = None
        eyes.append(Eye(f"{sample.subject} {sample.eye}", result))
    return eyes


def distances(templates: list[bytes]) -> np.ndarray:
    """Between every two. Past 2,000 templates some are not compared, and are NaN."""
    pairs, table = compare_pairs(templates, range(len(templates))), np.full((len(templates),) * 2, np.nan)
    table[*pairs.images] = table[*pairs.images[::-1]] = pairs.distances
    np.fill_diagonal(table, 0)
    return table
