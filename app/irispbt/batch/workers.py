"""Work handed out a little at a time, to this machine's processes or to a cluster's."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from multiprocessing import get_context, parent_process
from pathlib import Path

from tqdm import tqdm

from irispbt.errors import IrisError
lazy from irispbt.batch.cluster import cluster_workers

_FILES_PER_TASK = 8  # enough that handing them over costs little, and few enough that Ctrl-C is obeyed at once
_START = "fork" if sys.platform == "linux" else "spawn"  # a forked worker has its parent's kernels already
_RUNNING_PER_WORKER = 3
_WAITING_PER_WORKER = 200  # outcomes that are held while an earlier task, such as a long video, goes on


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: Callable[[], int]
    """A cluster may grow or shrink."""
    files_per_task: int = _FILES_PER_TASK

    def shares(self, files: int) -> Iterator[slice]:
        size = max(1, min(self.files_per_task, -(-files // self.count())))
        return (slice(start, start + size) for start in range(0, files, size))

    def in_order[Task, Outcome](self, work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """As `Executor.map`, but it takes a task only when a worker is nearly free, so memory does not grow."""
        tasks, running = iter(tasks), set[Future[Outcome]]()
        handed_out: deque[Future[Outcome]] = deque()
        while True:
            count = self.count()
            room = min(_RUNNING_PER_WORKER * count - len(running), _WAITING_PER_WORKER * count - len(handed_out))
            for task in islice(tasks, max(room, not handed_out)):
                handed_out.append(self.executor.submit(work, task))
                running.add(handed_out[-1])
            if not handed_out:
                return
            running = wait(running, return_when=FIRST_COMPLETED).not_done
            while handed_out and handed_out[0] not in running:
                yield handed_out.popleft().result()


@contextmanager
def open_workers(count: int, cluster: str | None, shared: Iterable[Path]) -> Iterator[Workers]:
    """A cluster's workers must be able to reach the `shared` paths."""
    tqdm.set_lock(threading.RLock())  # its own is shared between processes, and so starts one more to look after it
    if cluster:
        with cluster_workers(cluster, tuple(path.absolute() for path in shared)) as workers:
            yield workers
        return
    pool = ProcessPoolExecutor(count, get_context(_START), _start_worker)
    try:
        yield Workers(pool, lambda: count)
    except BrokenProcessPool:
        raise IrisError("A worker was killed. If memory ran out, lower --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    # Ctrl-C reaches every process of the terminal's job, but only the parent decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
