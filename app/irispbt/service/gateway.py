"""What every request passes through: the key check, the busy check, the log and the metrics.

It stands outside FastAPI, so that a flood of refusals takes little time from the work that was accepted.
"""

from collections.abc import Hashable
from time import perf_counter

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from irispbt.errors import BusyError, UnauthorizedError
from irispbt.service.access import Access
from irispbt.service.exchange import Exchange
from irispbt.service.logs import RequestLog, describe_failure
from irispbt.service.metrics import Metrics
from irispbt.service.pacing import RecentRefusals
from irispbt.service.pool import QUEUE_FULL, Pool
from irispbt.service.problems import OUTCOME, InternalError, ProblemResponse

_CLIENT_GONE = 499  # nginx's number for it; it is logged, never sent
# Any other path is the caller's own text, and is logged and counted as "other".
_ROUTES = frozenset({"/segment", "/segment/record", "/health", "/metrics", "/settings", "/", "/docs", "/openapi.json"})
_UNAUTHORIZED = ProblemResponse(UnauthorizedError("Send a valid key in the header 'Authorization: Bearer KEY'."))
_BUSY = ProblemResponse(BusyError(QUEUE_FULL))


class Gateway:
    def __init__(self, app: Starlette, access: Access, pool: Pool, metrics: Metrics) -> None:
        self._app = app
        self._access = access
        self._pool = pool
        self._metrics = metrics
        self._log = RequestLog()
        self._refused = RecentRefusals()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = perf_counter()
        headers = dict(scope["headers"])
        route = scope["path"] if scope["path"] in _ROUTES else "other"
        exchange = Exchange(headers, receive, send)
        failure: dict[str, object] = {}
        try:
            await self._answer(scope, headers.get(b"authorization", b""), exchange)
            status, outcome = exchange.status, scope.get(OUTCOME, "ok")
        except ClientDisconnect:
            status, outcome = _CLIENT_GONE, "client_gone"
        except Exception as error:
            status, outcome, failure = exchange.status, InternalError.code, describe_failure(error)
        seconds = perf_counter() - began
        self._metrics.count_request(route, outcome, seconds)
        self._log.add(
            {
                "request_id": exchange.request_id,
                "method": scope["method"],
                "route": route,
                "status": status,
                "outcome": outcome,
                "duration_ms": round(1000 * seconds, 2),
                **failure,
            }
        )
        await exchange.finish()

    async def _answer(self, scope: Scope, authorization: bytes, exchange: Exchange) -> None:
        handler: ASGIApp = self._app
        if not self._access.allows(scope["path"], authorization):
            handler = _UNAUTHORIZED
        elif scope["method"] == "POST" and await self._must_shed(scope["client"]):
            handler = _BUSY
        await handler(scope, exchange.receive, exchange.send)

    async def _must_shed(self, connection: Hashable) -> bool:
        """A client that ignores Retry-After waits out a short pause: else refusing it would take a whole core."""
        if self._pool.full:
            await self._refused.wait_out_pause(connection)
        if self._pool.full:
            self._refused.add(connection)
        return self._pool.full
