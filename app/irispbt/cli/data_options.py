"""The options by which a command is told where its images and labels are."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

lazy from irispbt.datasets.entries import DataSet
lazy from irispbt.datasets.folders import DataChoice, list_data
lazy from irispbt.datasets.label_images import IrisValue

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _parse_iris_value(context: click.Context, option: click.Parameter, text: str | None) -> IrisValue | None:
    if text is None or text.isdecimal():
        return None if text is None else int(text)
    if re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        red, green, blue = bytes.fromhex(text[1:])
    elif re.fullmatch(r"\d+, *\d+, *\d+", text):
        red, green, blue = map(int, text.split(","))
    else:
        raise click.BadParameter("Give a grey level or a palette's index, such as 2, or a colour: 255,0,0 or #ff0000.")
    return red, green, blue


iris_value_option = click.option(
    "--iris-value", callback=_parse_iris_value, help="The iris's value, in labels of several classes."
)
_OPTIONS = (
    click.argument("folders", nargs=-1, type=FOLDER),
    click.option("--images", type=FOLDER, help="A tree of images in any layout, to read beside any data folders."),
    click.option("--masks", type=FOLDER, help="A tree of their labels, with lashes and glints left out."),
    click.option("--regions", type=FOLDER, help="A tree of their labels that follow only the pupil, limbus and lids."),
    iris_value_option,
    click.option("--names", help="Read subject and eye from paths: casia, iitd, or as in '{subject}/{eye}_*'."),
)


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command is given them as one DataChoice, ahead of its own."""

    @wraps(command)
    def with_choice(**given: Any) -> None:
        names = "folders", "images", "regions", "masks", "iris_value", "names"
        choice = DataChoice(**{name: given.pop(name) for name in names})
        if (choice.masks or choice.regions) and not choice.images:
            raise click.UsageError("--masks and --regions need --images.")
        command(choice, **given)

    decorated: Callable[..., None] = with_choice
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def list_and_report(choice: DataChoice) -> dict[str, DataSet]:
    sets = list_data(choice)
    for found in sets.values():
        for note in found.notes():
            click.echo(note, err=True)
    return sets


def require_data(choice: DataChoice) -> None:
    if not (choice.folders or choice.images):
        raise click.UsageError("Give at least one data folder, or --images.")
