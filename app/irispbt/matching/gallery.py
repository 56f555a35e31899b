"""One template against many."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from heapq import nsmallest
from itertools import chain, compress
from pathlib import Path
from typing import Self

import numpy as np

from irispbt.arrays import Mask
from irispbt.cpus import available_cpus
from irispbt.errors import BadRequestError
from irispbt.matching.codes import Codes
from irispbt.matching.gallery_file import read_gallery, write_gallery
from irispbt.matching.screening import PASS_MARK, SCREENED_ABOVE
from irispbt.matching.template import EMPTY, Template
from irispbt.matching.thresholds import SEARCH_RATE, search_threshold

_LEAST_BLOCK, _MOST_BLOCK = 64, 16_384  # rows. The largest is a few milliseconds' work for a thread


@dataclass(frozen=True)
class Candidate:
    key: str
    distance: float
    match: bool


@dataclass(frozen=True, eq=False)
class _Block:
    codes: Codes
    keys: list[str]
    used: Mask

    def closest(self, probe: Codes, top: int, screened: bool) -> list[tuple[float, str]]:
        rows = np.flatnonzero(self.used)
        if screened and top < len(rows):
            marks = probe.screen(self.codes)[0, rows]
            chosen = marks >= PASS_MARK
            chosen[np.argpartition(marks, -top)[-top:]] = True
            rows = rows[chosen]
        distances, _ = probe.compare(np.zeros_like(rows), self.codes, rows)
        return nsmallest(top, zip(distances.tolist(), (self.keys[row] for row in rows.tolist()), strict=True))


class Gallery:
    """Templates under keys. Threads may share one; their calls take turns, and a search uses every core."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._places: dict[str, tuple[_Block, int]] = {}
        self._vacant: list[tuple[_Block, int]] = []
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def add(self, key: str, template: Template) -> None:
        if not isinstance(key, str):
            raise BadRequestError(f"A gallery's key is a string, not {type(key).__name__}.")
        with self._lock:
            if key in self._places:
                raise BadRequestError(f"The gallery already has the key {key!r}. Remove it first to replace it.")
            if not self._vacant:
                self._grow()
            block, row = self._vacant[-1]
            block.codes.put(row, template)
            block.keys[row], block.used[row] = key, True
            self._places[key] = self._vacant.pop()

    def remove(self, key: str) -> None:
        """A saved file keeps the template until it is saved again."""
        with self._lock:
            if key not in self._places:
                raise BadRequestError(f"The gallery has no key {key!r}.")
            block, row = self._places.pop(key)
            block.keys[row], block.used[row] = "", False
            if block.codes.full.flags.writeable:
                block.codes.put(row, EMPTY)
                self._vacant.append((block, row))

    def search(self, template: Template, top: int = 10, false_match_rate: float = SEARCH_RATE) -> list[Candidate]:
        """The `top` closest, closest first. `false_match_rate` is the chance that any stranger matches."""
        if not isinstance(top, int | np.integer) or top < 0:
            raise BadRequestError("`top` is how many candidates to return: a whole number, and not negative.")
        probe = Codes.of([template])
        with self._lock, ThreadPoolExecutor(available_cpus()) as pool:
            limit, screened = search_threshold(false_match_rate, len(self)), len(self) > SCREENED_ABOVE
            found = pool.map(lambda block: block.closest(probe, top, screened), self._blocks if top else [])
            closest = nsmallest(top, chain.from_iterable(found))
        return [Candidate(key, distance, distance <= limit) for distance, key in closest]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Whatever interrupts it, the file is either the old one or the new one, whole."""
        with self._lock:
            keys = [key for block in self._blocks for key in compress(block.keys, block.used)]
            write_gallery(Path(path), keys, [(block.codes, block.used) for block in self._blocks])

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, verify: bool = False) -> Self:
        """A large file is mapped, not read, so damage within its templates is looked for only with `verify`."""
        keys, codes = read_gallery(Path(path), verify)
        gallery = cls()
        for start in range(0, len(keys), _MOST_BLOCK):
            rows = slice(start, start + _MOST_BLOCK)
            block = _Block(codes[rows], keys[rows], np.ones(len(keys[rows]), bool))
            gallery._blocks.append(block)
            gallery._places.update((key, (block, row)) for row, key in enumerate(block.keys))
        return gallery

    def _grow(self) -> None:
        size = min(max(len(self), _LEAST_BLOCK), _MOST_BLOCK)
        block = _Block(Codes.blank(size), [""] * size, np.zeros(size, bool))
        self._blocks.append(block)
        self._vacant = [(block, row) for row in reversed(range(size))]
