"""A batch spread over workers, with its progress bar and results.jsonl."""

import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path

from tqdm import tqdm

from irispbt.batch.earlier_run import sole_writer
from irispbt.batch.inputs import samples_of
from irispbt.batch.options import BatchOptions
from irispbt.batch.planning import BatchPlan
from irispbt.batch.report import BatchReport
from irispbt.batch.resuming import keep_finished_lines, record_options
from irispbt.batch.table import write_results_table
from irispbt.batch.worker import segment_files
from irispbt.batch.workers import Workers, open_workers
from irispbt.batch.writing import remove_drafts
from irispbt.ledger import JOURNALS, RESULTS, Line, append_lines, read_lines

_LINES_PER_WRITE = 256
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_batch(plan: BatchPlan, options: BatchOptions, processes: int, cluster: str | None = None) -> BatchReport:
    """Lines keep the order of the inputs. After Ctrl-C the files in hand are finished, so each output has its line."""
    out, summary, progress = options.out, BatchReport(len(plan.files)), plan.earlier_run.progress
    out.mkdir(parents=True, exist_ok=True)
    with (
        sole_writer(out),
        open_workers(min(processes, len(plan.files) or 1), cluster, [out, *samples_of(plan.files)]) as workers,
    ):
        summary.notes = plan.earlier_run.clear()
        (out / JOURNALS).mkdir(exist_ok=True)
        record_options(options)
        if progress.inputs:
            keep_finished_lines(out / RESULTS, progress, summary.add)
            summary.notes.append(f"{len(progress.inputs)} files were finished before.")
        else:
            (out / RESULTS).touch(exist_ok=False)
        _segment_all(plan, options, workers, summary)
        remove_drafts(out)
        summary.results = [out / RESULTS, write_results_table(out, options.include)]
        shutil.rmtree(out / JOURNALS)  # not after a failure, when results.jsonl may lack some outputs
    return summary


def _segment_all(plan: BatchPlan, options: BatchOptions, workers: Workers, summary: BatchReport) -> None:
    with _stop_requests() as stop, tqdm(total=len(plan.files), unit="file", disable=None) as progress:
        shares = takewhile(lambda _: not stop.is_set(), workers.shares(len(plan.files)))
        tasks = (list(zip(plan.files[share], plan.names[share], strict=True)) for share in shares)
        for results in workers.in_order(partial(segment_files, options=options), tasks):
            for lines in _batches(results):
                append_lines(options.out / RESULTS, lines)
                for line in lines:
                    summary.add(line)
            summary.unfinished -= len(results)
            progress.update(len(results))


def _batches(results: list[list[Line] | Path]) -> Iterator[list[Line]]:
    """A video's lines are read back a few at a time, so that memory does not grow with the clip."""
    lines = chain.from_iterable(read_lines(part) if isinstance(part, Path) else part for part in results)
    while batch := list(islice(lines, _LINES_PER_WRITE)):
        yield batch


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    stop = threading.Event()
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in _STOP_SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
