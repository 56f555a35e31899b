"""`irispbt match`."""

import os
from functools import partial
from pathlib import Path

import click

from irispbt.cli.segment import check_paths, cluster_option
from irispbt.cpus import available_cpus
from irispbt.matching.thresholds import SEARCH_RATE, check_rate
lazy from irispbt.batch.duplicates import write_duplicates


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path), callback=check_paths)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The CSV file to write.")
@click.option(
    "--false-match-rate",
    default=SEARCH_RATE,
    show_default=True,
    help="The chance, for each eye, that any stranger in the archive matches it.",
)
@click.option("--model", type=click.Path(path_type=Path), help="A model file.  [default: the bundled one]")
@click.option("--workers", type=click.IntRange(min=1), help="How many cores to use.  [default: all]")
@cluster_option
@click.option("--overwrite", is_flag=True, help="Replace an earlier run's file.")
def match(
    paths: tuple[Path, ...],
    out: Path,
    false_match_rate: float,
    model: Path | None,
    workers: int | None,
    cluster: str | None,
    overwrite: bool,
) -> None:
    """List the pairs of images, records and templates that show one eye."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when numpy loads; the workers already fill every core
    summary = write_duplicates(
        paths,
        out,
        overwrite=overwrite,
        model=model,
        false_match_rate=check_rate(false_match_rate),
        processes=workers or available_cpus(),
        cluster=cluster,
        warn=partial(click.echo, err=True),
    )
    click.echo(f"Eyes compared: {summary.eyes}. Not checked: {summary.unchecked}. Pairs in {out}: {summary.pairs}.")
    if summary.failed:
        raise SystemExit(1)
