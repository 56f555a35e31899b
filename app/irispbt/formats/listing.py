"""The files that a person meant to put in a folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"}


def list_files(folder: Path, *, hidden: bool = False) -> list[Path]:
    """Every file below `folder`, sorted. Hidden ones, and those that file managers leave behind, only on request.

    A link that leads nowhere and a folder that cannot be opened are listed too, so that reading them reports it.
    """
    return sorted(_walk(folder, hidden, above=()))


def fold_name(name: str) -> str:
    """Equal for names that Windows or macOS takes for the same: they ignore case, and how accents are stored."""
    return normalize("NFC", name).casefold()


def real_path(path: Path) -> Path:
    """As `Path.resolve`, which before Python 3.13 raises on a link that leads to itself."""
    return Path(os.path.realpath(path))


def _walk(folder: Path, hidden: bool, above: tuple[Path, ...]) -> Iterator[Path]:
    real = real_path(folder)
    if real in above:  # a link that leads back up
        return
    try:
        entries = list(os.scandir(folder))
    except OSError:
        yield folder
        return
    for entry in entries:
        if not hidden and (entry.name.startswith(".") or entry.name.casefold() in _SYSTEM_FILES):
            continue
        with suppress(OSError):
            if entry.is_dir():
                yield from _walk(folder / entry.name, hidden, (*above, real))
                continue
            if not entry.is_file() and entry.stat():  # a pipe or a device, on which reading could wait for ever
                continue
        yield folder / entry.name
