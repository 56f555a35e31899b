"""`irispbt segment`."""

import gc
import os
from pathlib import Path

import click

from irispbt.cpus import available_cpus
from irispbt.formats.kinds import KINDS, RECORD_KINDS, Kind, RecordKind
from irispbt.outputs.options import CONVENTIONS, Convention
from irispbt.outputs.table import BATCH_INCLUDES
from irispbt.quality.thresholds import PROFILES, THRESHOLD_NAMES, Profile, Thresholds
lazy from irispbt.batch.options import BatchOptions, SegmenterSpec, load_segmenter
lazy from irispbt.batch.planning import plan_batch
lazy from irispbt.batch.running import run_batch

_INTERRUPTED = 130  # as shells report Ctrl-C
# Start-up makes over 100,000 lasting objects, which Python would search for garbage after every 700.
_OBJECTS_PER_COLLECTION = 100_000


def check_paths(context: click.Context, argument: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """A link that leads nowhere, as `*` may give, gets its line like any other file that cannot be read."""
    for path in paths:
        if not os.path.lexists(path):
            raise click.BadParameter(f"Path {str(path)!r} does not exist.")
    return paths


def _parse_include(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    choice = click.Choice(BATCH_INCLUDES)
    return tuple(choice.convert(name.strip(), option, context) for value in values for name in value.split(","))


def _parse_thresholds(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Thresholds:
    names = click.Choice(THRESHOLD_NAMES)
    settings = (value.partition("=") for value in values)
    chosen = {names.convert(name, option, context): click.FLOAT(limit, option, context) for name, _, limit in settings}
    try:
        return Thresholds(**chosen)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Use a Dask scheduler's workers, which must be able to reach the files."
)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path), callback=check_paths)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option(
    "--include",
    multiple=True,
    callback=_parse_include,
    metavar="NAMES",
    help=f"Also write: {', '.join(BATCH_INCLUDES)}.",
)
@click.option("--convention", default="usit", show_default=True, type=click.Choice(CONVENTIONS), help="Of the strip.")
@click.option("--kind", type=click.Choice(KINDS), help="The ISO kind of bare images.")
@click.option(
    "--record-kind", default="cropped", show_default=True, type=click.Choice(RECORD_KINDS), help="Of the record."
)
@click.option("--max-bytes", type=click.IntRange(min=1), help="The most for each record.  [default: lossless]")
@click.option("--eyes", is_flag=True, help="Find every eye in each picture, as from a two-eye scanner or a portrait.")
@click.option("--best", is_flag=True, help="Of a video, keep only the best frame.")
@click.option(
    "--profile",
    default="matching",
    show_default=True,
    type=click.Choice(PROFILES),
    help="Under iso, each of the standard's thresholds blocks as well as a low score.",
)
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    callback=_parse_thresholds,
    metavar="NAME=VALUE",
    help="A quality threshold that blocks, such as min_iris_radius=60.",
)
@click.option("--model", type=click.Path(path_type=Path), help="A model file.  [default: the bundled one]")
@click.option("--workers", type=click.IntRange(min=1), help="How many processes.  [default: one for each core]")
@cluster_option
@click.option("--resume", is_flag=True, help="Go on with a run in that folder that was stopped.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier run in that folder, less any file edited since.")
def segment(
    paths: tuple[Path, ...],
    out: Path,
    include: tuple[str, ...],
    convention: Convention,
    kind: Kind | None,
    record_kind: RecordKind,
    max_bytes: int | None,
    eyes: bool,
    best: bool,
    profile: Profile,
    thresholds: Thresholds,
    model: Path | None,
    workers: int | None,
    cluster: str | None,
    resume: bool,
    overwrite: bool,
) -> None:
    """Segment images, videos and folders, to masks, results.jsonl and results.csv."""
    if resume and overwrite:
        raise click.UsageError("Give --resume or --overwrite, and not both.")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when numpy loads; the workers already fill every core
    usual_thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    spec = SegmenterSpec.of(model, profile, thresholds)
    options = BatchOptions(out, spec, kind, include, convention, record_kind, max_bytes, eyes, best)
    load_segmenter(spec)  # a bad model must stop the run before an earlier one's files are removed
    gc.freeze()  # else each worker, and the exit, would walk all of numba's objects again
    gc.set_threshold(*usual_thresholds)
    plan = plan_batch(paths, options, "resume" if resume else "overwrite" if overwrite else "refuse")
    summary = run_batch(plan, options, workers or available_cpus(), cluster)
    click.echo(summary)
    if summary.unfinished:
        raise SystemExit(_INTERRUPTED)
    if summary.failed:
        raise SystemExit(1)
