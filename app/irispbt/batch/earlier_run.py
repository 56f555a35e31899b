"""What is in an output folder already, and which of it `--overwrite` may delete."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from irispbt import ledger
from irispbt.errors import DataError
from irispbt.formats.listing import list_files
from irispbt.outputs.table import FOLDERS

_DRAFT = re.compile(r"\.[0-9a-f]+\.part")


@dataclass
class EarlierRun:
    out: Path
    ledgers: list[Path] = field(default_factory=list)
    intact: set[Path] = field(default_factory=set)
    """As the run left them, so deleted."""
    changed: set[Path] = field(default_factory=set)
    """Edited since, so left where they are."""
    unverified: set[Path] = field(default_factory=set)
    """Written without a checksum, so moved aside."""
    finished_inputs: set[str] = field(default_factory=set)
    has_checksums: bool = True

    @property
    def leaving(self) -> set[Path]:
        return {*self.intact, *self.unverified, *self.ledgers}

    def clear(self) -> list[str]:
        """Returns a note on what was spared. The ledgers go last, so a stop midway loses track of nothing."""
        notes = []
        if self.changed:
            notes.append(f"Kept {len(self.changed)} files that were edited since, such as {min(self.changed)}.")
        for file in self.intact:
            file.unlink(missing_ok=True)
        if not self.has_checksums:
            aside = ledger.move_aside([*self.unverified, *self.ledgers], self.out)
            notes.append(f"The earlier run recorded no checksums, so its files were moved to {aside}.")
        for file in self.ledgers:
            file.unlink(missing_ok=True)
        emptied = {folder for file in self.leaving for folder in file.relative_to(self.out).parents[:-1]}
        for folder in sorted(emptied, reverse=True):
            with suppress(OSError):  # something else is in it
                (self.out / folder).rmdir()
        return notes


def find_earlier_run(out: Path, existing: set[Path], overwrite: bool) -> EarlierRun:
    """Only files among `existing` count, wherever else a ledger may point."""
    run = EarlierRun(out, ledger.batch_ledgers(out))
    if not run.ledgers:
        return run
    with sole_writer(out):
        if not overwrite:
            raise DataError(
                f"{run.ledgers[-1]} exists. Choose another folder, or pass --overwrite to replace that run."
            )
        checksums = _read_ledgers(run)
    for file in existing:
        if _DRAFT.fullmatch(file.name):
            run.intact.add(file)
        elif file not in checksums:
            continue
        elif checksums[file] is None:
            run.unverified.add(file)
        elif ledger.is_as_written(file, checksums[file]) or not file.lstat().st_size:  # emptied by a power cut
            run.intact.add(file)
        else:
            run.changed.add(file)
    return run


def _read_ledgers(run: EarlierRun) -> dict[Path, str | None]:
    checksums: dict[Path, str | None] = {}
    marks = set()
    for line in (line for path in run.ledgers for line in ledger.read_lines(path)):
        checksums |= ledger.listed_files(line, run.out)
        run.finished_inputs.add(str(line.get("file")))
        marks.add("sha256" in line)
    run.has_checksums = all(marks) if marks else (run.out / ledger.JOURNALS).is_dir()
    return checksums


def existing_outputs(out: Path) -> set[Path]:
    folders = [out / name for name in FOLDERS.values()]
    return {file for folder in folders if folder.is_dir() for file in list_files(folder, hidden=True)}


@contextmanager
def sole_writer(out: Path) -> Iterator[None]:
    """Refuses a folder that a batch is still writing to, where the system can lock one."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(out, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems cannot
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise DataError(f"Another run is writing to {out}. Wait for it, or choose another folder.") from None
        yield
    finally:
        os.close(descriptor)
