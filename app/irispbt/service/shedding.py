"""Answers `busy` before uvicorn sees a request, as in a flood there are ten refusals for every image segmented."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from irispbt.service.connections import BoundedProtocol
from irispbt.service.deadlines import Deadline
from irispbt.service.gateway import Gateway
from irispbt.service.heads import read_head
from irispbt.service.pacing import Pace

_READ_BYTES = 256 * 1024


@dataclass(frozen=True)
class Shared:
    """What a server's connections have in common. One buffer serves all, as each read is used before the next."""

    gateway: Gateway
    pace: Pace
    deadline_of: Callable[[asyncio.Transport], Deadline]
    buffer: bytearray = field(default_factory=lambda: bytearray(_READ_BYTES))


class SheddingProtocol(asyncio.BufferedProtocol):
    """Hands all else to uvicorn's protocol, which is made only when needed: that costs as much as a refusal."""

    def __init__(self, shared: Shared, **uvicorn_arguments: Any) -> None:
        self._shared = shared
        self._uvicorn_arguments = uvicorn_arguments
        self._open_connections = uvicorn_arguments["server_state"].connections  # uvicorn shuts these down
        self._http: BoundedProtocol | None = None
        self._unwanted_bytes = 0
        self._stays_open = True
        self._last_refusal = -math.inf
        self._held: tuple[bytes, asyncio.TimerHandle] | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._loop = asyncio.get_running_loop()
        self._transport = transport
        self._deadline = self._shared.deadline_of(transport)
        self._open_connections.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._open_connections.discard(self)
        self._deadline.close()
        if self._http:
            self._http.connection_lost(exc)

    def get_buffer(self, sizehint: int) -> bytearray:
        return self._shared.buffer

    def buffer_updated(self, nbytes: int) -> None:
        gateway, data, start = self._shared.gateway, self._shared.buffer, self._unwanted_bytes
        while start < nbytes and self._stays_open:
            self._send_held()  # replies must keep their requests' order
            may_shed = gateway.pool.full and (self._http is None or self._http.is_idle)
            head = read_head(data, start, nbytes) if may_shed else None
            if head is None or (refusal := gateway.refuse(head)) is None:
                self._unwanted_bytes = 0
                self._serve().data_received(memoryview(data)[start:nbytes].tobytes())
                return
            self._stays_open = head.keep_alive
            self._deadline.allow_for_arrival()
            self._send_in_turn(refusal)
            start += head.request_bytes
        self._unwanted_bytes = max(0, start - nbytes)
        if self._unwanted_bytes:
            return  # closing on an unread body would reset the connection and lose the refusal
        if self._stays_open:
            self._deadline.allow_for_idling()
        else:
            self._transport.close()

    def pause_writing(self) -> None:
        self._serve().pause_writing()

    def resume_writing(self) -> None:
        self._serve().resume_writing()

    def shutdown(self) -> None:
        self._send_held()
        self._serve().shutdown()

    def _serve(self) -> BoundedProtocol:
        if self._http is None:
            self._http = BoundedProtocol(self._deadline, **self._uvicorn_arguments)
            self._http.connection_made(self._transport)
            self._open_connections.discard(self._http)  # it hears of a shutdown through this one
        return self._http

    def _send_in_turn(self, refusal: bytes) -> None:
        delay = self._shared.pace.delay(self._loop.time(), self._last_refusal, self._shared.gateway.pool.finished)
        if delay and self._stays_open:
            self._held = refusal, self._loop.call_later(delay, self._send_held)
        else:
            self._send(refusal)

    def _send_held(self) -> None:
        if self._held is not None:
            (refusal, timer), self._held = self._held, None
            timer.cancel()
            self._send(refusal)

    def _send(self, refusal: bytes) -> None:
        self._last_refusal = self._loop.time()
        if not self._transport.is_closing():
            self._transport.write(refusal)
