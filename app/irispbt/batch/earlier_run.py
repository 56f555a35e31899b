"""What is in an output folder already, and which of it a run may delete. Files go by their names within it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from irispbt import ledger
from irispbt.batch import table
from irispbt.batch.resuming import Progress
from irispbt.errors import DataError
from irispbt.formats.listing import walk_files
from irispbt.outputs.table import FOLDERS

_DRAFT = re.compile(r"/\.[0-9a-f]+\.part$")


@dataclass
class EarlierRun:
    out: Path
    ledgers: list[Path]
    progress: Progress
    """What is kept of it."""
    others: set[str]
    """No ledger lists them, so left where they are."""
    intact: set[str] = field(default_factory=set)
    """As the run left them, so deleted."""
    changed: set[str] = field(default_factory=set)
    """Edited since, so left where they are."""
    unverified: set[str] = field(default_factory=set)
    """Written without a checksum, so moved aside."""
    has_checksums: bool = True

    def leaving(self) -> Iterator[str]:
        return chain(self.intact, self.unverified, (os.path.relpath(path, self.out) for path in self.ledgers))

    def staying(self) -> Iterator[str]:
        return chain(self.others, self.changed, self.progress.outputs)

    def adopt(self, unlisted: set[str]) -> None:
        self.others -= unlisted
        self.unverified |= unlisted

    def clear(self) -> list[str]:
        """Returns a note on what was spared. The ledgers go last, so a stop midway loses track of nothing."""
        out, notes = self.out, []
        if self.changed:
            notes.append(f"Kept {len(self.changed)} files that were edited since, such as {out / min(self.changed)}.")
        for name in self.intact:
            (out / name).unlink(missing_ok=True)
        if not self.has_checksums:
            aside = ledger.move_aside(chain(map(out.joinpath, self.unverified), self.ledgers), out)
            notes.append(f"The earlier run recorded no checksums, so its files were moved to {aside}.")
        for file in self.ledgers:
            if not (self.progress.inputs and file.parent == out):
                file.unlink(missing_ok=True)
        holders = {os.path.dirname(name) for name in chain(self.intact, self.unverified)} - {""}
        for folder in sorted({up for name in holders for up in (Path(name), *Path(name).parents[:-1])}, reverse=True):
            with suppress(OSError):  # something else is in it
                (out / folder).rmdir()
        return notes


def find_earlier_run(out: Path, progress: Progress) -> EarlierRun:
    """Only files in the outputs' own places count, wherever else a ledger may point."""
    ledgers, existing = ledger.batch_ledgers(out), {name for name in _existing(out) if name not in progress.outputs}
    run = EarlierRun(out, [*ledgers, *out.glob(ledger.RUN)], progress, existing)
    run.intact = set(filter(_DRAFT.search, existing)) if ledgers else set()
    marks = set()
    for line in chain.from_iterable(map(ledger.read_lines, run.ledgers)):
        marks.add("sha256" in line)
        for name, sha256 in ledger.listed_files(line):
            if name in existing and name not in run.intact:
                if sha256 is None:
                    run.unverified.add(name)
                elif ledger.is_as_written(out / name, sha256) or not (out / name).lstat().st_size:  # a power cut
                    run.intact.add(name)
                else:
                    run.changed.add(name)
    run.changed -= run.intact
    run.others.difference_update(run.intact, run.changed, run.unverified)
    run.has_checksums = all(marks) if marks or not ledgers else (out / ledger.JOURNALS).is_dir()
    return run


def _existing(out: Path) -> Iterator[str]:
    yield from (path.name for path in out.glob(table.NAMES))
    for name in FOLDERS.values():
        if (out / name).is_dir():
            start = len(str(out / name))
            yield from (name + file[start:].replace(os.sep, "/") for file in walk_files(out / name, hidden=True))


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
