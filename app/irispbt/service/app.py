"""Puts the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from irispbt.errors import InternalError, IrisError, MethodNotAllowedError, NotFoundError
from irispbt.service.access import Access
from irispbt.service.gateway import Gateway
from irispbt.service.logs import RequestLog
from irispbt.service.metrics import Metrics
from irispbt.service.openapi import build_document
from irispbt.service.pages import add_pages
from irispbt.service.pool import Pool
from irispbt.service.problems import ProblemResponse
from irispbt.service.routes import add_segmenting_routes, add_status_routes
from irispbt.service.settings import Settings
from irispbt.service.uploads import Uploads
from irispbt.service.workers import Workers


def create_app(settings: Settings, workers: Workers, model_name: str) -> Gateway:
    # Either budget holds at least the largest request allowed, or that one could never be served.
    pool = Pool(settings.workers, settings.queue_size, max_pixels_in_flight=settings.max_pixels)
    uploads = Uploads(
        settings.max_bytes, max(settings.max_bytes_in_flight, settings.max_bytes), settings.upload_timeout
    )
    metrics = Metrics(queue_depth=lambda: pool.queue_depth, upload_bytes=lambda: uploads.bytes_in_flight)
    log = RequestLog()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        pool.close()
        log.flush()

    app = FastAPI(
        title="irispbt",
        version=version("irispbt"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Else an OpenTelemetry variable in the environment could send requests' details to another host.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={IrisError: _refuse, HTTPException: _refuse_route, Exception: _apologise},
    )
    add_segmenting_routes(app, settings, uploads, pool, workers, metrics)
    add_status_routes(app, settings, model_name, metrics)
    add_pages(app)
    app.openapi = cache(lambda: build_document(app, bool(settings.keys)))  # type: ignore[method-assign]
    return Gateway(app, Access(settings.keys), pool, metrics, log)


async def _refuse(_: Request, error: IrisError) -> Response:
    return ProblemResponse(error)


async def _refuse_route(_: Request, error: HTTPException) -> Response:
    if error.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
        return ProblemResponse(NotFoundError("There is no such path. See /docs."))
    response = ProblemResponse(MethodNotAllowedError("This path does not take that method. See /docs."))
    response.headers.update(error.headers or {})
    return response


async def _apologise(_: Request, error: Exception) -> Response:
    return ProblemResponse(InternalError("The service failed. Its log has the details, under this X-Request-ID."))
