"""How long the service takes to replace its workers."""

import os
import signal
import time
from collections.abc import Iterator

from benchmarks.speed.figure import Figure
from benchmarks.speed.processes import children
from benchmarks.speed.server import Server


def recovery(server: Server) -> Iterator[Figure]:
    for fate, number in (("killed", signal.SIGKILL), ("stopped", signal.SIGSTOP)):
        start = time.perf_counter()
        for worker in children(server.pid):
            os.kill(worker, number)
        server.ask("GET", "/health")  # it waits in the listening socket for a new worker
        yield Figure(f"every worker {fate}: healthy again", time.perf_counter() - start, "s", at_most=30)
        time.sleep(1)  # for the other new workers to start
