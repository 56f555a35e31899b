"""The check that a command's --out is a fit place for a model."""

import json
import os
import zipfile
import zlib
from pathlib import Path

import click
lazy import numpy as np


def _check(context: click.Context, option: click.Parameter, out: Path) -> Path:
    if not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise click.UsageError(f"{out.parent} is not a folder that can be written to.")
    if (out.exists() or out.is_symlink()) and not _is_model(out):
        raise click.UsageError(f"{out} exists and is not a model, so it will not be replaced. Choose another --out.")
    return out


out_option = click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), callback=_check, help="The file to write."
)
name_option = click.option("--name", help="The model's name in replies.  [default: the file's]")
seed_option = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)


def _is_model(path: Path) -> bool:
    """Whether the file has a model's header, of whichever format."""
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive, archive.open("header.npy") as member:
            header = json.loads(np.lib.format.read_array(member, allow_pickle=False).item())
        return isinstance(header["format"], int) and "sha256" in header
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, TypeError:
        return False
