"""Errors as RFC 9457 problems. None holds any of a request."""

import json
from http import HTTPStatus

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from irispbt import errors

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER_SECONDS = 1
# The key in a request's ASGI scope where a problem leaves its code, for the log and the metrics.
OUTCOME = "irispbt.outcome"


class NotFoundError(errors.IrisError):
    code = "not_found"


class MethodNotAllowedError(errors.IrisError):
    code = "method_not_allowed"


class InternalError(errors.IrisError):
    code = "internal_error"


STATUSES: dict[type[errors.IrisError], HTTPStatus] = {
    errors.BadRequestError: HTTPStatus.BAD_REQUEST,
    errors.BadImageError: HTTPStatus.BAD_REQUEST,
    errors.UnauthorizedError: HTTPStatus.UNAUTHORIZED,
    NotFoundError: HTTPStatus.NOT_FOUND,
    MethodNotAllowedError: HTTPStatus.METHOD_NOT_ALLOWED,
    errors.UploadTimeoutError: HTTPStatus.REQUEST_TIMEOUT,
    errors.TooLargeError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.UnsupportedFormatError: HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    errors.NoIrisError: HTTPStatus.UNPROCESSABLE_ENTITY,
    InternalError: HTTPStatus.INTERNAL_SERVER_ERROR,
    errors.BusyError: HTTPStatus.SERVICE_UNAVAILABLE,
}

HEADERS: dict[HTTPStatus, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.REQUEST_TIMEOUT: {"Connection": "close"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": str(RETRY_AFTER_SECONDS)},
}


def describe_problem(error: errors.IrisError) -> dict[str, str | int]:
    status = STATUSES[type(error)]
    problem: dict[str, str | int] = {
        "type": "about:blank",
        "title": status.phrase,
        "status": status.value,
        "code": error.code,
        "detail": str(error),
    }
    if isinstance(error, errors.NoIrisError):
        problem["reason"] = error.reason
    return problem


class ProblemResponse(Response):
    media_type = MEDIA_TYPE

    def __init__(self, error: errors.IrisError) -> None:
        status = STATUSES[type(error)]
        self._code = error.code
        super().__init__(json.dumps(describe_problem(error), separators=(",", ":")), status.value, HEADERS.get(status))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[OUTCOME] = self._code
        await super().__call__(scope, receive, send)
