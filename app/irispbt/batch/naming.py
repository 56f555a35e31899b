"""A name for each input's outputs that overwrites nothing."""

import os
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, count

from irispbt.formats.listing import fold_name
from irispbt.outputs.table import OUTPUTS

_SUFFIXES = {"", *(output.suffix for output in OUTPUTS)}


def name_outputs(files: Sequence[str], existing: Iterable[str], finished: Container[str] = ()) -> list[str]:
    """For each file that is not finished. `existing` are the files in the way, within their output folders.

    Outputs mirror the inputs' folders. Names differ by more than case, which many file systems ignore.
    """
    root = os.path.join(os.path.commonpath(list({os.path.dirname(os.path.abspath(file)) for file in files})), "")
    relative = [os.path.abspath(file).removeprefix(root).replace(os.sep, "/") for file in files]
    stems = Counter(fold_name(os.path.splitext(path)[0]) for path in relative)
    shared_stems = {stem for stem, uses in stems.items() if uses > 1}
    del stems
    occupied = set(map(fold_name, existing))
    occupied |= {folder for path in chain(map(fold_name, relative), occupied) for folder in _folders_of(path)}
    names, given = [], set[str]()

    def is_free(name: str) -> bool:
        """A name owns a file for each suffix, and the folder for a record of several images."""
        return not any(
            claim in occupied or any(claim.removesuffix(suffix) in given for suffix in _SUFFIXES)
            for claim in (name + suffix for suffix in _SUFFIXES)
        )

    for file, path in zip(files, relative, strict=True):
        if file not in finished:
            stem = os.path.splitext(path)[0]
            candidates = chain([] if fold_name(stem) in shared_stems else [stem], [path], _numbered(path))
            names.append(next(name for name in candidates if is_free(fold_name(name))))
            given.add(fold_name(names[-1]))
    return names


def _numbered(path: str) -> Iterator[str]:
    return (f"{path}-{number}" for number in count(2))


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
