"""`irispbt label`."""

from pathlib import Path

import click

from irispbt.cli.data_options import FOLDER, iris_value_option, list_and_report
lazy from irispbt.datasets import annotations
lazy from irispbt.datasets.folders import DataChoice, folder_parts
lazy from irispbt.datasets.label_images import IrisValue
lazy from irispbt.labelling.choosing import draft_labels
lazy from irispbt.model.file import load_model


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--count", type=click.IntRange(1), default=40, show_default=True, help="How many images to draft.")
@click.option("--model", type=click.Path(path_type=Path), default="default", show_default=True, help="Or a file.")
@iris_value_option
def label(folder: Path, count: int, model: Path, iris_value: IrisValue | None) -> None:
    """Draft labels for a data folder's images, to correct in CVAT or the like."""
    [found] = list_and_report(DataChoice([folder], iris_value=iris_value)).values()
    if not (drafts := draft_labels(found.entries, load_model(model), count)):
        raise click.ClickException(f"Every image of {folder} has a label.")
    target = folder_parts(folder).get(annotations.FOLDER, folder / annotations.FOLDER)
    path = annotations.save_drafts(target, {name: outlines for name, (outlines, _) in drafts.items()})
    refused = sum(is_refused for _, is_refused in drafts.values())
    click.echo(
        f"Wrote {path}: COCO drafts of {len(drafts)} images, {refused} of which the model refuses.\n"
        "In each, correct iris, pupil and lids. Where they are right, relabel the corner's box from draft to checked, "
        "and where there is no iris, to no_iris.\n"
        f"Export as COCO into {target}. A draft that is left as it is will not be used."
    )
