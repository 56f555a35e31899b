"""`irispbt evaluate`."""

import json
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click

from irispbt.datasets.layout import data_folder_of
from irispbt.formats.listing import real_path


def _check_out(out: Path, folders: tuple[Path, ...]) -> None:
    parts = ("images", "regions", "masks")
    above = {data_folder_of(parent, parts) for parent in real_path(out).parents}
    if data_folder_of(out, parts) or above.intersection(map(real_path, folders)):
        raise click.UsageError(f"In {out} the pictures would pass for a data folder's files. Choose another --out.")


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--model", "model_path", type=click.Path(path_type=Path), help="A model file.  [default: the bundled one]"
)
@click.option(
    "--out",
    default="evaluation",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the pictures.",
)
@click.option("--plots/--no-plots", default=True, help="Whether to write the pictures.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each folder instead of a table.")
def evaluate(folders: tuple[Path, ...], model_path: Path | None, out: Path, plots: bool, as_json: bool) -> None:
    """Measure a model's accuracy on data folders."""
    if plots and not find_spec("matplotlib"):
        raise click.ClickException("The plots need matplotlib. Install the train extra, or pass --no-plots.")
    from irispbt.datasets.folders import name_sources, read_folders
    from irispbt.evaluation.figures import evaluate_samples
    from irispbt.evaluation.table import figures_table
    from irispbt.model.file import BUNDLED_MODEL, load_model
    from irispbt.segmentation.pipeline import segment

    if plots:
        _check_out(out, folders)
    model = load_model(model_path or BUNDLED_MODEL)
    every = read_folders(folders)
    samples = {
        str(folder): [sample for sample in every if sample.source == source]
        for source, folder in name_sources(folders).items()
    }
    if plots:
        out.mkdir(parents=True, exist_ok=True)
    evaluations = {name: evaluate_samples(group, partial(segment, model=model)) for name, group in samples.items()}
    if as_json:
        for name, found in evaluations.items():
            click.echo(json.dumps({"set": name, **found.figures, "refusals": found.refusals}))
    else:
        click.echo(figures_table(evaluations))

    if plots:
        from irispbt.evaluation.pictures import write_pictures

        image_scores = [scored for found in evaluations.values() for scored in found.image_scores]
        for line in write_pictures(image_scores, model, out):
            click.echo(line, err=as_json)
