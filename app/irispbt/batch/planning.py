"""Which files a batch reads, and a name for each one's outputs that overwrites nothing."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from irispbt.errors import DataError
from irispbt.formats.listing import fold_name, list_files
from irispbt.outputs.table import FOLDERS

RESULTS = "results.jsonl"


@dataclass(frozen=True)
class Job:
    file: Path
    name: str
    """Within each output folder the job owns `name`.png, and the folder `name` for a record of several images."""


def plan_batch(paths: Sequence[Path], out: Path, overwrite: bool) -> list[Job]:
    """Also makes `out`, and clears it of an earlier run if `overwrite` allows."""
    earlier = _earlier_run(out, overwrite)
    inputs = _find_inputs(paths, out, earlier)
    if not inputs:
        raise DataError(f"There are no files in {', '.join(map(str, paths))}.")
    for file in earlier:
        file.unlink()
    out.mkdir(parents=True, exist_ok=True)
    return _name_outputs(inputs, out)


def _earlier_run(out: Path, overwrite: bool) -> set[Path]:
    """The files that an earlier run wrote. No other file is ever replaced."""
    results = out / RESULTS
    if not results.exists():
        return set()
    if not overwrite:
        raise DataError(f"{results} exists. Choose another folder, or pass --overwrite to replace that run.")
    try:
        with results.open(encoding="utf-8") as lines:
            named = {out / path for line in lines for path in json.loads(line)["outputs"].values()}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DataError(f"{results} was not written by irispbt segment. Move it, or choose another folder.") from None
    return {_locate(file) for file in (results, *named.intersection(_existing_outputs(out)))}


def _existing_outputs(out: Path) -> list[Path]:
    return [file for folder in FOLDERS.values() if (out / folder).is_dir() for file in list_files(out / folder)]


def _locate(file: Path) -> Path:
    """One spelling for each entry of a folder. A link to a file stays an entry of its own."""
    return file.parent.resolve() / file.name


def _find_inputs(paths: Sequence[Path], out: Path, earlier: set[Path]) -> list[Path]:
    inputs: dict[Path, Path] = {}
    for path in paths:
        holds_out = out.resolve().is_relative_to(path.resolve())
        for file in list_files(path) if path.is_dir() else [path]:
            place = _locate(file)
            if holds_out and place in earlier:
                continue
            if earlier and file.resolve() in earlier:
                raise DataError(f"{file} is an input, and --overwrite would replace it. Choose another folder.")
            inputs.setdefault(place, file)
    return list(inputs.values())


def _name_outputs(inputs: list[Path], out: Path) -> list[Job]:
    """Outputs mirror the inputs' folders. Names differ by more than case, which many file systems ignore."""
    absolute = [Path(os.path.normpath(file.absolute())) for file in inputs]
    root = Path(os.path.commonpath([file.parent for file in absolute]))
    relative = [file.relative_to(root) for file in absolute]
    existing = [Path(*file.relative_to(out).parts[1:]) for file in _existing_outputs(out)]
    taken = {fold_name(str(folder)) for file in (*relative, *existing) for folder in file.parents}
    taken |= {fold_name(str(file)) for file in existing}
    stems = Counter(fold_name(str(file.with_suffix(""))) for file in relative)
    jobs = []
    for file, path in zip(inputs, relative, strict=True):
        names = _candidate_names(path, stem_is_unique=stems[fold_name(str(path.with_suffix("")))] == 1)
        name = next(name for name in names if taken.isdisjoint(_claims(name)))
        taken.update(_claims(name))
        jobs.append(Job(file, Path(name).as_posix()))
    return jobs


def _candidate_names(path: Path, stem_is_unique: bool) -> Iterator[str]:
    plain = [str(path.with_suffix(""))] if stem_is_unique else []
    return chain(plain, [str(path)], (f"{path}-{number}" for number in count(2)))


def _claims(name: str) -> tuple[str, str]:
    return fold_name(name), fold_name(f"{name}.png")
