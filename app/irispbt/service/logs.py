"""The log: one JSON object a line. Requests go to standard output, all else to standard error."""

import asyncio
import faulthandler
import logging
import os
import sys
import time
import traceback
from datetime import UTC, datetime
from pathlib import Path

from pydantic_core import to_json

_FLUSH_SECONDS = 0.05


class RequestLog:
    """Lines are formatted and written in batches, which under load costs a fraction of writing each."""

    def __init__(self) -> None:
        self._stream = sys.stdout
        self._entries: list[tuple[float, dict[str, object]]] = []

    def add(self, fields: dict[str, object]) -> None:
        if not self._entries:
            asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self.flush)
        self._entries.append((time.time(), fields))

    def flush(self) -> None:
        entries, self._entries = self._entries, []
        if entries:
            self._stream.write("".join(f"{_line(*entry)}\n" for entry in entries))
            self._stream.flush()


class WorkerError(Exception):
    """A bug in a worker process. Its one argument is the description made there, as a traceback cannot be sent."""


def describe_failure(error: BaseException) -> dict[str, object]:
    """Where a bug struck, without the exception's message, which could quote an upload."""
    if isinstance(error, WorkerError):
        return dict(error.args[0])
    frames = traceback.walk_tb(error.__traceback__)
    return {
        "exception": type(error).__name__,
        "traceback": [f"{Path(frame.f_code.co_filename).name}:{line} {frame.f_code.co_name}" for frame, line in frames],
    }


def configure_logging() -> None:
    """Passes on the server's own messages alone: the form parser's and the image readers' quote what they read."""
    _silence_c_libraries()
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    handler.addFilter(lambda record: record.name.startswith(("uvicorn.error", "irispbt.")))
    logging.basicConfig(handlers=[handler], level=logging.INFO)
    logging.captureWarnings(True)


def _silence_c_libraries() -> None:
    """libpng and libjpeg print parts of a damaged file straight to descriptor 2, so Python moves to a copy of it."""
    descriptor = sys.stderr.fileno()
    sys.stderr = os.fdopen(os.dup(descriptor), "w", buffering=1, errors="backslashreplace")
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)
    faulthandler.enable(sys.stderr)  # so that a crash in compiled code still says where it was


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        failure = describe_failure(record.exc_info[1]) if record.exc_info and record.exc_info[1] else {}
        return _line(record.created, {"level": record.levelname.lower(), "message": record.getMessage(), **failure})


def _line(moment: float, fields: dict[str, object]) -> str:
    return to_json({"time": datetime.fromtimestamp(moment, UTC), **fields}).decode()
