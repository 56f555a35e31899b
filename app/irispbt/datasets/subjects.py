"""Who is who in a labels.csv. One person read as two, or two as one, would silently change the EER."""

import re
from collections.abc import Mapping
from unicodedata import category, normalize

from irispbt.errors import DataError

_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?e\+\d+")


def identify_subjects(cells: Mapping[str, str]) -> dict[str, str]:
    """For each place in the file, its subject as first spelt. Case, spacing and unseen characters do not count."""
    first_seen: dict[str, tuple[str, str]] = {}
    subjects = {}
    for place, cell in cells.items():
        name = _fold(cell)
        if "\n" in cell:
            raise DataError(f"{place}: the subject runs over several lines. Look for a stray quote.")
        if _ROUNDED_NUMBER.fullmatch(name):
            raise DataError(
                f"{place}: subject is {cell}, a number that a spreadsheet rounded. Save the column as text."
            )
        number = _WHOLE_NUMBER.fullmatch(name)
        first_place, first = first_seen.setdefault(number[1] if number else name, (place, cell))
        if number and _fold(first) != name:
            raise DataError(
                f"{place}: subject {cell} may or may not be {first}, of {first_place}. "
                "Write them alike if they are one person, or rename one."
            )
        subjects[place] = first
    return subjects


def _fold(name: str) -> str:
    visible = "".join(letter for letter in normalize("NFKC", name) if category(letter) != "Cf")
    return " ".join(visible.casefold().split())
