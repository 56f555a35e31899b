"""`irispbt train`."""

from dataclasses import replace
from pathlib import Path

import click
lazy import cv2

from irispbt.cli.data_options import FOLDER, data_options, list_and_report
from irispbt.cli.model_output import name_option, out_option, seed_option
from irispbt.model.names import STEPS, Step
lazy from irispbt.datasets.entries import load_all
lazy from irispbt.datasets.folders import DataChoice
lazy from irispbt.evaluation.figures import evaluate_model
lazy from irispbt.evaluation.held_out import by_source
lazy from irispbt.evaluation.table import figures_table
lazy from irispbt.model.file import load_model, save_model
lazy from irispbt.training.presets import PRESETS
lazy from irispbt.training.rendering import render_clutter, render_samples
lazy from irispbt.training.trainer import TrainingOptions, train_model

_EYES_PER_CLUTTER = 5


@click.command()
@data_options
@out_option
@click.option("--preset", type=click.Choice(["tiny", "quick", "full"]), default="full", show_default=True)
@click.option(
    "--rendered", type=click.IntRange(0), default=0, help="Also train on this many rendered eyes, and some clutter."
)
@seed_option
@name_option
@click.option(
    "--base",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The model that gives the other stages for --stage, and the labels for --self-train.",
)
@click.option(
    "--closed",
    multiple=True,
    type=FOLDER,
    help="A data folder whose images without an iris are closed eyes. Repeatable.",
)
@click.option("--stage", "stages", type=click.Choice(STEPS), multiple=True, help="Train only this stage. Repeatable.")
@click.option("--self-train", is_flag=True, help="Also learn from unlabelled eyes, as a first model segments them.")
@click.option(
    "--rule",
    type=click.Choice(["carried", "plain"]),
    default="carried",
    show_default=True,
    help="Whether a node's children continue from its margin, or start afresh as in the paper.",
)
def train(
    choice: DataChoice,
    out: Path,
    preset: str,
    rendered: int,
    seed: int,
    name: str | None,
    base: Path | None,
    closed: tuple[Path, ...],
    stages: tuple[Step, ...],
    self_train: bool,
    rule: str,
) -> None:
    """Train a model on data folders."""
    if not (choice.folders or choice.images or rendered):
        raise click.UsageError("Give at least one data folder, --images or --rendered.")
    if stages and not base:
        raise click.UsageError("--stage needs --base, the model to take the other stages from.")
    if base and not (stages or self_train):
        raise click.UsageError("--base needs --stage or --self-train.")

    cv2.setNumThreads(1)  # the trainer's own threads fill the cores
    base_model = load_model(base) if base else None
    sets = list_and_report(replace(choice, folders=(*choice.folders, *closed)))
    closed_sources = [source for source, found in sets.items() if any(map(found.path.samefile, closed))]
    options = TrainingOptions(
        name or out.stem, PRESETS[preset], seed, rule == "carried", stages or STEPS, self_train, closed_sources
    )
    model, held_out = train_model(
        load_all([entry for found in sets.values() for entry in found.entries])
        + render_samples(rendered, seed)
        + render_clutter(rendered // _EYES_PER_CLUTTER, seed),
        options,
        base_model,
    )
    click.echo(f"Wrote {out}: {save_model(model, out).identity}")
    if groups := by_source(held_out):
        click.echo("On the subjects that were held out from the trees, and that set the thresholds:")
        click.echo(figures_table({source: evaluate_model(group, model) for source, group in groups.items()}))
