"""Answers `busy` as soon as a request's head is parsed.

A refusal made here costs half of one made through ASGI, and in a flood there are ten for every image segmented.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from irispbt.service.upgrades import UpgradeDecliningProtocol

# A connection is refused at most once in this time: else clients that ignore Retry-After would take a whole core.
PAUSE_SECONDS = 0.09

Shed = Callable[[bytes, list[tuple[bytes, bytes]]], bytes | None]
"""From a POST's URL and headers to the whole of its refusal, or to None if the application is to answer."""


class SheddingProtocol(UpgradeDecliningProtocol):
    def __init__(self, shed: Shed, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments)
        self._shed = shed
        self._discarding = False
        self._pause_end = 0.0
        self._due: tuple[bytes, asyncio.TimerHandle] | None = None

    def on_message_begin(self) -> None:
        self._send_due()  # replies must keep their requests' order
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        refusal = self._shed(self.url, self.headers) if self._is_plain_post() else None
        self._discarding = refusal is not None
        if refusal is None:
            super().on_headers_complete()
        elif (wait := self._pause_end - self.loop.time()) > 0:
            self._due = refusal, self.loop.call_later(wait, self._send_due)
        else:
            self._send(refusal)

    def on_body(self, body: bytes) -> None:
        if not self._discarding:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if self._discarding:
            self.on_response_complete()
        else:
            super().on_message_complete()

    def shutdown(self) -> None:
        self._send_due()
        super().shutdown()

    def _is_plain_post(self) -> bool:
        """Any other request needs more of HTTP than one write, and is refused by the application."""
        parser = self.parser
        return (
            parser.get_method() == b"POST"
            and parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and not (parser.should_upgrade() or self.expect_100_continue)
            and (self.cycle is None or self.cycle.response_complete)
        )

    def _send_due(self) -> None:
        if self._due is not None:
            (refusal, timer), self._due = self._due, None
            timer.cancel()
            self._send(refusal)

    def _send(self, refusal: bytes) -> None:
        self._pause_end = self.loop.time() + PAUSE_SECONDS
        if not self.transport.is_closing():
            self.transport.write(refusal)
