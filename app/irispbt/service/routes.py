"""The API's routes. Each is a coroutine that leaves its work to a thread, so that none waits for another."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from python_multipart.multipart import parse_options_header

from irispbt import errors, wire
from irispbt.formats.images import encode_png
from irispbt.matching.codes import compare
from irispbt.matching.template import EMPTY, is_template, read_template
from irispbt.quality.thresholds import STANDARD, Thresholds
from irispbt.replies import describe, describe_best, describe_eyes
from irispbt.segmenter import Segmenter
from irispbt.service import openapi
from irispbt.service.admission import Admission
from irispbt.service.metrics import Metrics, MetricsResponse
from irispbt.service.settings import Settings
from irispbt.service.uploads import Upload


@dataclass(frozen=True)
class Service:
    settings: Settings
    segmenter: Segmenter
    admission: Admission
    metrics: Metrics

    @staticmethod
    def of(request: Request) -> Service:
        service: Service = request.app.state.service
        return service

    async def answer[T](self, request: Request, work: Callable[[Upload], T]) -> T:
        query = request.query_params
        # FastAPI would take the last of two values, and say nothing.
        if any(len(set(query.getlist(name))) > 1 for name in query if name != "include"):
            raise errors.BadRequestError("Each option but include takes one value.")
        return await self.admission.run(request, work)


guarded = APIRouter(responses=openapi.problems(errors.UnauthorizedError))
public = APIRouter()


@guarded.post(
    "/segment",
    operation_id="segment",
    summary="Segment one eye",
    response_model=wire.Segmentation,
    response_model_exclude_unset=True,
    responses={200: openapi.BARE_MASK, **openapi.upload_problems(errors.NoIrisError)},
    openapi_extra=openapi.upload("An image, or an ISO 19794-6 record of one image"),
)
async def segment(request: Request, options: Annotated[wire.ImageOptions, Query()]) -> wire.Segmentation | Response:
    """The same bytes always give the same answer. A 422 means "capture again", and nothing else."""
    service = Service.of(request)
    wants_mask = _prefers_png(request.headers.get("accept", ""))

    def work(upload: Upload) -> wire.Segmentation | Response:
        result = service.segmenter.segment(
            upload.file("image"), options.kind, profile=options.profile, thresholds=options.thresholds
        )
        service.metrics.count_eye(result)
        if not wants_mask:
            return describe(result, options)
        verdict = {"Iris-Acceptable": str(result.quality.acceptable).lower(), "Iris-Confidence": str(result.confidence)}
        return Response(encode_png(result.mask), headers=verdict, media_type="image/png")

    return await service.answer(request, work)


@guarded.post(
    "/segment/record",
    operation_id="segmentRecord",
    summary="Segment each image of an ISO record",
    response_model_exclude_unset=True,
    responses=openapi.upload_problems(),
    openapi_extra=openapi.upload("An ISO 19794-6 record of 2005 or 2011"),
)
async def segment_record(request: Request, options: Annotated[wire.Options, Query()]) -> wire.RecordResults:
    """An image that has no result gets a problem of its own, and does not fail the others."""
    service = Service.of(request)

    def work(upload: Upload) -> wire.RecordResults:
        eyes = service.segmenter.segment_record(
            upload.file("image"),
            service.settings.max_record_images,
            profile=options.profile,
            thresholds=options.thresholds,
        )
        for eye in eyes:
            service.metrics.count_eye(eye.result or eye.problem)
        return describe_eyes(eyes, options)

    return await service.answer(request, work)


@guarded.post(
    "/segment/eyes",
    operation_id="segmentEyes",
    summary="Segment every eye in a picture",
    response_model_exclude_unset=True,
    responses=openapi.upload_problems(errors.NoIrisError),
    openapi_extra=openapi.upload("An image of any number of eyes, such as a two-eye scanner's or a portrait"),
)
async def segment_eyes(request: Request, options: Annotated[wire.EyesOptions, Query()]) -> wire.RecordResults:
    """Finds each iris whose radius is 20 pixels or more. A pair's sides come from their places."""
    service = Service.of(request)

    def work(upload: Upload) -> wire.RecordResults:
        eyes = service.segmenter.segment_eyes(
            upload.file("image"), options.mirrored, profile=options.profile, thresholds=options.thresholds
        )
        _check_reply_size(len(eyes), upload.pixels, options, service.settings)
        results = []
        while eyes:  # one at a time, so that only one eye's masks are in memory
            service.metrics.count_eye(eyes[0].result)
            results += describe_eyes([eyes.pop(0)], options).results
        return wire.RecordResults(results=results)

    return await service.answer(request, work)


