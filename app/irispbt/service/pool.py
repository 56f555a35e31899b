"""The threads that do the work, behind a bounded queue."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Protocol, TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

from irispbt.errors import BusyError
from irispbt.service.memory import return_free_pages

# Any camera's frame. One of these on every thread is little memory, so they never wait behind large photos.
ORDINARY_PIXELS = 2_500_000
QUEUE_FULL = "The queue is full. Try again shortly."

Answer_co = TypeVar("Answer_co", covariant=True)
T = TypeVar("T")


class Job(Protocol[Answer_co]):
    def measure(self) -> int:
        """The most pixels that `finish` will hold at once, read from headers alone."""

    def finish(self, *, is_large: bool) -> Answer_co: ...


class Pool:
    """All but the jobs themselves runs on the event loop, so the counts need no lock."""

    def __init__(self, workers: int, queue_size: int, max_pixels_in_flight: int) -> None:
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="segment")
        self._workers = workers
        self._capacity = workers + queue_size
        self._accepted = 0
        self.finished = 0
        # From when the queue fills until half of it is free: else each freed place would let in a crowd of uploads.
        self.full = False
        self._free_pixels = max_pixels_in_flight
        self._turn = asyncio.Lock()
        self._pixels_freed = asyncio.Event()

    @property
    def queue_depth(self) -> int:
        return max(0, self._accepted - self._workers)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    async def run(self, job: Job[T], receive: Receive) -> T:
        """`receive` is that of a request whose body has been read, so its next message says the client has gone."""
        if self._accepted >= self._capacity:
            raise BusyError(QUEUE_FULL)
        self._accepted += 1
        self.full |= self._accepted == self._capacity
        gone = asyncio.ensure_future(receive())
        try:
            pixels, answer = await self._on_thread(lambda: _finish_if_ordinary(job), gone)
            if answer is not None:
                return answer
            async with self._room_for(pixels):
                return await self._on_thread(lambda: _finish_large(job), gone)
        finally:
            gone.cancel()
            self._accepted -= 1
            self.finished += 1
            self.full &= self._accepted >= (self._workers + self._capacity) / 2

    async def _on_thread(self, work: Callable[[], T], gone: asyncio.Future[Message]) -> T:
        def unless_gone() -> T:
            if gone.done():
                raise ClientDisconnect
            return work()

        return await asyncio.get_running_loop().run_in_executor(self._threads, unless_gone)

    @asynccontextmanager
    async def _room_for(self, pixels: int) -> AsyncIterator[None]:
        # First come, first served: else a run of middling photos could keep the largest waiting for ever.
        async with self._turn:
            while pixels > self._free_pixels:
                self._pixels_freed.clear()
                await self._pixels_freed.wait()
            self._free_pixels -= pixels
        try:
            yield
        finally:
            self._free_pixels += pixels
            self._pixels_freed.set()


def _finish_if_ordinary(job: Job[T]) -> tuple[int, T | None]:
    """One visit to a thread serves the usual request."""
    pixels = job.measure()
    return pixels, job.finish(is_large=False) if pixels <= ORDINARY_PIXELS else None


def _finish_large(job: Job[T]) -> T:
    return_free_pages()
    try:
        return job.finish(is_large=True)
    finally:
        return_free_pages()
