"""A batch spread over worker processes, with its progress bar, results.jsonl and summary."""

import math
import os
import shutil
import signal
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from multiprocessing import parent_process
from pathlib import Path

from tqdm import tqdm

from irispbt.batch.earlier_run import sole_writer
from irispbt.batch.options import BatchOptions
from irispbt.batch.planning import BatchPlan, InputFile
from irispbt.batch.worker import segment_file
from irispbt.errors import IrisError
from irispbt.ledger import JOURNALS, RESULTS, Line, append_lines, read_lines
from irispbt.wire import FAILED

# Enough that handing them over costs little, and few enough that Ctrl-C is obeyed at once.
_FILES_PER_TASK = 8
_LINES_PER_WRITE = 256
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class BatchReport:
    results: Path
    unfinished: int
    segmented: int = 0
    acceptable: int = 0
    issues: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    first_files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return FAILED in self.problems

    def add(self, line: Line) -> None:
        if problem := line.get("problem"):
            cause = f"{problem['code']} ({problem['reason']})" if "reason" in problem else problem["code"]
            self.problems[cause] += 1
            self.first_files.setdefault(cause, f"{line['file']!r}: {problem['detail']}")
        else:
            self.segmented += 1
            self.acceptable += line["quality"]["acceptable"]
            self.issues.update(issue["code"] for issue in line["quality"]["issues"])
            self.warnings.update(warning["code"] for warning in line["quality"]["warnings"])

    def __str__(self) -> str:
        lines = [f"Segmented {self.segmented}, of which {self.acceptable} of acceptable quality."]
        lines += [f"{number:7} {code}" for code, number in self.issues.most_common()]
        lines += [f"{number:7} {code}, as a warning" for code, number in self.warnings.most_common()]
        lines += [f"Refused {self.problems.total()}."]
        lines += [f"{n:7} {cause}, such as {self.first_files[cause]}" for cause, n in self.problems.most_common()]
        if self.unfinished:
            lines.append(f"Interrupted, with {self.unfinished} files not read.")
        return "\n".join([*lines, *self.notes, f"Results are in {self.results}."])


def run_batch(plan: BatchPlan, options: BatchOptions, workers: int) -> BatchReport:
    """Lines keep the order of the inputs. After Ctrl-C the files in hand are finished, so each output has its line."""
    summary = BatchReport(options.out / RESULTS, unfinished=len(plan.inputs))
    options.out.mkdir(parents=True, exist_ok=True)
    with sole_writer(options.out):
        summary.notes = plan.earlier_run.clear()
        (options.out / JOURNALS).mkdir(exist_ok=True)
        summary.results.touch(exist_ok=False)
        _run_workers(plan.inputs, options, workers, summary)
        shutil.rmtree(options.out / JOURNALS)  # not after a failure, when results.jsonl may lack some outputs
    return summary


def _run_workers(inputs: list[InputFile], options: BatchOptions, workers: int, summary: BatchReport) -> None:
    size = min(_FILES_PER_TASK, math.ceil(len(inputs) / workers))
    shares = [inputs[start : start + size] for start in range(0, len(inputs), size)]
    with _stop_requests() as stop:
        pool = ProcessPoolExecutor(min(workers, len(shares)), initializer=start_worker)
        try:
            tasks = [pool.submit(_segment_files, share, options) for share in shares]
            with tqdm(total=len(inputs), unit="file", disable=None) as progress:
                for share in shares:
                    if stop.is_set():
                        pool.shutdown(cancel_futures=True)
                    if (task := tasks.pop(0)).cancelled():
                        continue
                    for lines in _batches(task.result()):
                        append_lines(summary.results, lines)
                        for line in lines:
                            summary.add(line)
                    summary.unfinished -= len(share)
                    progress.update(len(share))
        except BrokenProcessPool:
            first = inputs[-summary.unfinished].path
            raise IrisError(
                f"A worker was killed at or soon after {first}. If memory ran out, lower --workers."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _segment_files(files: list[InputFile], options: BatchOptions) -> list[list[Line] | Path]:
    return [segment_file(file, options) for file in files]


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


def start_worker() -> None:
    # Ctrl-C reaches every process of the terminal's job, but only the parent decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
