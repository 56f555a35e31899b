"""Which files a batch reads, and a name for each one's outputs that overwrites nothing."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from pathlib import Path

from irispbt.batch.earlier_run import EarlierRun, existing_outputs, find_earlier_run
from irispbt.datasets.layout import data_folder_of
from irispbt.errors import DataError
from irispbt.formats.listing import fold_name, list_files, real_path
from irispbt.ledger import ASIDE
from irispbt.outputs.table import FOLDERS, OUTPUTS

_SUFFIXES = {"", *(output.suffix for output in OUTPUTS)}


@dataclass(frozen=True)
class InputFile:
    path: Path
    output_name: str
    """In each output folder it owns the file of this name and, for a record of several images, the folder."""


@dataclass(frozen=True)
class BatchPlan:
    inputs: list[InputFile]
    earlier_run: EarlierRun


def plan_batch(paths: Sequence[Path], out: Path, overwrite: bool) -> BatchPlan:
    """Changes nothing on disk, so a run that is refused leaves the folder as it was."""
    for folder in FOLDERS.values():
        if data_folder := data_folder_of(out / folder, ("regions", "masks")):
            raise DataError(
                f"{data_folder} is a data folder, where the outputs would pass for labels. Choose another --out."
            )
    existing = existing_outputs(out)
    earlier = find_earlier_run(out, existing, overwrite)
    files = _find_inputs(paths, earlier)
    if not earlier.has_checksums:
        earlier.unverified |= _unlisted_outputs(files, existing - earlier.leaving, earlier)
    _check_inputs_stay(files, earlier)
    kept = [_within_its_folder(file, out) for file in existing - earlier.leaving]
    return BatchPlan(_name_outputs(files, kept), earlier)


def _find_inputs(paths: Sequence[Path], earlier: EarlierRun) -> list[Path]:
    set_aside = [file for aside in earlier.out.glob(f"{ASIDE}[0-9]*") for file in list_files(aside)]
    return find_files(paths, earlier.out, [*earlier.leaving, *earlier.changed, *set_aside])


def find_files(paths: Sequence[Path], out: Path, written: Collection[Path]) -> list[Path]:
    """Each file once. A folder that holds `out` does not give those that were `written` there."""
    real_folder = cache(real_path)

    def locate(file: Path) -> Path:
        """One spelling for each entry of a folder. A link to a file stays an entry of its own."""
        return real_folder(file.parent) / file.name

    out, outputs = real_path(out), {locate(file) for file in written}
    inputs: dict[Path, Path] = {}
    for path in paths:
        holds_out = out.is_relative_to(real_path(path))
        for file in list_files(path) if path.is_dir() else [path]:
            place = locate(file)
            if not (holds_out and place in outputs):
                inputs.setdefault(place, file)
    if not inputs:
        raise DataError(f"There are no files in {', '.join(map(str, paths))}.")
    return list(inputs.values())


def _check_inputs_stay(files: list[Path], earlier: EarlierRun) -> None:
    if leaving := {real_path(file) for file in earlier.leaving}:
        for file in files:
            if real_path(file) in leaving:
                raise DataError(f"{file} is an input, and --overwrite would replace it. Choose another folder.")


def _unlisted_outputs(files: list[Path], unlisted: set[Path], earlier: EarlierRun) -> set[Path]:
    """Version 0.1.0 kept no journal, so when killed it left outputs for inputs that have no line."""
    unfinished = [file for file in _name_outputs(files, ()) if str(file.path) not in earlier.finished_inputs]
    names = {Path(file.output_name) for file in unfinished}
    places = {file: _within_its_folder(file, earlier.out) for file in unlisted}
    return {file for file, place in places.items() if place.parent in names or place.parent / place.stem in names}


def _within_its_folder(output: Path, out: Path) -> Path:
    return Path(*output.relative_to(out).parts[1:])


def _name_outputs(files: list[Path], existing: Collection[Path]) -> list[InputFile]:
    """Outputs mirror the inputs' folders. Names differ by more than case, which many file systems ignore."""
    absolute = [Path(os.path.normpath(file.absolute())) for file in files]
    root = Path(os.path.commonpath([file.parent for file in absolute]))
    relative = [file.relative_to(root) for file in absolute]
    taken = {fold_name(str(folder)) for file in (*relative, *existing) for folder in file.parents}
    taken |= {fold_name(str(file)) for file in existing}
    stems = Counter(fold_name(str(file.with_suffix(""))) for file in relative)
    named = []
    for file, path in zip(files, relative, strict=True):
        names = _candidate_names(path, stem_is_unique=stems[fold_name(str(path.with_suffix("")))] == 1)
        name = next(name for name in names if taken.isdisjoint(_claims(name)))
        taken.update(_claims(name))
        named.append(InputFile(file, Path(name).as_posix()))
    return named


def _candidate_names(path: Path, stem_is_unique: bool) -> Iterator[str]:
    plain = [str(path.with_suffix(""))] if stem_is_unique else []
    return chain(plain, [str(path)], (f"{path}-{number}" for number in count(2)))


def _claims(name: str) -> list[str]:
    return [fold_name(name + suffix) for suffix in _SUFFIXES]
