"""What the verdict is worth to the matcher, on data folders whose labels.csv names subjects and eyes.

Prints how many captures each profile accepts and how those match, how matching rises with the score, and how often a
crop is judged otherwise than its source.
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.matching.eyes import distances
from irispbt import IrisError, NoIrisError, Result, Segmenter
from irispbt.arrays import Floats, Grey, Mask
from irispbt.cpus import available_cpus
from irispbt.datasets.folders import read_folders
from irispbt.evaluation.recognition import can_match
from irispbt.formats.kinds import Kind
from irispbt.matching.template import EMPTY
from irispbt.matching.thresholds import COMPARISON_RATE, threshold
from irispbt.quality.thresholds import PASSING_SCORE, PROFILES

FALSE_MATCHES = 1e-4
CROPS: tuple[Kind, ...] = "cropped", "cropped_masked"
BANDS = 0, PASSING_SCORE, 60, 80, 101


@dataclass(frozen=True)
class Outcome:
    """A refused image matches nothing, scores 0, and is acceptable under no profile."""

    template: bytes = EMPTY
    score: float = 0
    accepted: Sequence[bool] = (False,) * len(PROFILES)
    crops_differ: Sequence[bool] = (False,) * len(PROFILES) * len(CROPS)


def outcome_of(segmenter: Segmenter, with_crops: bool, grey: Grey) -> Outcome:
    def judged(image: Grey, kind: Kind | None = None) -> tuple[Result | None, list[bool]]:
        try:
            result = segmenter.segment(image, kind, profile="iso")
        except NoIrisError:
            return None, [False] * len(PROFILES)
        # What iso accepts, matching does too.
        is_iso = result.quality.acceptable
        return result, [is_iso or segmenter.segment(image, kind, profile="matching").quality.acceptable, is_iso]

    result, accepted = judged(grey)
    if result is None:
        return Outcome()
    crops = [judged(getattr(result, kind), kind)[1] if with_crops else accepted for kind in CROPS]
    return Outcome(
        result.template, result.quality.score or 0, accepted, np.not_equal(crops, accepted).T.ravel().tolist()
    )


class Measured:
    def __init__(self, folder: Path, segmenter: Segmenter, with_crops: bool) -> None:
        samples = [sample for sample in read_folders([folder]) if sample.has_iris]
        self.name, self.eyes = folder.name, np.array([f"{sample.subject} {sample.eye}" for sample in samples])
        if not can_match(self.eyes.tolist()):
            raise IrisError(f"{folder} has too few eyes, or too few images of each, to measure recognition.")
        with ThreadPoolExecutor(available_cpus()) as pool:
            outcomes = list(pool.map(partial(outcome_of, segmenter, with_crops), (sample.grey for sample in samples)))
        self.scores = np.array([outcome.score for outcome in outcomes])
        self.accepted = np.array([outcome.accepted for outcome in outcomes]).T
        self.crops_differ = np.array([outcome.crops_differ for outcome in outcomes]).T
        self.distances = distances([outcome.template for outcome in outcomes])
        self.same_eye = self.eyes[:, None] == self.eyes

    def mates(self, firsts: Mask, seconds: Mask) -> Floats:
        return self.distances[np.outer(firsts, seconds) & self.same_eye & ~np.eye(len(self.eyes), dtype=bool)]

    def gate(self, kept: Mask) -> list[str]:
        mates, strangers = self.mates(kept, kept), self.distances[np.outer(kept, kept) & ~self.same_eye]
        limit = np.quantile(strangers, FALSE_MATCHES) if len(strangers) else 0
        have_one = np.isin(np.unique(self.eyes), self.eyes[kept])
        failures = mates >= limit, mates > threshold(COMPARISON_RATE)
        return [percent(kept, 1), percent(have_one, 1), *(percent(failed, 2) for failed in failures)]

    def band(self, low: float, high: float) -> list[str]:
        within = (self.scores >= low) & (self.scores < high)
        mates = self.mates(within, np.ones_like(within))
        median = f"{np.median(mates):.3f}" if len(mates) else "–"
        return [f"{low} to {min(high, 100)}", str(within.sum()), median, percent(mates > threshold(COMPARISON_RATE), 2)]


def percent(flags: Mask, decimals: int) -> str:
    return f"{100 * flags.mean():.{decimals}f}" if len(flags) else "–"


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    click.echo("\n" + "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows)))


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(path_type=Path), help="A model file.  [default: the bundled one]")
@click.option("--crops/--no-crops", default=True, help="The crops take two thirds of the time.")
def main(folders: tuple[Path, ...], model: Path | None, crops: bool) -> None:
    cv2.setNumThreads(1)
    try:
        segmenter = Segmenter(model)
        sets = [Measured(folder, segmenter, crops) for folder in folders]
    except IrisError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Model {segmenter.model_name}")
    print_table(
        ["Set", "Kept", "Images, %", "Eyes with one, %", "FNMR at 1e-4, %", "FNMR at the default rate, %"],
        (
            [one.name, name, *one.gate(kept)]
            for one in sets
            for name, kept in zip(("All", *PROFILES), (np.ones(len(one.eyes), bool), *one.accepted), strict=True)
        ),
    )
    print_table(
        ["Set", "Score", "Images", "Median distance to a mate", "FNMR at the default rate, %"],
        ([one.name, *one.band(*band)] for one in sets for band in pairwise(BANDS)),
    )
    if crops:
        print_table(
            ["Set", *(f"{profile}: {kind} differs, %" for profile in PROFILES for kind in CROPS)],
            ([one.name, *(percent(differ, 1) for differ in one.crops_differ)] for one in sets),
        )


if __name__ == "__main__":
    main()
