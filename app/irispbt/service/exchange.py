"""One request and its reply, as they pass between the server and the application."""

import random
import re

from starlette.types import Message, Receive, Send

# A caller's id is kept only if it is a UUID or the like: free text could carry a name into the log.
_REQUEST_ID = re.compile(rb"[0-9A-Fa-f-]{16,64}")


def request_id_of(headers: dict[bytes, bytes]) -> str:
    given = headers.get(b"x-request-id", b"")
    return given.decode() if _REQUEST_ID.fullmatch(given) else f"{random.getrandbits(128):032x}"


def announced_bytes(headers: dict[bytes, bytes]) -> int:
    """The parser has checked that it is a number, but allows more leading zeros than `int` does."""
    return int(headers.get(b"content-length", b"").lstrip(b"0") or 0)


def reply_headers(request_id: str) -> list[tuple[bytes, bytes]]:
    """Those that every reply has."""
    return [
        (b"cache-control", b"no-store"),
        (b"x-content-type-options", b"nosniff"),
        (b"x-request-id", request_id.encode()),
    ]


class Exchange:
    def __init__(self, headers: dict[bytes, bytes], receive: Receive, send: Send) -> None:
        self.request_id = request_id_of(headers)
        self.status = 0
        self._receive = receive
        self._send = send
        self._body_unread = b"transfer-encoding" in headers or announced_bytes(headers) > 0
        self._body_withheld = b"expect" in headers
        self._reply_open = False

    async def receive(self) -> Message:
        message = await self._receive()
        self._body_withheld = False
        self._body_unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            headers = [*message["headers"], *reply_headers(self.request_id)]
            if self._body_withheld:
                # The client will not send the body it announced, so the connection cannot carry another request.
                headers.append((b"connection", b"close"))
            message = {**message, "headers": headers}
        elif self._body_unread:
            self._reply_open = True
            message = {**message, "more_body": True}
        await self._send(message)

    async def finish(self) -> None:
        """Discards the rest of a refused upload. Closing on it would reset the connection and lose the refusal."""
        if self._reply_open:
            while self._body_unread:
                await self.receive()
            await self._send({"type": "http.response.body"})
