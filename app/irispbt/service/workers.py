"""Worker processes under gunicorn, which replaces one that dies or hangs. They share the model and the kernels."""

import faulthandler
import gc
import logging
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from gunicorn import arbiter, glogging  # type: ignore
from gunicorn.app.base import BaseApplication  # type: ignore
from gunicorn.workers.base import Worker  # type: ignore

from irispbt.service.holdings import Holdings
from irispbt.service.listening import create_server, graceful_seconds, listen
from irispbt.service.process import forbid_core_dumps, return_free_pages
from irispbt.service.settings import Settings
from irispbt.service.warming import warm_up_on_two_cores

_SILENT_SECONDS = 12  # without a heartbeat, before a worker is killed
_SPARE_ROWS = 16  # for the workers that SIGTTIN adds
_YOUNG_OBJECTS = 10_000  # more than a full queue's requests hold, or the collector would walk them as it fills
_IN_MEMORY = "/dev/shm"  # writable even in a container with a read-only root


def supervise(settings: Settings) -> None:
    forbid_core_dumps()
    with _temporary_folder() as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)  # read as prometheus_client is imported
        from irispbt.service.app import build_app, load_segmenter

        segmenter = load_segmenter(settings)
        warm_up_on_two_cores(segmenter)
        return_free_pages()
        # Else each full collection would walk numba's many objects, and so copy them into each worker.
        gc.freeze()
        gc.set_threshold(_YOUNG_OBJECTS)
        holdings = Holdings(2 * settings.workers + _SPARE_ROWS)  # on SIGHUP, new workers start before the old ones end
        _Arbiter(
            _Application(settings, holdings, folder, lambda: build_app(settings, segmenter, holdings, folder))
        ).run()


@contextmanager
def _temporary_folder() -> Iterator[Path]:
    """For the counters and the heartbeats. A worker leaves this block too, and then only an orphan removes it."""
    owner = os.getpid()
    folder = tempfile.mkdtemp(prefix="irispbt-", dir=_IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else None)
    try:
        yield Path(folder)
    finally:
        if os.getppid() != owner:
            shutil.rmtree(folder, ignore_errors=True)


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, holdings: Holdings, folder: Path, build: Callable[[], FastAPI]) -> None:
        self.settings, self._holdings, self.load = settings, holdings, build
        self._options = {
            "bind": f"fd://{listen(settings).detach()}",
            "workers": settings.workers,
            "worker_class": _Worker,
            "worker_tmp_dir": str(folder),
            "timeout": _SILENT_SECONDS,
            "graceful_timeout": graceful_seconds(settings) + 1,
            "logger_class": _Logger,
            "control_socket_disable": True,
            "pre_fork": self._assign_row,
            "child_exit": lambda _, worker: holdings.clear(worker.row),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def _assign_row(self, supervisor: Any, worker: Any) -> None:
        free = set(range(self._holdings.rows)) - {other.row for other in supervisor.WORKERS.values()}
        worker.row = self._holdings.row = min(free)


class _Worker(Worker):  # type: ignore[misc]
    def run(self) -> None:
        # A worker that crashes, or is aborted for hanging, says where it was.
        signal.signal(signal.SIGABRT, signal.SIG_DFL)
        faulthandler.enable(sys.stderr)
        server = create_server(self.wsgi, self.app.settings)

        async def heartbeat() -> None:
            server.should_exit |= os.getppid() != self.ppid or not self.alive
            if not self.wsgi.state.service.admission.has_hung:
                self.notify()

        server.config.callback_notify, server.config.timeout_notify = heartbeat, 0
        server.run([socket.socket(fileno=listener.detach()) for listener in self.sockets])


class _Arbiter(arbiter.Arbiter):  # type: ignore[misc]
    def handle_term(self) -> None:
        self.kill_workers(signal.SIGCONT)  # a stopped worker would not hear of it
        super().handle_term()

    handle_int = handle_term  # Ctrl-C too finishes the accepted requests


class _Logger(glogging.Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        """Leaves the messages to the root logger."""
        self.loglevel, self.error_log.propagate = logging.INFO, True
