"""Errors as RFC 9457 problems. None holds any of a request."""

from http import HTTPStatus

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from irispbt import errors
from irispbt.wire import Problem

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER_SECONDS = 1
# The key in a request's ASGI scope where a problem leaves its code, for the log and the metrics.
OUTCOME = "irispbt.outcome"


HEADERS: dict[HTTPStatus, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.REQUEST_TIMEOUT: {"Connection": "close"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": str(RETRY_AFTER_SECONDS)},
}


class ProblemResponse(Response):
    media_type = MEDIA_TYPE

    def __init__(self, error: errors.IrisError) -> None:
        status = HTTPStatus(error.status)
        self._code = error.code
        super().__init__(Problem.of(error).as_json(), status.value, HEADERS.get(status))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[OUTCOME] = self._code
        await super().__call__(scope, receive, send)
