"""Subject and eye, read from an image's path."""

import re
from dataclasses import replace
from pathlib import Path

from irispbt.datasets.labels_csv import Row
from irispbt.datasets.subjects import identify_subjects
from irispbt.errors import DataError

_BUILT_IN = {
    "casia": r"S(?P<subject>\d{4})(?P<eye>[LR])\d+",  # S1001L01.jpg
    "iitd": r"(?P<subject>\d{3})[/_]\d+(?:_(?P<eye>[LR]))?",  # 001/01_L.bmp, 001_01_L.bmp and 001/01.bmp
}
_PARTS = {"{subject}": "(?P<subject>[^/]+?)", "{eye}": "(?P<eye>left|right|l|r)", "*": "[^/]*"}


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """It must fit the end of a path, with or without the extension."""
    if (body := _BUILT_IN.get(pattern.casefold())) is None:
        pieces = re.split(r"(\{[^}]*\}|\*)", pattern.replace("\\", "/"))
        if pieces.count("{subject}") != 1 or pieces.count("{eye}") > 1 or not set(pieces[1::2]) <= _PARTS.keys():
            raise DataError(
                f"--names is {', '.join(_BUILT_IN)}, or a pattern with {{subject}}, and perhaps {{eye}} and *, "
                "such as '{subject}/{eye}_*'."
            )
        body = "".join(_PARTS.get(piece, re.escape(piece)) for piece in pieces)
    return re.compile(rf"(?:^|/){body}(?:\.\w+)?$", re.IGNORECASE)


def named_rows(rows: dict[Path, Row], pattern: str) -> list[Row]:
    """Each image's row, with the cells that are empty filled in."""
    fits, filled = compile_pattern(pattern), {}
    for image, row in rows.items():
        if found := fits.search(image.absolute().as_posix()):
            eye = found.groupdict().get("eye")
            row = replace(row, subject=row.subject or found["subject"], eye=row.eye or (eye and eye[0].upper()))
        elif not row.subject:
            raise DataError(f"{image} does not fit --names {pattern}.")
        filled[str(image)] = row
    people = identify_subjects({image: row.subject or "" for image, row in filled.items()})
    return [replace(row, subject=people[image]) for image, row in filled.items()]
