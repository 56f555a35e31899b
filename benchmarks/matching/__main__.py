"""Repeats the figures of docs/matching.md, on data folders whose labels.csv names subjects and eyes."""

import os
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.matching.eyes import read_eyes
from benchmarks.matching.search import measure_search
from irispbt import Segmenter
from irispbt.evaluation.recognition import compare_pairs, error_rates
from irispbt.matching.thresholds import COMPARISON_RATE, threshold

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
RATES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
model_option = click.option("--model", type=click.Path(path_type=Path), help="[default: the bundled one]")


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@model_option
def accuracy(folders: tuple[Path, ...], model: Path | None) -> None:
    """Error rates over all pairs, in %, then the count of false matches at each rate asked for."""
    segmenter, counts = Segmenter(model), []
    click.echo(
        "| Set | Pairs of one eye | EER | False non-matches at 1 false match in 10,000 | At the default threshold |"
    )
    click.echo("|---" * 5 + "|")
    for folder in folders:
        eyes = read_eyes(folder, segmenter)
        pairs = compare_pairs([eye.template for eye in eyes], [eye.identity for eye in eyes])
        mates, strangers = pairs.mates_and_strangers()
        missed = mates >= strangers[len(strangers) // 10_000], mates > threshold(COMPARISON_RATE)
        figures = [error_rates(mates, strangers).eer, *(100 * np.mean(misses) for misses in missed)]
        click.echo(f"| `{folder.name}` | {len(mates):,} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")
        counts.append((folder.name, [len(strangers), *(np.sum(strangers <= threshold(rate)) for rate in RATES)]))
    click.echo(f"\n| Set | Pairs of strangers | {' | '.join(f'{rate:.0e}' for rate in RATES)} |")
    click.echo("|---" * (2 + len(RATES)) + "|")
    for name, row in counts:
        click.echo(f"| `{name}` | {' | '.join(f'{count:,}' for count in row)} |")


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--strangers", multiple=True, required=True, type=FOLDER, help="Other people's eyes. May be repeated.")
@click.option("--size", default=1_000_000, show_default=True, help="Of the gallery.")
@click.option("--probes", default=20, show_default=True, help="How many searches are timed.")
@click.option("--open-iris", type=click.Path(exists=True, path_type=Path), help="A Python that has open-iris 1.11.")
@model_option
def search(
    folder: Path, strangers: tuple[Path, ...], size: int, probes: int, open_iris: Path | None, model: Path | None
) -> None:
    """Enrolls one image of each eye among strangers, and probes with the rest, on one core. Needs Linux."""
    segmenter = Segmenter(model)
    others = [eye.template for other in strangers for eye in read_eyes(other, segmenter)]
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for line in measure_search(read_eyes(folder, segmenter), others, size, probes, open_iris):
        click.echo(line)


if __name__ == "__main__":
    main()