def _check_reply_size(eyes: int, pixels: int, options: wire.Options, limits: Settings) -> None:
    """Each eye's masks and pictures have the whole frame's size."""
    if eyes > limits.max_record_images:
        raise errors.TooLargeError(f"The image has more than {limits.max_record_images} eyes. Send it in parts.")
    has_photo = {"overlay", "image"} & {*options.include} or (
        "record" in options.include and options.record_kind == "uncropped"
    )
    if has_photo and eyes * pixels > limits.max_pixels:
        raise errors.TooLargeError("A whole picture for each eye would be too large. Ask for crops instead.")


@guarded.post(
    "/segment/best",
    operation_id="segmentBest",
    summary="Segment the best of several frames",
    response_model_exclude_unset=True,
    responses=openapi.upload_problems(errors.NoIrisError),
    openapi_extra=openapi.repeated_form("Frames of one eye, in order: at most as many as a form may have parts."),
)
async def segment_best(request: Request, options: Annotated[wire.ImageOptions, Query()]) -> wire.BestFrame:
    """Picks by the verdict, and then the score. A frame that cannot be read is passed over."""
    service = Service.of(request)

    def work(upload: Upload) -> wire.BestFrame:
        result = service.segmenter.best_of(
            upload.files("image"), options.kind, profile=options.profile, thresholds=options.thresholds
        )
        service.metrics.count_eye(result)
        return describe_best(result, options)

    return await service.answer(request, work)


@guarded.post(
    "/compare",
    operation_id="compare",
    summary="Say whether two captures show one eye",
    responses=openapi.upload_problems(errors.NoIrisError),
    openapi_extra=openapi.form("An image, an ISO 19794-6 record of one image, or a template.", "first", "second"),
)
async def compare_eyes(request: Request, options: Annotated[wire.CompareOptions, Query()]) -> wire.Comparison:
    """Nothing is kept. A problem's `detail` starts with the field that is at fault."""
    service = Service.of(request)

    def template_in(upload: Upload, field: str) -> bytes:
        with errors.naming(field):
            if is_template(data := upload.file(field)):
                read_template(data)  # checked here, where its field is known
                return data
            result = service.segmenter.segment(data)
        service.metrics.count_eye(result)
        return result.template

    def work(upload: Upload) -> wire.Comparison:
        first, second = (template_in(upload, field) for field in ("first", "second"))
        return wire.Comparison.model_validate(compare(first, second, options.false_match_rate))

    await asyncio.to_thread(_compile_matcher)
    return await service.answer(request, work)


@cache
def _compile_matcher() -> None:
    """On first use, to keep the launch quick; and outside a worker, which on a slow machine would seem to have hung."""
    compare(EMPTY, EMPTY)


@guarded.get("/metrics", operation_id="metrics", summary="Read the metrics", response_class=MetricsResponse)
async def read_metrics(request: Request) -> Response:
    """Prometheus text."""
    return MetricsResponse(Service.of(request).metrics.render())


@public.head("/health", include_in_schema=False)
@public.get(
    "/health",
    operation_id="health",
    summary="Check that the service is ready",
    responses=openapi.problems(errors.BusyError),
)
async def health(request: Request) -> wire.Health:
    """Also answers HEAD. The service listens only once its model is loaded and warm."""
    service = Service.of(request)
    service.admission.check_health()
    return wire.Health(status="ok", version=request.app.version, model=service.segmenter.model_name)


@public.get("/settings", operation_id="settings", summary="Read the quality thresholds")
async def public_settings(request: Request) -> wire.PublicSettings:
    service = Service.of(request)
    profile, blocking = service.segmenter.profile, service.segmenter.thresholds
    ranges = _ranges(STANDARD, blocks=False) | _ranges(blocking, blocks=True)
    return wire.PublicSettings(keys_required=bool(service.settings.keys), profile=profile, quality_ranges=ranges)


def _ranges(thresholds: Thresholds, blocks: bool) -> dict[str, Any]:
    ranges: dict[str, Any] = {}
    for name, limit in thresholds.as_dict().items():
        side, _, measure = name.partition("_")
        ranges.setdefault(measure, {"min": 0, "max": None, "blocks": blocks})[side] = limit
    return ranges


def _prefers_png(accept: str) -> bool:
    """Only a client that names PNG, and ranks it above JSON, gets the bare mask."""
    if "image/png" not in accept.lower():
        return False
    weights = dict(_weighted(item) for item in accept.split(","))
    png = weights.get(b"image/png", 0.0)
    return png > weights.get(b"application/json", 0.0) and png >= weights.get(b"*/*", 0.0)


def _weighted(item: str) -> tuple[bytes, float]:
    media_type, parameters = parse_options_header(item)
    try:
        return media_type, float(parameters.get(b"q", b"1"))
    except ValueError:
        return media_type, 0.0
