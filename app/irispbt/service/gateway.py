"""What every request passes through: the key check, the busy check, the log and the metrics."""

from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from irispbt.errors import BusyError, InternalError, UnauthorizedError
from irispbt.service.access import Access
from irispbt.service.exchange import Exchange, reply_headers, request_id_of
from irispbt.service.heads import Head
from irispbt.service.logs import RequestLog, describe_failure
from irispbt.service.metrics import Metrics
from irispbt.service.pool import QUEUE_FULL, Pool
from irispbt.service.problems import OUTCOME, ProblemResponse

_CLIENT_GONE = 499  # nginx's number for it; it is logged, never sent
_QUEUED_ROUTES = frozenset({"/segment", "/segment/record"})
# Any other path is the caller's own text, and is logged and counted as "other".
_ROUTES = _QUEUED_ROUTES | {"/health", "/metrics", "/settings", "/", "/docs", "/openapi.json"}
_UNAUTHORIZED = ProblemResponse(UnauthorizedError("Send a valid key in the header 'Authorization: Bearer KEY'."))
_BUSY = ProblemResponse(BusyError(QUEUE_FULL))
_BUSY_ON_THE_WIRE = b"\r\n".join(
    [
        b"HTTP/1.1 503 Service Unavailable",
        *map(b": ".join, _BUSY.raw_headers + reply_headers("%b")),
        b"",
        _BUSY.body,
    ]
)


class Gateway:
    def __init__(self, app: ASGIApp, access: Access, pool: Pool, metrics: Metrics, log: RequestLog) -> None:
        self._app = app
        self._access = access
        self.pool = pool
        self._metrics = metrics
        self._log = log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = perf_counter()
        method, path, headers = scope["method"], scope["path"], dict(scope["headers"])
        exchange = Exchange(headers, receive, send)
        failure: dict[str, object] = {}
        try:
            await self._handler(method, path, headers)(scope, exchange.receive, exchange.send)
            status, outcome = exchange.status, scope.get(OUTCOME, "ok")
        except ClientDisconnect:
            status, outcome = _CLIENT_GONE, "client_gone"
        except Exception as error:
            status, outcome, failure = exchange.status, InternalError.code, describe_failure(error)
        self._record(exchange.request_id, method, path, status, outcome, began, failure)
        await exchange.finish()

    def refuse(self, head: Head) -> bytes | None:
        """The bytes of the answer to this POST, if that answer is `busy`."""
        began = perf_counter()
        path = head.url.partition(b"?")[0].decode("latin-1")
        if self._handler("POST", path, head.headers) is not _BUSY:
            return None
        request_id = request_id_of(head.headers)
        self._record(request_id, "POST", path, _BUSY.status_code, BusyError.code, began, {})
        return _BUSY_ON_THE_WIRE % request_id.encode()

    def _handler(self, method: str, path: str, headers: dict[bytes, bytes]) -> ASGIApp:
        if not self._access.allows(path, headers.get(b"authorization", b"")):
            return _UNAUTHORIZED
        if self.pool.full and method == "POST" and path in _QUEUED_ROUTES:
            return _BUSY
        return self._app

    def _record(
        self,
        request_id: str,
        method: str,
        path: str,
        status: int,
        outcome: str,
        began: float,
        failure: dict[str, object],
    ) -> None:
        route, seconds = path if path in _ROUTES else "other", perf_counter() - began
        self._metrics.count_request(route, outcome, seconds)
        self._log.add(
            {
                "request_id": request_id,
                "method": method,
                "route": route,
                "status": status,
                "outcome": outcome,
                "duration_ms": round(1000 * seconds, 2),
                **failure,
            }
        )
