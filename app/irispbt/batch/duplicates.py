"""The pairs of files in an archive that show one eye, as a CSV file."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from irispbt.batch.enrolling import Enrolled, enroll_files
from irispbt.batch.planning import find_files
from irispbt.errors import DataError
from irispbt.formats.atomic import replacing
from irispbt.matching.codes import Codes
from irispbt.matching.pairs import BLOCK_ROWS, matching_pairs
from irispbt.matching.screening import SCREENED_ABOVE
from irispbt.matching.thresholds import search_threshold
from irispbt.wire import FAILED

_HEADER = b"first,second,distance\r\n"

Pair = tuple[Path, Path, float]


@dataclass(frozen=True, eq=False)
class Block:
    """The eyes of some files. No file's eyes are in two blocks, so a pair of files is met in one tile only."""

    codes: Codes
    files: list[Path]
    """One for each row."""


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
    workers: int,
    warn: Callable[[str], None],
) -> MatchSummary:
    """`warn` is told of each eye that could not be checked."""
    _check_out(out, overwrite)
    files, summary = find_files(paths, out.parent, [out]), MatchSummary()

    def report(enrolled: Enrolled) -> Enrolled:
        for problem in enrolled.problems:
            warn(f"Not checked: {str(enrolled.file)!r}: {problem.detail}")
            summary.unchecked += 1
            summary.failed |= problem.code == FAILED
        summary.eyes += len(enrolled.templates)
        return enrolled

    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as table:  # opened first, so that a folder that cannot be written costs no work
        progress = tqdm(enroll_files(files, model, workers), total=len(files), unit="file", leave=False, disable=None)
        blocks = list(_blocks(map(report, progress)))
        if not blocks:
            raise DataError("No file gave a template, so nothing was compared.")
        table.write(_HEADER)
        for pairs in _tiles(blocks, false_match_rate, workers):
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


def _blocks(archive: Iterable[Enrolled]) -> Iterator[Block]:
    templates: list[bytes] = []
    files: list[Path] = []
    for enrolled in archive:
        templates += enrolled.templates
        files += [enrolled.file] * len(enrolled.templates)
        if len(files) >= BLOCK_ROWS:
            yield Block(Codes.of(templates), files)
            templates, files = [], []
    if files:
        yield Block(Codes.of(templates), files)


def _tiles(blocks: list[Block], false_match_rate: float, workers: int) -> Iterator[list[Pair]]:
    eyes = sum(len(block.files) for block in blocks)
    match = partial(match_blocks, limit=search_threshold(false_match_rate, eyes - 1), screened=eyes > SCREENED_ABOVE)
    progress = tqdm(total=len(blocks) * (len(blocks) + 1) // 2, unit="tile", leave=False, disable=None)
    with ThreadPoolExecutor(workers) as pool, progress:
        for start, block in enumerate(blocks):
            for pairs in pool.map(partial(match, block), [None, *blocks[start + 1 :]]):
                yield pairs
                progress.update()


def match_blocks(first: Block, second: Block | None, limit: float, screened: bool) -> list[Pair]:
    """Each pair of files once, at its closest eyes' distance. Without `second`, the pairs within `first`."""
    found = matching_pairs(first.codes, second.codes if second else None, limit, screened)
    closest: dict[tuple[Path, Path], float] = {}
    for row, other_row, distance in zip(*(column.tolist() for column in found), strict=True):
        files = first.files[row], (second or first).files[other_row]
        if files[0] != files[1]:
            closest[files] = min(distance, closest.get(files, distance))
    return [(*files, distance) for files, distance in closest.items()]


def _as_csv(pairs: list[Pair]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows((_cell(first), _cell(second), distance) for first, second, distance in pairs)
    return text.getvalue().encode(errors="surrogateescape")


def _cell(file: Path) -> str:
    """A name that a spreadsheet would run as a formula gets `./` in front, and so is still the file's path."""
    name = str(file)
    return f".{os.sep}{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
