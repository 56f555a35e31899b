"""Bounds on a request that uvicorn leaves out, and that no ASGI application is in a place to set."""

from typing import Any

from irispbt.service.deadlines import Deadline
from irispbt.service.upgrades import UpgradeDecliningProtocol

MAX_HEAD_BYTES = 64 * 1024


class BoundedProtocol(UpgradeDecliningProtocol):
    """Closes a connection whose request does not arrive in time, or whose head never ends."""

    def __init__(self, deadline: Deadline, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments)
        self._deadline = deadline
        self._arriving = False
        self._head_bytes: int | None = 0  # None once the head has ended

    @property
    def is_idle(self) -> bool:
        """Between requests, with every reply on its way."""
        return not (self._arriving or self.flow.write_paused) and (self.cycle is None or self.cycle.response_complete)

    def data_received(self, data: bytes) -> None:
        self._begin_arriving()  # the blank lines that may come before a request count as part of it
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes is not None and self._head_bytes > MAX_HEAD_BYTES:
            self.send_400_response("The request's headers are too large.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._begin_arriving()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._head_bytes = None

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._head_bytes = 0
        self._arriving = False
        self._time_idling()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._unset_keepalive_if_required()  # uvicorn's own timer knows nothing of the requests that are shed
        self._time_idling()

    def _begin_arriving(self) -> None:
        if not self._arriving:
            self._arriving = True
            self._deadline.allow_for_arrival()

    def _time_idling(self) -> None:
        if self._arriving:
            return
        if self.cycle is None or self.cycle.response_complete:
            self._deadline.allow_for_idling()
        else:
            self._deadline.lift()
