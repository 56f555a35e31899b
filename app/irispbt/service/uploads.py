"""Reads request bodies into memory, within limits on their size, their time and their total."""

import asyncio
import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.requests import Request

from irispbt.errors import BusyError, TooLargeError, UploadTimeoutError
from irispbt.service.exchange import announced_bytes


class Uploads:
    def __init__(self, max_bytes: int, max_bytes_in_flight: int, timeout: float) -> None:
        self._max_bytes = max_bytes
        self._max_bytes_in_flight = max_bytes_in_flight
        self._timeout = timeout
        self.bytes_in_flight = 0

    @asynccontextmanager
    async def body_of(self, request: Request) -> AsyncIterator[io.BytesIO]:
        """The whole body, which counts as in flight until the block ends. Closing it frees its memory."""
        self._check_size(announced_bytes(dict(request.headers.raw)))
        size = 0
        try:
            with io.BytesIO() as body:
                async with asyncio.timeout(self._timeout):
                    async for chunk in request.stream():
                        self._check_size(size + len(chunk))
                        self._claim(len(chunk))
                        size += len(chunk)
                        body.write(chunk)
                yield body
        except TimeoutError:
            raise UploadTimeoutError(f"The upload took more than {self._timeout:g} s. Send it again.") from None
        finally:
            self.bytes_in_flight -= size

    def _claim(self, size: int) -> None:
        """Bytes count as they come, not as they are announced, so that a stalled upload reserves nothing."""
        if self.bytes_in_flight + size > self._max_bytes_in_flight:
            raise BusyError("The service holds as many uploads as it can. Try again shortly.")
        self.bytes_in_flight += size

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise TooLargeError(f"The request's body is over {self._max_bytes:,} bytes. Send a smaller image.")
