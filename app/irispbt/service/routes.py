"""The API's routes. Each is a coroutine that does no work of its own, so that none waits for another."""

from dataclasses import asdict
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse

from irispbt.quality.verdict import Thresholds
from irispbt.service.answers import Form
from irispbt.service.jobs import UploadJob
from irispbt.service.metrics import MEDIA_TYPE, Metrics
from irispbt.service.negotiation import prefers_png
from irispbt.service.options import RECORD_OPTIONS, Options, read_options
from irispbt.service.pool import Pool
from irispbt.service.settings import Settings
from irispbt.service.uploads import Uploads
from irispbt.service.workers import Workers


def add_segmenting_routes(
    app: FastAPI, settings: Settings, uploads: Uploads, pool: Pool, workers: Workers, metrics: Metrics
) -> None:
    async def work_on(request: Request, options: Options, form: Form) -> Response:
        async with uploads.body_of(request) as body:
            job = UploadJob(body, request.headers.get("content-type", ""), form, options, settings, workers, metrics)
            return await pool.run(job, request.receive)

    @app.post("/segment", operation_id="segment", summary="Segment one eye")
    async def segment(request: Request) -> Response:
        """The same bytes always give the same answer. A 422 means "capture again", and nothing else."""
        form: Form = "mask" if prefers_png(request.headers.get("accept", "")) else "description"
        return await work_on(request, read_options(request.scope["query_string"]), form)

    @app.post("/segment/record", operation_id="segmentRecord", summary="Segment each image of an ISO record")
    async def segment_record(request: Request) -> Response:
        """An image that has no result gets a problem of its own, and does not fail the others."""
        return await work_on(request, read_options(request.scope["query_string"], RECORD_OPTIONS), "record")


def add_status_routes(app: FastAPI, settings: Settings, model_name: str, metrics: Metrics) -> None:
    @app.get("/health", operation_id="health", summary="Check that the service is ready")
    async def health() -> Response:
        """Also answers HEAD. The service listens only once its model is loaded and warm."""
        return JSONResponse({"status": "ok", "version": app.version, "model": model_name})

    @app.get("/settings", operation_id="settings", summary="Read the quality thresholds")
    async def public_settings() -> Response:
        return JSONResponse({"keys_required": bool(settings.keys), "quality_ranges": _ranges(settings.thresholds)})

    @app.get("/metrics", operation_id="metrics", summary="Read the metrics")
    async def read_metrics() -> Response:
        return Response(metrics.render(), media_type=MEDIA_TYPE)


def _ranges(thresholds: Thresholds) -> dict[str, dict[str, Any]]:
    ranges: dict[str, dict[str, Any]] = {}
    for name, limit in asdict(thresholds).items():
        side, _, measure = name.partition("_")
        ranges.setdefault(measure, {"min": 0, "max": None})[side] = limit
    return ranges
