"""Rendered eyes as a data folder."""

import csv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from functools import partial
from itertools import count
from pathlib import Path

from tqdm import tqdm

from irispbt.cpus import available_cpus
from irispbt.errors import DataError
from irispbt.formats.images import encode_png
from irispbt.training.rendering.samples import render_nth_eye

_COLUMNS = ("image", "subject", "pupil_x", "pupil_y", "pupil_r", "iris_x", "iris_y", "iris_r")
_SUBFOLDERS = ("images", "regions", "masks")


def write_rendered_folder(folder: Path, eyes: int, seed: int, hard: bool) -> None:
    """`folder` must be new or empty. Every eye in it is open, since each needs a label that is not empty."""
    if folder.exists() and any(folder.iterdir()):
        raise DataError(f"{folder} is not empty. Name a new or empty folder.")
    for name in _SUBFOLDERS:
        (folder / name).mkdir(parents=True)
    with ThreadPoolExecutor(available_cpus()) as pool, (folder / "labels.csv").open("w", newline="") as file:
        rows = pool.map(partial(_write_eye, folder, eyes, seed, hard), range(eyes))
        columns = (*_COLUMNS, "eye") if hard else _COLUMNS
        csv.writer(file).writerows([columns, *tqdm(rows, total=eyes, unit="eye", disable=None)])


def _write_eye(folder: Path, eyes: int, seed: int, hard: bool, number: int) -> tuple[str, ...]:
    candidates = (render_nth_eye(seed, index, hard) for index in count(number, eyes))
    eye = next(eye for eye in candidates if eye.mask.any())
    name = f"eye{number:05d}"
    pngs = encode_png(eye.grey if eye.colour is None else eye.colour), encode_png(eye.region), encode_png(eye.mask)
    for subfolder, png in zip(_SUBFOLDERS, pngs, strict=True):
        (folder / subfolder / f"{name}.png").write_bytes(png)
    row = f"{name}.png", name, *(f"{value:.2f}" for value in astuple(eye.pupil) + astuple(eye.iris))
    return (*row, eye.side) if eye.side else row
