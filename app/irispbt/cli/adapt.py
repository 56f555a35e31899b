"""`irispbt adapt`."""

from dataclasses import replace
from pathlib import Path

import click
lazy import cv2

from irispbt.cli.data_options import data_options, list_and_report, require_data
from irispbt.cli.model_output import name_option, out_option, seed_option
lazy from irispbt.datasets.folders import DataChoice
lazy from irispbt.evaluation.figures import evaluate_model
lazy from irispbt.evaluation.held_out import by_source, losses
lazy from irispbt.evaluation.table import figures_table
lazy from irispbt.model.file import load_model, save_model
lazy from irispbt.training.adaptation import EFFORTS, adapt_model
lazy from irispbt.training.lessons import gather_lessons
lazy from irispbt.training.rendering.samples import SOURCE


@click.command()
@data_options
@out_option
@click.option("--base", type=click.Path(path_type=Path), default="default", show_default=True, help="Or a file.")
@click.option("--preset", type=click.Choice(["tiny", "usual"]), default="usual", show_default=True)
@seed_option
@name_option
@click.option("--even-if-worse", is_flag=True, help="Write the model though it does worse than the base.")
def adapt(
    choice: DataChoice, out: Path, base: Path, preset: str, seed: int, name: str | None, even_if_worse: bool
) -> None:
    """Teach a model a new camera, from a few labelled images and any number of others."""
    require_data(choice)
    cv2.setNumThreads(1)  # the trainer's own threads fill the cores
    old, effort = load_model(base), EFFORTS[preset]
    entries = [entry for found in list_and_report(choice).values() for entry in found.entries]
    lessons = gather_lessons(entries, effort.rendered, seed)
    new = replace(adapt_model(old, lessons, effort, seed), name=name or out.stem)

    groups = by_source(lessons.held_out)
    before, after = ({key: evaluate_model(group, model) for key, group in groups.items()} for model in (old, new))
    click.echo("On images that it did not learn from:")
    rows = {"before": before, "after": after}
    click.echo(figures_table({f"{key}, {when}": row[key] for key in groups for when, row in rows.items()}))
    if (faults := list(losses(before, after, SOURCE))) and not even_if_worse:
        raise click.ClickException(
            f"No model was written, as it is worse: {'; '.join(faults)}. "
            "Check the labels and add more, or pass --even-if-worse."
        )
    click.echo(f"Wrote {out}: {save_model(new, out).identity}")
