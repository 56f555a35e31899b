"""The files that an evaluation writes, in place of an earlier one's."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from irispbt import ledger
from irispbt.evaluation.runs import Run
from irispbt.formats.spreadsheet import path_cell, write_table
lazy from irispbt.evaluation.pictures import draw_pictures

_LEDGER = ".evaluation.jsonl"
_TABLE = "images.csv"
_PICTURES = ("precision-recall.png", "reliability.png", "det.png", "turned-away.png", "worst-cases.png")
_IN_PERCENT = ("f1", "e1", "region_f1", "geometry_f1")
_COLUMNS = (
    *("folder", "model", "file", "has_iris", "refusal", "confidence", "score", "acceptable"),
    *(*_IN_PERCENT, "located", "iris_located", "wrong"),
)


def write_files(runs: Sequence[Run], folder: Path, plots: bool) -> list[str]:
    """Returns a line about each."""
    paths = [folder / name for name in (_TABLE, *_PICTURES)]
    lines = _clear_earlier(paths if plots else paths[:1], folder)
    new = [path for path in paths if not os.path.lexists(path)]
    write_table(folder / _TABLE, _COLUMNS, _rows(runs))
    lines.append(f"{folder / _TABLE}: each image's figures")
    if plots:
        lines += draw_pictures(runs, *paths[1:])
    written = {path.stem: path for path in new if path.exists()}
    checksums = {key: ledger.file_checksum(path) for key, path in written.items()}
    ledger.append_lines(
        folder / _LEDGER, [{"outputs": {key: written[key].name for key in written}, "sha256": checksums}]
    )
    return lines


def _clear_earlier(paths: list[Path], folder: Path) -> list[str]:
    """One left in place would pass for this run's. Only those that are as we wrote them are deleted."""
    if (folder / _LEDGER).exists():
        for line in ledger.read_lines(folder / _LEDGER):
            for name, sha256 in ledger.listed_files(line):
                if name in (_TABLE, *_PICTURES) and ledger.is_as_written(folder / name, sha256):
                    (folder / name).unlink()
        (folder / _LEDGER).unlink()
    if others := [path for path in paths if os.path.lexists(path)]:
        return [f"{ledger.move_aside(others, folder)}: moved here, {', '.join(path.name for path in others)}"]
    return []


def _rows(runs: Sequence[Run]) -> Iterator[dict[str, object]]:
    for run in runs:
        for entry, scored in zip(run.data.entries, run.evaluation.image_scores, strict=True):
            names = {"folder": str(run.data.path), "model": run.model_name, "file": str(entry.image)}
            figures = {name: value for name, value in asdict(scored).items() if value is not None}
            percents = {name: round(100 * figures[name], 3) for name in _IN_PERCENT if name in figures}
            yield figures | percents | {column: path_cell(name) for column, name in names.items()}
