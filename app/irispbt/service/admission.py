"""Takes an upload in and has a thread work on it, within the limits. Every `busy` is decided here."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from io import BytesIO

from fastapi import Request
from starlette.requests import ClientDisconnect

from irispbt.errors import BusyError, TooLargeError, UploadTimeoutError
from irispbt.service.holdings import Column, Holdings
from irispbt.service.process import return_free_pages
from irispbt.service.settings import Settings
from irispbt.service.uploads import Upload, announced_bytes

ORDINARY_PIXELS = 2_500_000
"""Any camera's frame. One of these on every thread is little memory, so they never wait behind large photos."""
_QUEUE_FULL = "The queue is full. Try again shortly."
_TURN_POLL_SECONDS = 0.005
# Work that takes longer has hung: this leaves the slowest decoder room, even on a throttled core.
_HUNG_SECONDS = 10
_HUNG_SECONDS_PER_PIXEL = 2e-6


class Admission:
    def __init__(self, settings: Settings, holdings: Holdings, threads: int) -> None:
        self._settings = settings
        self._holdings = holdings
        self._places = settings.workers + settings.queue_size
        # At least the largest request allowed, or that one could never be served.
        self._most_bytes = max(settings.max_bytes_in_flight, settings.max_bytes)
        self._ordinary_threads = ThreadPoolExecutor(threads, thread_name_prefix="segment")
        self._large_threads = ThreadPoolExecutor(threads, thread_name_prefix="segment-large")
        self._next_large = asyncio.Lock()
        self._deadlines: dict[int, float] = {}  # of the work in hand, by thread
        holdings.add(Column.SERVING, 1)

    @property
    def queue_depth(self) -> int:
        return max(0, self._holdings.total(Column.REQUESTS) - self._settings.workers)

    @property
    def upload_bytes(self) -> int:
        return self._holdings.total(Column.UPLOAD_BYTES)

    @property
    def has_hung(self) -> bool:
        return any(deadline < time.monotonic() for deadline in self._deadlines.copy().values())

    @property
    def is_lopsided(self) -> bool:
        """This process has more to do, while another has nothing."""
        serving, requests = self._holdings.column(Column.SERVING), self._holdings.column(Column.REQUESTS)
        return requests[self._holdings.row] > 0 and (1, 0) in zip(serving, requests, strict=True)

    def check_room(self) -> None:
        """For before any of a body is read."""
        if self._holdings.total(Column.REQUESTS) >= self._places:
            raise BusyError(_QUEUE_FULL)

    def check_health(self) -> None:
        if self.has_hung:
            raise BusyError("A worker has hung. Try again shortly.")

    async def run[T](self, request: Request, work: Callable[[Upload], T]) -> T:
        """A place is taken only once the body has come, so that a stalled upload keeps nobody out."""
        self._check_size(announced_bytes(request.headers))
        async with self._receive(request) as upload:
            if not self._holdings.claim(Column.REQUESTS, 1, self._places):
                raise BusyError(_QUEUE_FULL)
            with self._holdings.releasing(Column.REQUESTS, 1):
                gone = asyncio.ensure_future(request.receive())  # after the body, the only message left
                try:
                    return await self._work_in_turn(upload, work, gone.done)
                finally:
                    gone.cancel()

    @asynccontextmanager
    async def _receive(self, request: Request) -> AsyncIterator[Upload]:
        """Bytes count as they come, not as they are announced, and until the block ends."""
        seconds, size = self._settings.upload_timeout, 0
        body = BytesIO()
        upload = Upload(body, request.headers.get("content-type", ""), self._settings)
        try:
            try:
                async with asyncio.timeout(seconds):
                    async for chunk in request.stream():
                        self._check_size(size + len(chunk))
                        if chunk and not self._holdings.claim(Column.UPLOAD_BYTES, len(chunk), self._most_bytes):
                            raise BusyError("The service holds as many uploads as it can. Try again shortly.")
                        size += len(chunk)
                        body.write(chunk)
            except TimeoutError:
                raise UploadTimeoutError(f"The upload took more than {seconds:g} s. Send it again.") from None
            yield upload
        finally:
            upload.close()
            self._holdings.add(Column.UPLOAD_BYTES, -size)

    def _check_size(self, size: int) -> None:
        if size > self._settings.max_bytes:
            raise TooLargeError(f"The request's body is over {self._settings.max_bytes:,} bytes. Send a smaller image.")

    async def _work_in_turn[T](self, upload: Upload, work: Callable[[Upload], T], is_gone: Callable[[], bool]) -> T:
        def watched(task: Callable[[], T | None]) -> T | None:
            if is_gone():
                raise ClientDisconnect
            seconds = _HUNG_SECONDS + _HUNG_SECONDS_PER_PIXEL * upload.pixels
            self._deadlines[threading.get_ident()] = time.monotonic() + seconds
            try:
                return task()
            finally:
                del self._deadlines[threading.get_ident()]

        def unless_large() -> T | None:  # so that one visit to a thread serves the usual request
            upload.unpack()
            return work(upload) if upload.pixels <= ORDINARY_PIXELS else None

        def large() -> T:
            return_free_pages()
            try:
                return work(upload)
            finally:
                return_free_pages()

        loop = asyncio.get_running_loop()
        answer = await loop.run_in_executor(self._ordinary_threads, watched, unless_large)
        if upload.pixels > ORDINARY_PIXELS:
            async with self._room_for(upload.pixels):
                answer = await loop.run_in_executor(self._large_threads, watched, large)
        assert answer is not None
        return answer

    @asynccontextmanager
    async def _room_for(self, pixels: int) -> AsyncIterator[None]:
        """First come, first served: else a run of middling photos could keep the largest waiting for ever."""
        holdings, arrival = self._holdings, time.monotonic_ns()
        async with self._next_large:
            holdings.add(Column.WAITING_SINCE, arrival)
            with holdings.releasing(Column.WAITING_SINCE, arrival):
                while any(0 < other < arrival for other in holdings.column(Column.WAITING_SINCE)) or not holdings.claim(
                    Column.LARGE_PIXELS, pixels, self._settings.max_pixels
                ):
                    await asyncio.sleep(_TURN_POLL_SECONDS)
        with holdings.releasing(Column.LARGE_PIXELS, pixels):
            yield
