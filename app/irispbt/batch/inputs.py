"""Which files a run reads. Paths are strings here, as a million Path objects would take a gigabyte."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from irispbt.errors import DataError
from irispbt.formats.listing import walk_files


def find_files(paths: Sequence[Path], out: Path, written: Iterable[str]) -> list[str]:
    """Each file once. A folder that holds `out` does not give those that were `written` there, by names within it."""
    locate, real_out = locator(), out.resolve()
    holders = {path for path in paths if path.is_dir() and real_out.is_relative_to(path.resolve())}
    outputs = {locate(os.path.join(out, name)) for name in written} if holders else set()
    inputs: dict[str, str] = {}
    for path in paths:
        passed_over = outputs if path in holders else ()
        for file in walk_files(path) if path.is_dir() else [str(path)]:
            if (place := locate(file)) not in passed_over:
                inputs.setdefault(place, file)
    if not inputs:
        raise DataError(f"There are no files in {', '.join(map(str, paths))}.")
    return list(inputs.values())


def locator() -> Callable[[str], str]:
    """Gives one spelling for each entry of a folder. A link to a file stays an entry of its own."""
    real_folder = lru_cache(1024)(os.path.realpath)

    def locate(file: str) -> str:
        folder, name = os.path.split(file)
        return os.path.join(real_folder(folder), name)

    return locate


def samples_of(files: Sequence[str]) -> list[Path]:
    """A few that exist, by which to tell whether a worker sees what we do."""
    return [Path(file) for file in {*files[:1], *files[-1:]} if os.path.lexists(file)]
