"""When a connection is to be cut off."""

import asyncio
import math


class Deadline:
    """One timer that looks at a moving time, which costs less than a timer for each request."""

    def __init__(self, transport: asyncio.Transport, arrival_seconds: float, idle_seconds: float) -> None:
        self._transport = transport
        self._arrival_seconds = arrival_seconds
        self._idle_seconds = idle_seconds
        self._loop = asyncio.get_running_loop()
        self.allow_for_arrival()
        self._check()

    def allow_for_arrival(self) -> None:
        self._time = self._loop.time() + self._arrival_seconds

    def allow_for_idling(self) -> None:
        self._time = self._loop.time() + self._idle_seconds

    def lift(self) -> None:
        self._time = math.inf

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        if (left := self._time - self._loop.time()) > 0:
            self._timer = self._loop.call_later(min(left, self._arrival_seconds), self._check)
        else:
            self._transport.abort()
