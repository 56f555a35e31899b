"""The record of what a command wrote to a folder, by which a later run tells its files from the user's.

A ledger is a JSON Lines file. Each line has `outputs`, the paths of some files within the folder, and `sha256`,
their checksums under the same keys. Version 0.1.0 wrote no checksums.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from irispbt.errors import DataError

RESULTS = "results.jsonl"
JOURNALS = ".unfinished"
"""Until a batch ends, this folder has a ledger for each worker, which lists each file before it is written."""
RUN = ".run.jsonl"
"""A batch's options, and the checksum of its table."""
ASIDE = "earlier-run-"

Line = dict[str, Any]


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def as_text(lines: Iterable[Line]) -> bytes:
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def append_lines(ledger: Path, lines: Iterable[Line]) -> None:
    """All of the lines or, if the disk fills, none."""
    text = as_text(lines)
    file = ledger.open("ab")
    whole = file.tell()
    try:
        with file:
            file.write(text)
    except OSError as error:
        os.truncate(ledger, whole)
        raise OSError(error.errno, error.strerror, str(ledger)) from None


def read_lines(ledger: Path) -> Iterator[Line]:
    """Less a last line that was cut short. Raises DataError for a file of another kind."""
    with ledger.open("rb") as file:
        for text in filter(bytes.strip, file):
            try:
                line = json.loads(text)
                named = [*line["outputs"].values(), *dict(line.get("sha256", {})).values()]
            except ValueError, LookupError, TypeError, AttributeError:
                if not text.endswith(b"\n") and _is_start_of_line(text):
                    return
                raise _foreign(ledger) from None
            if not all(isinstance(name, str) for name in named):
                raise _foreign(ledger)
            yield line


def _is_start_of_line(text: bytes) -> bool:
    start = text.rstrip(b"\0")  # a power cut may leave zeros
    return any(opening.startswith(start[: len(opening)]) for opening in (b'{"file": "', b'{"outputs": {'))


def _foreign(ledger: Path) -> DataError:
    return DataError(f"{ledger} was not written by irispbt. Move it, or choose another folder.")


def batch_ledgers(folder: Path) -> list[Path]:
    """Those of the batch that wrote to this folder, however it ended."""
    return [*folder.glob(f"{JOURNALS}/*.jsonl"), *folder.glob(RESULTS)]


def listed_files(line: Line) -> list[tuple[str, str | None]]:
    """Each name within the folder, with its checksum if that was recorded."""
    return [(name, line.get("sha256", {}).get(output)) for output, name in line["outputs"].items()]


def is_as_written(file: Path, sha256: str | None) -> bool:
    return not file.is_symlink() and file.is_file() and file_checksum(file) == sha256


def move_aside(files: Iterable[Path], folder: Path) -> Path:
    """Move some of the folder's files, in order, to the same places in a new subfolder, and return that."""
    aside = next(path for number in count(1) if not os.path.lexists(path := folder / f"{ASIDE}{number}"))
    for file in files:
        target = aside / file.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, target)
    return aside
