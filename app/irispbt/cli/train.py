"""`irispbt train`."""

import json
import os
import zipfile
import zlib
from pathlib import Path

import click

from irispbt.model.names import STEPS, Step

_EYES_PER_CLUTTER = 5


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file to write.")
@click.option("--preset", type=click.Choice(["tiny", "quick", "full"]), default="full", show_default=True)
@click.option(
    "--rendered", type=click.IntRange(0), default=0, help="Also train on this many rendered eyes, and some clutter."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--name", help="The model's name in replies.  [default: the file's]")
@click.option(
    "--base",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The model that gives the other stages for --stage, and the labels for --self-train.",
)
@click.option(
    "--closed",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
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
    folders: tuple[Path, ...],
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
    if not folders and not rendered:
        raise click.UsageError("Give at least one data folder, or --rendered.")
    if stages and not base:
        raise click.UsageError("--stage needs --base, the model to take the other stages from.")
    if base and not (stages or self_train):
        raise click.UsageError("--base needs --stage or --self-train.")
    if not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise click.UsageError(f"{out.parent} is not a folder that can be written to.")
    if (out.exists() or out.is_symlink()) and not _is_model(out):
        raise click.UsageError(f"{out} exists and is not a model, so it will not be replaced. Choose another --out.")

    import cv2

    from irispbt.datasets.folders import name_sources, read_folders
    from irispbt.model.file import load_model, save_model
    from irispbt.training.presets import PRESETS
    from irispbt.training.rendering import render_clutter, render_samples
    from irispbt.training.trainer import TrainingOptions, train_model

    cv2.setNumThreads(1)  # the trainer's own threads fill the cores
    base_model = load_model(base) if base else None
    sources = name_sources(folders + closed)
    closed_sources = [source for source, folder in sources.items() if any(map(folder.samefile, closed))]
    options = TrainingOptions(
        name or out.stem, PRESETS[preset], seed, rule == "carried", stages or STEPS, self_train, closed_sources
    )
    model = train_model(
        read_folders(folders + closed)
        + render_samples(rendered, seed)
        + render_clutter(rendered // _EYES_PER_CLUTTER, seed),
        options,
        base_model,
    )
    click.echo(f"Wrote {out}: {save_model(model, out).identity}")


def _is_model(path: Path) -> bool:
    """Whether the file has a model's header, of whichever format."""
    import numpy as np

    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive, archive.open("header.npy") as member:
            header = json.loads(np.lib.format.read_array(member, allow_pickle=False).item())
        return isinstance(header["format"], int) and "sha256" in header
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, TypeError):
        return False
