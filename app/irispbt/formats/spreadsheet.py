"""CSV files for a spreadsheet, in which a file's name stays text."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

_PLAINLY_A_FILE = re.compile(r"[^\s=+\-@'].*\.[A-Za-z]{2}\w*", re.DOTALL)


def path_cell(path: str) -> str:
    """A name that could be taken for a formula, a number or a date gets `./` in front, and so is still the path."""
    is_text = _PLAINLY_A_FILE.fullmatch(path) or Path(path).is_absolute() or re.match(r"[^\W\d].*[/\\]", path)
    return path if is_text else f".{os.sep}{path}"


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Excel needs the byte-order mark to read UTF-8. Text is quoted, for locales that split at semicolons."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        table = csv.DictWriter(file, columns, extrasaction="ignore", quoting=csv.QUOTE_NONNUMERIC)
        table.writeheader()
        table.writerows(rows)
