"""The table of all pairs in an archive, cut into tiles that any worker can match on its own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from irispbt.batch.enrolling import Enrolled
from irispbt.batch.workers import Workers
from irispbt.matching.codes import Codes
from irispbt.matching.gallery_file import read_gallery, write_gallery
from irispbt.matching.pairs import BLOCK_ROWS, matching_pairs
from irispbt.matching.screening import SCREENED_ABOVE
from irispbt.matching.thresholds import search_threshold

Pair = tuple[str, str, float]
_TILES_PER_TASK = 16


@dataclass(frozen=True, eq=False)
class Block:
    """The eyes of some files. No file's eyes are in two blocks, so a pair of files is met in one tile only."""

    files: list[str]
    """One for each row."""
    codes: Codes


def gather_blocks(archive: Iterable[Enrolled], spool: Path | None) -> list[Block | Path]:
    """With a `spool`, each is a file in that folder, so that a cluster's workers read it for themselves."""
    blocks: list[Block | Path] = []
    for number, block in enumerate(_blocks(archive)):
        if spool:
            write_gallery(spool / str(number), block.files, [(block.codes, np.ones(len(block.files), bool))])
        blocks.append(spool / str(number) if spool else block)
    return blocks


def _blocks(archive: Iterable[Enrolled]) -> Iterator[Block]:
    templates: list[bytes] = []
    files: list[str] = []
    for enrolled in archive:
        templates += enrolled.templates
        files += [enrolled.file] * len(enrolled.templates)
        if len(files) >= BLOCK_ROWS:
            yield Block(files, Codes.of(templates))
            templates, files = [], []
    if files:
        yield Block(files, Codes.of(templates))


def match_tiles(
    blocks: list[Block | Path], eyes: int, false_match_rate: float, workers: Workers
) -> Iterator[list[Pair]]:
    def tasks() -> Iterator[tuple[Block | Path, list[Block | Path | None]]]:
        for start, block in enumerate(blocks):
            row = [None, *blocks[start + 1 :]]
            yield from ((block, row[at : at + _TILES_PER_TASK]) for at in range(0, len(row), _TILES_PER_TASK))

    match = partial(_match_row, limit=search_threshold(false_match_rate, eyes - 1), screened=eyes > SCREENED_ABOVE)
    tiles = (pairs for row in workers.in_order(match, tasks()) for pairs in row)
    yield from tqdm(tiles, total=len(blocks) * (len(blocks) + 1) // 2, unit="tile", leave=False, disable=None)


def _match_row(task: tuple[Block | Path, list[Block | Path | None]], limit: float, screened: bool) -> list[list[Pair]]:
    first = _loaded(task[0])
    return [_match_blocks(first, _loaded(second) if second else None, limit, screened) for second in task[1]]


def _loaded(block: Block | Path) -> Block:
    return Block(*read_gallery(block, verify=True)) if isinstance(block, Path) else block


def _match_blocks(first: Block, second: Block | None, limit: float, screened: bool) -> list[Pair]:
    """Each pair of files once, at its closest eyes' distance. Without `second`, the pairs within `first`."""
    found = matching_pairs(first.codes, second.codes if second else None, limit, screened)
    closest: dict[tuple[str, str], float] = {}
    for row, other_row, distance in zip(*(column.tolist() for column in found), strict=True):
        files = first.files[row], (second or first).files[other_row]
        if files[0] != files[1]:
            closest[files] = min(distance, closest.get(files, distance))
    return [(*files, distance) for files, distance in closest.items()]
