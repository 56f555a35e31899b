"""Many kept-alive clients that post one image and never pause, and a check of every reply, which wrk cannot make."""

import asyncio
import re
from dataclasses import dataclass, field
from time import perf_counter

import uvloop

from benchmarks.speed.server import HOST

SETTLING_SECONDS = 1.5
"""For all to connect and the queue to fill. Replies in this time are checked but not counted."""
_PATIENCE_SECONDS = 10
_HEAD = b"POST /segment HTTP/1.1\r\nHost: %b\r\nUser-Agent: crowd\r\nAccept: */*\r\nContent-Length: %d\r\n\r\n"
_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass
class Tally:
    good: int = 0
    failed: int = 0
    busy_seconds: list[float] = field(default_factory=list)


def post_for(seconds: float, port: int, image: bytes, right_reply: bytes, clients: int) -> Tally:
    request, tally = _HEAD % (HOST.encode(), len(image)) + image, Tally()
    start = perf_counter() + SETTLING_SECONDS
    end = start + seconds

    async def post_until_closed() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        head = b""
        try:
            while b"connection: close" not in head and (sent := perf_counter()) < end:
                writer.write(request)
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                body = await reader.readexactly(int(_LENGTH.search(head)[1]))
                counts = start <= (now := perf_counter()) < end
                if head.startswith(b"http/1.1 200") and body == right_reply:
                    tally.good += counts
                elif not (head.startswith(b"http/1.1 503") and b"retry-after: " in head and b'"busy"' in body):
                    tally.failed += 1
                elif counts:
                    tally.busy_seconds.append(now - sent)
        finally:
            writer.close()

    async def client() -> None:
        async with asyncio.timeout(SETTLING_SECONDS + seconds + _PATIENCE_SECONDS):
            while perf_counter() < end:
                await post_until_closed()

    async def crowd() -> None:
        outcomes = await asyncio.gather(*(client() for _ in range(clients)), return_exceptions=True)
        tally.failed += sum(outcome is not None for outcome in outcomes)

    uvloop.run(crowd())
    return tally
