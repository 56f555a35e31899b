"""The files that a person meant to put in a folder."""

import os
from pathlib import Path
from unicodedata import normalize

_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"}


def list_files(folder: Path) -> list[Path]:
    """Every file below `folder`, sorted, less hidden ones and those that file managers leave behind."""
    return sorted(_walk(folder, above=()))


def fold_name(name: str) -> str:
    """Equal for names that Windows or macOS takes for the same: they ignore case, and how accents are stored."""
    return normalize("NFC", name).casefold()


def _walk(folder: Path, above: tuple[Path, ...]) -> list[Path]:
    real = folder.resolve()
    if real in above:  # a link that leads back up
        return []
    files = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name.casefold() in _SYSTEM_FILES:
                continue
            if entry.is_dir():
                files += _walk(folder / entry.name, (*above, real))
            elif entry.is_file() or entry.is_symlink():  # a broken link is reported when it is read
                files.append(folder / entry.name)
    return files
