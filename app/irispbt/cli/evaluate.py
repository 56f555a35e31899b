"""`irispbt evaluate`."""

import json
from importlib.util import find_spec
from pathlib import Path

import click

from irispbt.cli.data_options import data_options, list_and_report, require_data
from irispbt.datasets.layout import data_folder_of
lazy from irispbt.datasets.folders import DataChoice
lazy from irispbt.evaluation.files import write_files
lazy from irispbt.evaluation.runs import run_all
lazy from irispbt.evaluation.table import figures_table
lazy from irispbt.model.file import load_model


def _check_out(out: Path, choice: DataChoice) -> None:
    parts = ("images", "regions", "masks")
    above = {data_folder_of(parent, parts) for parent in out.resolve().parents}
    trees = (tree.resolve() for tree in (choice.images, choice.regions, choice.masks) if tree)
    if (
        data_folder_of(out, parts)
        or above.intersection(map(Path.resolve, choice.folders))
        or any(map(out.resolve().is_relative_to, trees))
    ):
        raise click.UsageError(f"In {out} the pictures would pass for images or labels. Choose another --out.")


@click.command()
@data_options
@click.option(
    "--model",
    "model_paths",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A model file. Repeat it to compare models.  [default: the bundled one]",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for images.csv and the pictures.  [default: evaluation; none with --no-plots]",
)
@click.option("--plots/--no-plots", default=True, help="Whether to write the pictures.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each row instead of a table.")
def evaluate(choice: DataChoice, model_paths: tuple[Path, ...], out: Path | None, plots: bool, as_json: bool) -> None:
    """Measure a model's accuracy on data folders, or compare models."""
    require_data(choice)
    if plots and not find_spec("matplotlib"):
        raise click.ClickException("The plots need matplotlib. Install the train extra, or pass --no-plots.")
    if out := out or (Path("evaluation") if plots else None):
        _check_out(out, choice)
    models = {str(path): load_model(path) for path in model_paths or [Path("default")]}
    sets = list_and_report(choice)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    runs = run_all(sets.values(), models)
    if as_json:
        for run in runs:
            names = {"set": str(run.data.path), "model": run.model_name}
            click.echo(json.dumps(names | run.evaluation.figures | {"refusals": run.evaluation.refusals}))
    else:
        click.echo(figures_table({run.name: run.evaluation for run in runs}))
    for line in write_files(runs, out, plots) if out else ():
        click.echo(line, err=as_json)
