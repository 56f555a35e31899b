"""The log: one JSON object a line. Requests go to standard output, all else to standard error."""

import atexit
import logging
import os
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import cv2
from pydantic_core import to_json

_MOST_WAITING_LINES = 2000
_GATHER_SECONDS = 0.02  # a write for each line would cost more than the line
_FLUSH_SECONDS = 1
_ATOMIC_BYTES = 4096  # Linux keeps a write of this size to a pipe whole, so the workers' lines never mix
_MOST_FRAMES = 30


class LineWriter:
    """Writes on a thread of its own. If nobody reads the log, lines are dropped and the service goes on."""

    def __init__(self, descriptor: int, on_drop: Callable[[int], object] = lambda _: None) -> None:
        self._descriptor = descriptor
        self._on_drop = on_drop
        self._lines: deque[bytes] = deque()
        self._process: int | None = None

    def write(self, **fields: object) -> None:
        if self._process != os.getpid():  # a thread does not survive a fork
            self._process, self._lines, self._arrived = os.getpid(), deque(), threading.Event()
            threading.Thread(target=self._write_for_ever, name="log", daemon=True).start()
            atexit.register(self.flush)
        if len(self._lines) < _MOST_WAITING_LINES:
            self._lines.append(to_json({"time": datetime.now(UTC), **fields}) + b"\n")
            self._arrived.set()
        else:
            self._on_drop(1)

    def flush(self) -> None:
        deadline = time.monotonic() + _FLUSH_SECONDS
        while self._lines and time.monotonic() < deadline:
            time.sleep(_GATHER_SECONDS)

    def _write_for_ever(self) -> None:
        while self._arrived.wait():
            time.sleep(_GATHER_SECONDS)
            self._arrived.clear()
            while self._lines:
                self._write_some()

    def _write_some(self) -> None:
        text, count = self._lines[0], 1
        while count < len(self._lines) and len(text) + len(self._lines[count]) <= _ATOMIC_BYTES:
            text, count = text + self._lines[count], count + 1
        try:
            os.write(self._descriptor, text)
        except OSError:
            self._on_drop(count)
        for _ in range(count):  # only now, so that `flush` waits for the write
            self._lines.popleft()


def describe_failure(error: BaseException) -> dict[str, object]:
    """Where a bug struck, without the exception's message, which could quote an upload."""
    frames = list(traceback.walk_tb(error.__traceback__))[-_MOST_FRAMES:]
    return {
        "exception": type(error).__name__,
        "traceback": [f"{Path(frame.f_code.co_filename).name}:{line} {frame.f_code.co_name}" for frame, line in frames],
    }


def silence_decoders() -> None:
    """Their messages quote what they read."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    for name in ("python_multipart", "PIL", "tifffile", "imagecodecs"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def configure_logging() -> None:
    """For a process that is all ours. Passes on the server's own messages alone."""
    # libpng and libjpeg print parts of a damaged file straight to descriptor 2, so Python moves to a copy of it.
    descriptor = sys.stderr.fileno()
    sys.stderr = os.fdopen(os.dup(descriptor), "w", buffering=1, errors="backslashreplace")
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)
    logging.basicConfig(handlers=[_ServerMessages(LineWriter(sys.stderr.fileno()))], level=logging.INFO)
    logging.captureWarnings(True)


class _ServerMessages(logging.Handler):
    def __init__(self, writer: LineWriter) -> None:
        super().__init__()
        self._writer = writer

    def emit(self, record: logging.LogRecord) -> None:
        # uvicorn's warnings are about single requests, such as each one that offers HTTP/2.
        if record.name == "uvicorn.error" and record.levelno == logging.WARNING:
            return
        if record.name.startswith(("uvicorn.error", "gunicorn.error", "irispbt.")):
            failure = describe_failure(record.exc_info[1]) if record.exc_info and record.exc_info[1] else {}
            self._writer.write(level=record.levelname.lower(), message=record.getMessage(), **failure)
