"""Which label is of which image, where the two were downloaded apart and are laid out and named differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import PurePosixPath

from irispbt.datasets.entries import evenly_spread
from irispbt.datasets.names import Files
from irispbt.errors import DataError
from irispbt.formats.listing import fold_name

_MOST_VOTERS = 200
Affixes = tuple[str, str]


def match_tree(labels: Files, images: Files) -> Files:
    """Each image's label. All labels' names have the same prefix and suffix, around the end of their image's path."""
    index: dict[str, list[PurePosixPath]] = defaultdict(list)
    for name in images:
        for ending in _endings(name.parent, _plain(name.stem)):
            index[ending].append(name)
    (prefix, suffix), matched = _usual_affixes(labels, index), Files()
    for name, label in labels.items():
        stem = _plain(name.stem)
        core = stem[len(prefix) : len(stem) - len(suffix)] if stem.startswith(prefix) and stem.endswith(suffix) else ""
        # The longest ending that fits, since every subject's folder may have an 01.png.
        found = next((index[key] for key in reversed([*_endings(name.parent, core)]) if core and key in index), [])
        if len(found) > 1:
            raise DataError(f"{label} could be the label of {images[found[0]]} or {images[found[1]]}. Rename it.")
        if found and matched.setdefault(found[0], label) != label:
            raise DataError(f"{images[found[0]]} has two labels, {matched[found[0]]} and {label}. Remove one.")
    return matched


def _usual_affixes(labels: Files, index: dict[str, list[PurePosixPath]]) -> Affixes:
    """Those under which the most labels fit one image each; of equals, the shortest."""
    votes: Counter[Affixes] = Counter()
    for name in evenly_spread(list(labels), _MOST_VOTERS):
        stem = _plain(name.stem)
        for start, stop in combinations(range(len(stem) + 1), 2):
            if found := [len(index[key]) for key in _endings(name.parent, stem[start:stop]) if key in index]:
                votes[stem[:start], stem[stop:]] += 2 if found[-1] == 1 else 1
    return max(votes, key=lambda affixes: (votes[affixes], -len("".join(affixes))), default=("", ""))


def _endings(folder: PurePosixPath, stem: str) -> Iterator[str]:
    """The stem, and then with one folder after another before it."""
    yield stem
    for part in reversed(folder.parts):
        yield (stem := f"{_plain(part)}_{stem}")


def _plain(name: str) -> str:
    return re.sub(r"[- ]", "_", fold_name(name))
