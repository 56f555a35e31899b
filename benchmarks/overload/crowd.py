"""Many clients that post one image, and a check of every reply.

They may share the service's cores, so each request must cost them little: wrk's pauses cost more than a refusal does.
"""

import os
import random
import re
import select
import socket
from dataclasses import dataclass, field
from time import perf_counter, sleep

from benchmarks.speed.server import HOST

_SETTLING_SECONDS = 0.5  # for the queue to fill; replies in this time are checked but not counted
_PATIENCE_SECONDS = 10
_TICK_SECONDS = 0.001
_HEAD = b"POST /segment HTTP/1.1\r\nHost: %b\r\nUser-Agent: crowd\r\nAccept: */*\r\nContent-Length: %d\r\n\r\n"
_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass(frozen=True)
class Habits:
    steady_clients: int = 0
    """Each sends its next request as soon as it has a reply, whatever Retry-After says."""
    arrivals_per_second: float = 0
    """Requests at random moments, however the service is keeping up."""
    reconnects: bool = False


@dataclass
class Tally:
    good: int = 0
    failed: int = 0
    busy_seconds: list[float] = field(default_factory=list)


def post_for(seconds: float, port: int, image: bytes, right_reply: bytes, habits: Habits) -> Tally:
    crowd = _Crowd(port, image, right_reply, habits, seconds)
    try:
        return crowd.run()
    finally:
        crowd.leave()


class _Crowd:
    def __init__(self, port: int, image: bytes, right_reply: bytes, habits: Habits, seconds: float) -> None:
        self._port, self._right_reply, self._habits = port, right_reply, habits
        self._request = os.memfd_create("request")  # sendfile then copies nothing
        self._request_size = os.write(self._request, _HEAD % (HOST.encode(), len(image)) + image)
        self._poll = select.epoll()
        self._idle: list[int] = []
        self._waiting: dict[int, tuple[float, bytes]] = {}  # when each request was due, and its reply so far
        self._start = perf_counter() + _SETTLING_SECONDS
        self._end = self._start + seconds
        self._tally = Tally()

    def run(self) -> Tally:
        for _ in range(self._habits.steady_clients):
            self._post(perf_counter())
        rate, chance = self._habits.arrivals_per_second, random.Random(1)
        due = perf_counter() if rate else self._end
        while (now := perf_counter()) < self._end:
            while due <= now:
                self._post(now)
                due += chance.expovariate(rate)
            if rate:
                sleep(_TICK_SECONDS)  # waking for each reply would cost more
            self._read_replies(0 if rate else self._end - now)
        while self._waiting and (left := self._end + _PATIENCE_SECONDS - perf_counter()) > 0:
            self._read_replies(left)
        self._tally.failed += len(self._waiting)
        return self._tally

    def leave(self) -> None:
        for descriptor in (self._request, *self._idle, *self._waiting):
            os.close(descriptor)
        self._poll.close()

    def _post(self, now: float) -> None:
        connection = self._idle.pop() if self._idle else self._connect()
        self._waiting[connection] = now, b""
        if os.sendfile(connection, self._request, 0, self._request_size) != self._request_size:
            raise SystemExit("A request was cut short.")

    def _connect(self) -> int:
        connection = socket.socket()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.connect((HOST, self._port))
        self._poll.register(connection, select.EPOLLIN)
        return connection.detach()

    def _read_replies(self, timeout: float) -> None:
        for connection, _ in self._poll.poll(timeout):
            sent, reply = self._waiting.pop(connection)
            more = os.read(connection, 1 << 16)
            head, ended, body = (reply + more).partition(b"\r\n\r\n")
            if more and not (ended and len(body) >= int(_LENGTH.search(head)[1])):
                self._waiting[connection] = sent, reply + more
                continue
            now = perf_counter()
            self._count(head, body, sent, now)
            if self._habits.reconnects or not more:
                os.close(connection)
            else:
                self._idle.append(connection)
            if self._habits.steady_clients and now < self._end:
                self._post(now)

    def _count(self, head: bytes, body: bytes, sent: float, now: float) -> None:
        counts = self._start <= now < self._end
        if head.startswith(b"HTTP/1.1 200") and body == self._right_reply:
            self._tally.good += counts
        elif not (head.startswith(b"HTTP/1.1 503") and b"retry-after: " in head and b'"busy"' in body):
            self._tally.failed += 1
        elif counts:
            self._tally.busy_seconds.append(now - sent)
