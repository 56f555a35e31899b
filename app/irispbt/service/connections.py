"""Bounds on a connection that uvicorn leaves out, and that no ASGI application is in a place to set."""

import asyncio
from typing import Any

from irispbt.service.shedding import SheddingProtocol

MAX_HEAD_BYTES = 64 * 1024


class BoundedProtocol(SheddingProtocol):
    """Closes a connection whose request has not arrived within `deadline` seconds, or whose head never ends."""

    def __init__(self, deadline: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._arrival_seconds = deadline
        self._arrival_timer: asyncio.TimerHandle | None = None
        self._arriving = True
        self._head_bytes: int | None = 0  # None once the head has ended

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_timer()

    def data_received(self, data: bytes) -> None:
        self._arriving = True
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes is not None and self._head_bytes > MAX_HEAD_BYTES:
            self.send_400_response("The request's headers are too large.")
        elif self._arriving:
            self._start_timer()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._arriving = True

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._head_bytes = None

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._head_bytes = 0
        self._arriving = False
        self._stop_timer()

    def _start_timer(self) -> None:
        if self._arrival_timer is None:
            self._arrival_timer = self.loop.call_later(self._arrival_seconds, self.transport.abort)

    def _stop_timer(self) -> None:
        if self._arrival_timer is not None:
            self._arrival_timer.cancel()
            self._arrival_timer = None
