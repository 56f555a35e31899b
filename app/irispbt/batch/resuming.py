"""How far a stopped run got, and whether this one may go on from there."""

import os
from collections.abc import Callable, Set
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from irispbt import ledger
from irispbt.batch.options import BatchOptions
from irispbt.errors import DataError
from irispbt.formats.atomic import replacing
from irispbt.wire import FAILED


class Progress(NamedTuple):
    inputs: Set[str]
    """Those that are finished."""
    outputs: Set[str]
    """Theirs."""


NOTHING_DONE = Progress(frozenset(), frozenset())


def record_options(options: BatchOptions) -> None:
    with replacing(options.out / ledger.RUN) as file:
        file.write(ledger.as_text([{"outputs": {}, "sha256": {}, "options": options.as_recorded()}]))


def find_progress(options: BatchOptions) -> Progress:
    """A file is not finished if an output of it failed or is lost, or if the stop may have fallen among its lines."""
    out, results = options.out, options.out / ledger.RESULTS
    if not (results.exists() and results.stat().st_size):
        return NOTHING_DONE
    _check_same_options(options)
    inputs, outputs = set[str](), set[str]()
    file, written = "", list[str]()
    for file, lines in groupby(ledger.read_lines(results), itemgetter("file")):
        written, has_failed = [], False
        for line in lines:
            written += line["outputs"].values()
            has_failed |= line.get("problem", {}).get("code") == FAILED
        if not has_failed and all(_has_content(os.path.join(out, name)) for name in written):
            inputs.add(file)
            outputs.update(written)
    if (out / ledger.JOURNALS).exists():
        inputs.discard(file)
        outputs.difference_update(written)
    return Progress(inputs, outputs)


def _has_content(file: str) -> bool:
    """A power cut may leave a file empty."""
    return os.path.isfile(file) and os.path.getsize(file) > 0


def _check_same_options(options: BatchOptions) -> None:
    record, advice = options.out / ledger.RUN, "Pass --overwrite to start again, or choose another folder."
    then = next(ledger.read_lines(record), {}).get("options") if record.exists() else None
    if then is None:
        raise DataError(f"The run in {options.out} did not record its options, so it cannot be resumed. {advice}")
    for name, now in sorted(options.as_recorded().items()):
        if then.get(name) != now:
            raise DataError(f"The run in {options.out} had {name} {then.get(name)!r}, and not {now!r}. {advice}")


def check_same_inputs(progress: Progress, files: list[str], out: Path) -> None:
    """Under another spelling of their paths, finished files would be read again and listed twice."""
    if progress.inputs and (gone := progress.inputs - set(files)):
        raise DataError(
            f"The run in {out} read {min(gone)}, which is not among these files. "
            "Give the same paths from the same folder, or pass --overwrite to start again."
        )


def keep_finished_lines(results: Path, progress: Progress, count: Callable[[ledger.Line], None]) -> None:
    with replacing(results) as file:
        for line in ledger.read_lines(results):
            if line["file"] in progress.inputs:
                file.write(ledger.as_text([line]))
                count(line)
