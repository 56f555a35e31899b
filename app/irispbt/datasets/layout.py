"""Recognising a data folder, so that no command writes its results among the images or the labels."""

from collections.abc import Collection
from pathlib import Path


def data_folder_of(path: Path, parts: Collection[str]) -> Path | None:
    """The data folder in which `path` is one of these parts, or would be once it is made."""
    for spelling in (path.parent.resolve() / path.name, path.resolve()):
        if spelling.name.casefold() in parts and any(spelling.parent.glob("[Ii][Mm][Aa][Gg][Ee][Ss]/")):
            return spelling.parent
    return None
