"""The pairs of files in an archive that show one eye, as a CSV file."""

import csv
import io
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from irispbt.batch.enrolling import Enrolled, enroll_files
from irispbt.batch.inputs import find_files, samples_of
from irispbt.batch.options import SegmenterSpec, load_segmenter
from irispbt.batch.tiles import Pair, gather_blocks, match_tiles
from irispbt.batch.workers import open_workers
from irispbt.errors import DataError
from irispbt.formats.atomic import replacing
from irispbt.formats.spreadsheet import path_cell
from irispbt.wire import FAILED

_HEADER = b"first,second,distance\r\n"


@dataclass
class MatchSummary:
    eyes: int = 0
    pairs: int = 0
    unchecked: int = 0
    failed: bool = False
    """Whether an eye went unchecked through a fault of ours, and not of its file."""


def write_duplicates(
    paths: Sequence[Path],
    out: Path,
    *,
    overwrite: bool,
    model: Path | None,
    false_match_rate: float,
    processes: int,
    cluster: str | None,
    warn: Callable[[str], None],
) -> MatchSummary:
    """`warn` is told of each eye that could not be checked."""
    _check_out(out, overwrite)
    files, spec, summary = find_files(paths, out.parent, [out.name]), SegmenterSpec.of(model), MatchSummary()
    if not cluster:
        load_segmenter(spec)  # for the workers to inherit

    def report(enrolled: Enrolled) -> Enrolled:
        for problem in enrolled.problems:
            warn(f"Not checked: {enrolled.file!r}: {problem.detail}")
            summary.unchecked += 1
            summary.failed |= problem.code == FAILED
        summary.eyes += len(enrolled.templates)
        return enrolled

    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        replacing(out) as table,  # opened first, so that a folder that cannot be written costs no work
        tempfile.TemporaryDirectory(prefix=".irispbt-", dir=out.parent) if cluster else nullcontext() as folder,
        open_workers(min(processes, len(files)), cluster, [Path(folder or out.parent), *samples_of(files)]) as workers,
    ):
        archive = tqdm(enroll_files(files, spec, workers), total=len(files), unit="file", leave=False, disable=None)
        blocks = gather_blocks(map(report, archive), Path(folder).absolute() if folder else None)
        if not blocks:
            raise DataError("No file gave a template, so nothing was compared.")
        table.write(_HEADER)
        for pairs in match_tiles(blocks, summary.eyes, false_match_rate, workers):
            table.write(_as_csv(pairs))
            summary.pairs += len(pairs)
    return summary


def _check_out(out: Path, overwrite: bool) -> None:
    if not os.path.lexists(out):
        return
    if out.is_file():
        with out.open("rb") as file:
            if file.read(len(_HEADER)) in (_HEADER, b""):
                if overwrite or not out.stat().st_size:
                    return
                raise DataError(f"{out} holds an earlier run's pairs. Choose another --out, or pass --overwrite.")
    raise DataError(f"{out} exists, and was not written by irispbt match. Choose another --out.")


def _as_csv(pairs: list[Pair]) -> bytes:
    text = io.StringIO()
    rows = ((path_cell(first), path_cell(second), distance) for first, second, distance in pairs)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode(errors="surrogateescape")
