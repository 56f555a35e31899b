"""Puts the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.routing import APIRoute

from irispbt.segmenter import Segmenter
from irispbt.service import openapi, pages, problems, routes
from irispbt.service.admission import Admission
from irispbt.service.holdings import Holdings
from irispbt.service.keys import RequireKey
from irispbt.service.logs import LineWriter, silence_decoders
from irispbt.service.metrics import Metrics
from irispbt.service.middleware import RequestMiddleware
from irispbt.service.process import forbid_core_dumps
from irispbt.service.settings import Settings

_STANDARD_OUTPUT = 1


def load_segmenter(settings: Settings) -> Segmenter:
    return Segmenter(
        settings.model, profile=settings.profile, thresholds=settings.thresholds, max_pixels=settings.max_pixels
    )


def build_app(
    settings: Settings, segmenter: Segmenter, holdings: Holdings | None = None, counters: Path | None = None
) -> FastAPI:
    """Worker processes share their `holdings`, and a folder of `counters`. Without them, the workers are threads."""
    forbid_core_dumps()
    silence_decoders()
    admission = Admission(settings, holdings or Holdings(), threads=1 if holdings else settings.workers)
    metrics = Metrics(admission, counters)
    log = LineWriter(_STANDARD_OUTPUT, on_drop=metrics.count_dropped_lines)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        log.flush()  # it does so at exit too, but uvicorn ends on a signal, which skips that

    app = FastAPI(
        title="irispbt",
        version=version("irispbt"),
        description=openapi.DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Else an OpenTelemetry variable in the environment could send requests' details to another host.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=problems.HANDLERS,
    )
    app.state.service = routes.Service(settings, segmenter, admission, metrics)
    require_key = RequireKey(settings.keys)
    app.include_router(routes.guarded, dependencies=[Depends(require_key)])
    app.include_router(routes.public)
    app.include_router(pages.router)
    pages.mount_static_files(app)
    openapi.complete_document(app, segmenter, keys_required=bool(settings.keys))
    known = [route for router in (routes.guarded, routes.public, pages.router) for route in router.routes]
    methods = {route.path: route.methods or () for route in known if isinstance(route, APIRoute)}
    paths, upload_paths = {*methods, "/openapi.json"}, {path for path in methods if "POST" in methods[path]}
    app.add_middleware(
        RequestMiddleware, paths, upload_paths, require_key, admission, metrics, log, settings.upload_timeout
    )
    return app
