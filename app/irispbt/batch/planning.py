"""What a batch will read, write and clear away."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from irispbt import ledger
from irispbt.batch.earlier_run import EarlierRun, find_earlier_run, sole_writer
from irispbt.batch.inputs import find_files, locator
from irispbt.batch.naming import name_outputs
from irispbt.batch.options import BatchOptions
from irispbt.batch.resuming import NOTHING_DONE, check_same_inputs, find_progress
from irispbt.datasets.layout import data_folder_of
from irispbt.errors import DataError
from irispbt.formats.listing import walk_files
from irispbt.outputs.table import FOLDERS

OnEarlierRun = Literal["refuse", "overwrite", "resume"]


@dataclass(frozen=True)
class BatchPlan:
    files: list[str]
    names: list[str]
    """Of each file's outputs."""
    earlier_run: EarlierRun


def plan_batch(paths: Sequence[Path], options: BatchOptions, on_earlier_run: OnEarlierRun = "refuse") -> BatchPlan:
    """Changes nothing on disk, so a run that is refused leaves the folder as it was."""
    out = options.out
    for folder in FOLDERS.values():
        if data_folder := data_folder_of(out / folder, ("regions", "masks")):
            raise DataError(
                f"{data_folder} is a data folder, where the outputs would pass for labels. Choose another --out."
            )
    progress = NOTHING_DONE
    if ledgers := ledger.batch_ledgers(out):
        with sole_writer(out):
            if on_earlier_run == "refuse":
                raise DataError(
                    f"{ledgers[-1]} exists. Choose another folder, or pass --resume to go on with that run "
                    "or --overwrite to replace it."
                )
            if on_earlier_run == "resume":
                progress = find_progress(options)
    earlier = find_earlier_run(out, progress)
    files = find_files(paths, out, _written(earlier))
    check_same_inputs(progress, files, out)
    if not earlier.has_checksums:
        earlier.adopt(_unlisted_outputs(files, earlier))
    _check_inputs_stay(files, earlier)
    names = name_outputs(files, map(_within_its_folder, earlier.staying()), progress.inputs)
    return BatchPlan([file for file in files if file not in progress.inputs], names, earlier)


def _written(earlier: EarlierRun) -> Iterator[str]:
    yield from earlier.leaving()
    yield from earlier.changed
    yield from earlier.progress.outputs
    for aside in earlier.out.glob(f"{ledger.ASIDE}[0-9]*"):
        yield from (os.path.relpath(file, earlier.out) for file in walk_files(aside))


def _check_inputs_stay(files: list[str], earlier: EarlierRun) -> None:
    locate = locator()
    if leaving := {locate(os.path.join(earlier.out, name)) for name in earlier.leaving()}:
        for file in files:
            if locate(file) in leaving or (os.path.islink(file) and os.path.realpath(file) in leaving):
                raise DataError(f"{file} is an input, and this run would replace it. Choose another folder.")


def _unlisted_outputs(files: list[str], earlier: EarlierRun) -> set[str]:
    """Version 0.1.0 kept no journal, so when killed it left outputs for inputs that have no line."""
    named = zip(files, name_outputs(files, ()), strict=True)
    listed = {line.get("file") for path in earlier.ledgers for line in ledger.read_lines(path)}
    names = {name for file, name in named if file not in listed}
    places = {file: _within_its_folder(file) for file in earlier.others}
    return {file for file, place in places.items() if names & {os.path.dirname(place), os.path.splitext(place)[0]}}


def _within_its_folder(output: str) -> str:
    return output.partition("/")[2]
