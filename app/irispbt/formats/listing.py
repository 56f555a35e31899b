"""The files that a person meant to put in a folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal
from unicodedata import normalize

_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"}


def list_files(folder: Path) -> list[Path]:
    return list(map(Path, walk_files(folder)))


def walk_files(folder: Path, *, hidden: bool = False) -> Iterator[str]:
    """Every file below `folder`, sorted. Hidden ones, and those that file managers leave behind, only on request.

    A link that leads nowhere and a folder that cannot be opened are listed too, so that reading them reports it.
    """
    return _walk(folder, hidden, above=())


def fold_name(name: str) -> str:
    """Equal for names that Windows or macOS takes for the same: they ignore case, and how accents are stored."""
    return normalize("NFC", name).casefold()


def _walk(folder: Path, hidden: bool, above: tuple[Path, ...]) -> Iterator[str]:
    real, prefix = folder.resolve(), str(folder / "_")[:-1]
    if real in above:  # a link that leads back up
        return
    try:
        with os.scandir(folder) as entries:
            found = sorted((entry.name, _kind(entry)) for entry in entries)
    except OSError:
        yield str(folder)
        return
    for name, kind in found:
        if hidden or not (name.startswith(".") or name.casefold() in _SYSTEM_FILES):
            if kind == "folder":
                yield from _walk(folder / name, hidden, (*above, real))
            elif kind == "file":
                yield prefix + name


def _kind(entry: os.DirEntry[str]) -> Literal["folder", "file", "special"]:
    with suppress(OSError):
        if entry.is_dir():
            return "folder"
        if not entry.is_file() and entry.stat():  # a pipe or a device, on which reading could wait for ever
            return "special"
    return "file"
