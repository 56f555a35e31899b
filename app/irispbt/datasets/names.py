"""Finding a file by a name as someone else spelt it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from irispbt.errors import DataError
from irispbt.formats.listing import fold_name, list_files

Files = dict[PurePosixPath, Path]
"""By their names within a folder."""


def files_by_name(folder: Path) -> Files:
    return {PurePosixPath(path.relative_to(folder).as_posix()): path for path in list_files(folder)}


class NameIndex:
    """Finds files by name: spelt exactly if any is, else in any letter case, else without the extension."""

    def __init__(self, names: Iterable[PurePosixPath]) -> None:
        self._exact: dict[str, list[PurePosixPath]] = defaultdict(list)
        self._folded: dict[str, list[PurePosixPath]] = defaultdict(list)
        for name in names:
            for spelling in {str(name), str(name.with_suffix(""))}:
                self._exact[spelling].append(name)
                self._folded[fold_name(spelling)].append(name)

    def find(self, name: str) -> list[PurePosixPath]:
        return self._exact.get(name) or self._folded.get(fold_name(name), [])

    def image(self, name: str, place: str) -> PurePosixPath:
        """The one image that a row of labels means."""
        spelling = name.replace("\\", "/")
        names = self.find(spelling) or self.find(spelling.removeprefix("images/"))
        if not names:
            raise DataError(f"{place}: images/ has no file named {name!r}.")
        if len(names) > 1:
            raise DataError(f"{place}: {name} could be {names[0]} or {names[1]}. Give the exact name.")
        return names[0]
