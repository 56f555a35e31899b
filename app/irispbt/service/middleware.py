"""What every request passes through: its id, the headers of every reply, the log and the metrics."""

import asyncio
import random
import re
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPMethod, HTTPStatus
from time import perf_counter

from fastapi import Request
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from irispbt.errors import InternalError, IrisError
from irispbt.service.admission import Admission
from irispbt.service.keys import RequireKey
from irispbt.service.logs import LineWriter, describe_failure
from irispbt.service.metrics import Metrics
from irispbt.service.problems import OUTCOME, refuse
from irispbt.service.uploads import announced_bytes

# A caller's id is kept only if it is a UUID or the like: free text could carry a name into the log.
_REQUEST_ID = re.compile(r"[0-9A-Fa-f-]{16,64}")
_CLIENT_GONE = 499  # nginx's number for it; it is logged, never sent
# Else clients that ignore Retry-After spend the cores on refusals. Uneven, or they would all come back together.
_BUSY_HOLD_SECONDS = (0.8, 0.98)
_CLOSING_SECONDS = 1  # past the upload's deadline, for the 408 to arrive before the connection is cut


@dataclass(frozen=True)
class RequestMiddleware:
    app: ASGIApp
    paths: Set[str]
    """Any other path is the caller's own text, and is logged and counted as "other"."""
    upload_paths: Set[str]
    require_key: RequireKey
    admission: Admission
    metrics: Metrics
    log: LineWriter
    upload_timeout: float

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        began = perf_counter()
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        exchange = _Exchange(Headers(scope=scope), receive, send, self.admission)
        failure: dict[str, object] = {}
        try:
            handler = await self._handler(scope, path)
            await handler(scope, exchange.receive, exchange.send)
        except ClientDisconnect:
            exchange.status, scope[OUTCOME] = _CLIENT_GONE, "client_gone"
        except Exception as bug:  # it stops here, as the server would log its message, which could quote an upload
            failure = describe_failure(bug)
            apology = InternalError("The service failed. Its log has the details, under this X-Request-ID.")
            response = await refuse(Request(scope), apology)
            if not exchange.status:
                await response(scope, exchange.receive, exchange.send)
        route, outcome = path if path in self.paths else "other", scope.get(OUTCOME, "ok")
        seconds = perf_counter() - began
        self.metrics.count_request(route, outcome, seconds)
        self.log.write(
            request_id=exchange.request_id,
            method=scope["method"] if scope["method"] in HTTPMethod.__members__ else "other",
            route=route,
            status=exchange.status,
            outcome=outcome,
            duration_ms=round(1000 * seconds, 2),
            **failure,
        )
        await exchange.finish(self.upload_timeout + _CLOSING_SECONDS - seconds)

    async def _handler(self, scope: Scope, path: str) -> ASGIApp:
        """A full queue is looked for ahead of the routes, as in a flood most requests end here."""
        if scope["method"] == "POST" and path in self.upload_paths:
            request = Request(scope)
            try:
                await self.require_key(request)
                self.admission.check_room()
            except IrisError as error:
                return await refuse(request, error)
        return self.app


class _Exchange:
    """One request and its reply, as they pass between the server and the app."""

    def __init__(self, headers: Headers, receive: Receive, send: Send, admission: Admission) -> None:
        given = headers.get("x-request-id", "")
        self.request_id = given if _REQUEST_ID.fullmatch(given) else f"{random.getrandbits(128):032x}"
        self.status = 0
        self._headers, self._receive, self._send, self._admission = headers, receive, send, admission
        self._has_body = self._body_unread = announced_bytes(headers) > 0 or "transfer-encoding" in headers
        self._reply_open = False

    async def receive(self) -> Message:
        message = await self._receive()
        self._body_unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            if self.status == HTTPStatus.SERVICE_UNAVAILABLE and self._has_body:
                await self._hold()
            message = {**message, "headers": [*message["headers"], *self._reply_headers()]}
        elif self._body_unread:
            self._reply_open = True
            message = {**message, "more_body": True}
        await self._send(message)

    async def finish(self, seconds: float) -> None:
        """Closing on the rest of a refused upload would reset the connection, and lose the refusal."""
        if self._reply_open:
            await self._discard_body(seconds)
            await self._send({"type": "http.response.body"})

    def _reply_headers(self) -> list[tuple[bytes, bytes]]:
        headers = [
            (b"cache-control", b"no-store"),
            (b"x-content-type-options", b"nosniff"),
            (b"x-request-id", self.request_id.encode()),
        ]
        # A connection stays with the process that accepted it, so the way to an idle one is to connect again.
        if self._body_unread or (self._has_body and self._admission.is_lopsided):
            headers.append((b"connection", b"close"))
        return headers

    async def _hold(self) -> None:
        end = perf_counter() + random.uniform(*_BUSY_HOLD_SECONDS)
        if "expect" not in self._headers:  # to read would be to ask for the body
            await self._discard_body(end - perf_counter())
        await asyncio.sleep(end - perf_counter())

    async def _discard_body(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._body_unread:
                    await self.receive()
