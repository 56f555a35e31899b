"""results.csv: each line of results.jsonl as a flat row, for a spreadsheet."""

import os
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

from irispbt import ledger, wire
from irispbt.formats.spreadsheet import path_cell, write_table
from irispbt.outputs.table import chosen

NAMES = "results*.csv"
_MEASURES = [name for name in wire.Quality.model_fields if name not in ("acceptable", "score", "issues", "warnings")]
_COLUMNS = (
    *("file", "frame", "time", "eye", "eye_is_guess", "problem", "reason"),
    *("acceptable", "score", "issues", "warnings", "confidence", "side", "width", "height"),
    *(f"{circle}_{part}" for circle in ("pupil", "iris") for part in "xyr"),
    *(f"{lid}_lid_{part}" for lid in ("upper", "lower") for part in "abc"),
    *_MEASURES,
    "model",
)


def write_results_table(out: Path, include: tuple[str, ...]) -> Path:
    """It takes another name if a file that is not ours, or was edited, has the usual one."""
    names = chain(["results.csv"], (f"results-{number}.csv" for number in count(2)))
    table, draft = next(out / name for name in names if not os.path.lexists(out / name)), out / ledger.JOURNALS / "csv"
    write_table(draft, [*_COLUMNS, *(output.name for output in chosen(include))], _rows(out / ledger.RESULTS))
    listing = {"outputs": {"table": table.name}, "sha256": {"table": ledger.file_checksum(draft)}}
    ledger.append_lines(out / ledger.RUN, [listing])
    return draft.replace(table)


def _rows(results: Path) -> Iterator[dict[str, Any]]:
    for line in ledger.read_lines(results):
        row = line | line["outputs"] | {"file": path_cell(line["file"])}
        if problem := line.get("problem"):
            yield row | {"problem": problem["code"], "reason": problem.get("reason")}
            continue
        # A model's name is the user's text too, so only its hash is given.
        row |= line["image"] | line["quality"] | {"model": f"#{line['model'].rpartition(' ')[2]}"}
        row |= {kind: " ".join(one["code"] for one in row[kind]) for kind in ("issues", "warnings")}
        for name in ("pupil", "iris"):
            row |= {f"{name}_{part[0]}": line[name][part] for part in ("x", "y", "radius")}
        for name, lid in line["eyelids"].items():
            row |= {f"{name}_lid_{part}": value for part, value in (lid or {}).items()}
        yield row
