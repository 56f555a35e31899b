"""A batch spread over worker processes, with its progress bar, results.jsonl and summary."""

import json
import math
import os
import signal
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import parent_process
from pathlib import Path

from tqdm import tqdm

from irispbt.batch.planning import RESULTS, Job
from irispbt.batch.worker import Line, Settings, segment_file
from irispbt.errors import IrisError
from irispbt.wire import FAILED

# Enough that handing them over costs little, and few enough that Ctrl-C is obeyed at once.
_FILES_PER_TASK = 8
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class Summary:
    results: Path
    unfinished: int
    segmented: int = 0
    acceptable: int = 0
    issues: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    first_files: dict[str, str] = field(default_factory=dict)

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

    def __str__(self) -> str:
        lines = [f"Segmented {self.segmented}, of which {self.acceptable} of acceptable quality."]
        lines += [f"{number:7} {code}" for code, number in self.issues.most_common()]
        lines += [f"Refused {self.problems.total()}."]
        lines += [f"{n:7} {cause}, such as {self.first_files[cause]}" for cause, n in self.problems.most_common()]
        if self.unfinished:
            lines.append(f"Interrupted, with {self.unfinished} files not read.")
        return "\n".join([*lines, f"Results are in {self.results}."])


def run_batch(jobs: list[Job], settings: Settings, workers: int) -> Summary:
    """Lines keep the order of the jobs. After Ctrl-C the files in hand are finished, so each output has its line."""
    summary = Summary(settings.out / RESULTS, unfinished=len(jobs))
    size = min(_FILES_PER_TASK, math.ceil(len(jobs) / workers))
    shares = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    with _stop_requests() as stop, summary.results.open("x", encoding="utf-8") as results:
        pool = ProcessPoolExecutor(min(workers, len(shares)), initializer=_start_worker)
        try:
            tasks = [pool.submit(_segment_files, share, settings) for share in shares]
            with tqdm(total=len(jobs), unit="file", disable=None) as progress:
                for share in shares:
                    if stop.is_set():
                        pool.shutdown(cancel_futures=True)
                    if (task := tasks.pop(0)).cancelled():
                        continue
                    for line in task.result():
                        results.write(json.dumps(line) + "\n")
                        results.flush()
                        summary.add(line)
                    summary.unfinished -= len(share)
                    progress.update(len(share))
        except BrokenProcessPool:
            first = jobs[-summary.unfinished].file
            raise IrisError(
                f"A worker was killed at or soon after {first}. If memory ran out, lower --workers."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)
    return summary


def _segment_files(jobs: list[Job], settings: Settings) -> list[Line]:
    return [line for job in jobs for line in segment_file(job, settings)]


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    stop = threading.Event()
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in _STOP_SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _start_worker() -> None:
    # Ctrl-C reaches every process of the terminal's job, but only the parent decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
