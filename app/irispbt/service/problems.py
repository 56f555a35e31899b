"""Errors as RFC 9457 problems. None holds any of a request."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from irispbt import errors, wire

OUTCOME = "irispbt.outcome"
"""The key in a request's ASGI scope where a problem leaves its code, for the log and the metrics."""
_HEADERS: dict[int, Mapping[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "1"},
}


async def refuse(request: Request, error: errors.IrisError) -> Response:
    request.scope[OUTCOME] = error.code
    if isinstance(error, errors.NoIrisError):
        request.app.state.service.metrics.count_eye(error)
    problem = wire.Problem.of(error).as_json()
    return Response(problem, error.status, _HEADERS.get(error.status), wire.PROBLEM_MEDIA_TYPE)


async def _refuse_route(request: Request, error: HTTPException) -> Response:
    if error.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
        return await refuse(request, errors.NotFoundError("There is no such path. See /docs."))
    response = await refuse(request, errors.MethodNotAllowedError("This path does not take that method. See /docs."))
    response.headers.update(error.headers or {})
    return response


async def _refuse_query(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer is a 422, which here means "capture again", and quotes what was sent."""
    fault = error.errors()[0]
    _, *names = fault["loc"]
    message = fault["msg"].removeprefix("Value error, ")
    return await refuse(request, errors.BadRequestError(f"{names[0]}: {message}." if names else message))


HANDLERS: dict[Any, Any] = {
    errors.IrisError: refuse,
    HTTPException: _refuse_route,
    RequestValidationError: _refuse_query,
}
