"""A data folder's labels.csv, as programs write it and as spreadsheets save it."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from irispbt.datasets.subjects import identify_subjects
from irispbt.errors import DataError
from irispbt.geometry import Circle

_DELIMITERS = ",;\t|"
_LAST_HEADER_ROW = 100
_CIRCLE_COLUMNS = {name: (f"{name}_x", f"{name}_y", f"{name}_r") for name in ("pupil", "iris")}
_COLUMNS = ("image", "subject", "eye", "iris", *_CIRCLE_COLUMNS["pupil"], *_CIRCLE_COLUMNS["iris"])
_EYES = {"": None, "unknown": None, "l": "L", "left": "L", "r": "R", "right": "R"}
_HAS_IRIS = {"": True, "yes": True, "none": False, "no": False}
# Both 1.234 and 1,234 could be a position in pixels; 12,345 could not.
_MAYBE_THOUSANDS = re.compile(r"[1-9]([.,])\d{3}")
# A separator is plainly for thousands when it is no decimal mark, or when the other mark follows.
_THOUSANDS = re.compile(r"(?<=\d)([\s'](?=\d{3}\b)|,(?=\d{3}\.)|\.(?=\d{3},))")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null")  # as R, numpy and spreadsheets write an empty cell
_NAMES = ("Na", "Nan", "Null")  # as people are called, and no program writes an empty cell


@dataclass(frozen=True)
class Row:
    place: str = ""
    """The file and row, for messages."""
    image: str = ""
    subject: str | None = None
    eye: str | None = None
    has_iris: bool = True
    pupil: Circle | None = None
    iris: Circle | None = None


def read_labels_csv(path: Path) -> list[Row]:
    """Columns that are not ours are ignored."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f'{path}: the text is not UTF-8. Save it as "CSV UTF-8".') from None
    header_row, delimiter, columns = _find_header(path, text)
    *table, (last, swallowed) = _numbered_rows(path, text + "\n\n", delimiter)
    if swallowed:  # the empty row just added went into a cell, with every row after the quote
        raise DataError(f"{path}, row {last}: a quote is never closed. Close it, or remove it.")
    rows = []
    blanks: set[str] = set()
    for number, cells in table:
        if number <= header_row or all(_is_blank(cell) and cell not in _NAMES for cell in cells):
            continue
        place = f"{path}, row {number}"
        if not all(map(_is_blank, cells[len(columns) :])):
            raise DataError(
                f"{place}: more cells than the header has columns. Quote any cell that holds {delimiter!r}."
            )
        named = dict(zip(columns, cells, strict=False))
        blank = {name: "" for name, cell in named.items() if name not in ("image", "subject") and _is_blank(cell)}
        blanks.update(named[name] for name in blank)
        try:
            rows.append(_parse_row(place, named | blank, delimiter))
        except ValueError as error:
            raise DataError(f"{place}: {error}") from None
    people = identify_subjects(_subject_cells(rows, blanks))
    return [replace(row, subject=people.get(row.place)) for row in rows]


def _is_blank(cell: str) -> bool:
    return cell.casefold() in _MISSING


def _subject_cells(rows: list[Row], blanks: set[str]) -> dict[str, str]:
    """By place, those that name someone. `blanks` are the ways in which the other columns write an empty cell."""
    uses = Counter(row.subject for row in rows)
    cells = {}
    for row in rows:
        cell = row.subject or ""
        if cell in _NAMES or not _is_blank(cell):
            cells[row.place] = cell
        elif cell.isalpha() and cell != "NaN" and cell not in blanks and uses[cell] > 1:
            raise DataError(
                f"{row.place}: subject is {cell}, which may be a person or an empty cell. "
                f"Empty those cells, or give the person another name, such as {cell}1."
            )
    return cells


def _numbered_rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise DataError(f"{path}, row {reader.line_num}: {error}.") from None


def _find_header(path: Path, text: str) -> tuple[int, str, list[str]]:
    """The row, and the delimiter, that give an `image` column and the most of our others. Rows above are titles."""
    readings = (
        (number, delimiter, [re.sub(r"[\s-]+", "_", cell.casefold()) for cell in cells])
        for delimiter in _DELIMITERS
        for number, cells in islice(_numbered_rows(path, text, delimiter), _LAST_HEADER_ROW)
    )
    headers = [reading for reading in readings if "image" in reading[2]]
    if not headers:
        raise DataError(f"{path}: no row is a header. One column must be named image.")
    number, delimiter, columns = max(headers, key=lambda header: len(set(_COLUMNS).intersection(header[2])))
    if repeated := [name for name in _COLUMNS if columns.count(name) > 1]:
        raise DataError(f"{path}, row {number}: two columns are named {repeated[0]}. Remove one.")
    return number, delimiter, columns


def _parse_row(place: str, cells: dict[str, str], delimiter: str) -> Row:
    image, subject, eye, presence = (cells.get(name, "") for name in ("image", "subject", "eye", "iris"))
    if not image:
        raise ValueError("the image cell is empty.")
    if eye.casefold() not in _EYES:
        raise ValueError(f"eye is {eye!r}. Write L or R, or leave it empty.")
    if presence.casefold() not in _HAS_IRIS:
        raise ValueError(f"iris is {presence!r}. Write none for an image without an iris, or leave it empty.")
    has_iris = _HAS_IRIS[presence.casefold()]
    pupil, iris = (_parse_circle(cells, columns, delimiter) for columns in _CIRCLE_COLUMNS.values())
    if not has_iris and (pupil or iris):
        raise ValueError("iris is none, yet the row has a circle.")
    if pupil and iris and max(pupil.radius, math.hypot(pupil.x - iris.x, pupil.y - iris.y)) >= iris.radius:
        raise ValueError("the pupil is not inside the iris.")
    return Row(place, image, subject or None, _EYES[eye.casefold()], has_iris, pupil, iris)


def _parse_circle(cells: dict[str, str], columns: tuple[str, str, str], delimiter: str) -> Circle | None:
    empty = [name for name in columns if not cells.get(name)]
    if len(empty) == len(columns):
        return None
    if empty:
        raise ValueError(f"{empty[0]} is missing. A circle needs all of {', '.join(columns)}.")
    circle = Circle(*(_parse_number(name, cells[name], delimiter) for name in columns))
    if circle.radius <= 0:
        raise ValueError(f"{columns[2]} is {cells[columns[2]]}. A radius is above 0; leave an unknown circle empty.")
    return circle


def _parse_number(column: str, cell: str, delimiter: str) -> float:
    grouped = _MAYBE_THOUSANDS.fullmatch(cell)
    if grouped and (grouped[1], delimiter) != (".", ","):
        raise ValueError(f"{column} is {cell}, which may be thousands or decimals. Drop the separator, or add a 0.")
    try:
        number = float(_THOUSANDS.sub("", cell).replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{column} is {cell!r}. Write a plain number of pixels, or leave an unknown circle empty.")
    return number
