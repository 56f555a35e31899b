"""The OpenAPI document. The routes read their own bodies and write their own bytes, so FastAPI cannot infer it."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from irispbt import errors, wire
from irispbt.service import metrics, problems
from irispbt.service.options import CHOICES, RECORD_OPTIONS, Options

Json = dict[str, Any]

_DESCRIPTION = (
    "Finds the pupil, the iris, the eyelids and the usable texture in an image of one eye. "
    "Positions are in pixels of the upright image: x runs right, y runs down, and (0, 0) is the centre of the "
    "top-left pixel. Nothing that is uploaded is stored or logged."
)
_REFERENCE = "#/components/schemas/{model}"
_MODELS = (wire.Segmentation, wire.RecordResults, wire.Problem, wire.Health, wire.PublicSettings)
_FILE = {"type": "string", "format": "binary"}
_OPTION_MEANINGS = {
    "include": "More images for the reply. The list may be repeated or comma-separated.",
    "convention": "Whose layout the unwrapped strip has. Two of them mirror the other two, so choose your matcher's.",
    "kind": "The ISO 19794-6 kind of a bare image. `cropped_masked` keeps its paint from failing the quality check.",
}
_UNAUTHORIZED = errors.UnauthorizedError("Keys are configured, and no valid one was given.")
_UPLOAD_ERRORS = (
    errors.BadRequestError("No image in the request, an unknown option, or several images sent to /segment."),
    errors.BadImageError("The file is empty, cut short or corrupt."),
    _UNAUTHORIZED,
    errors.UploadTimeoutError("The upload was too slow."),
    errors.TooLargeError("Past the limit on bytes, pixels, a record's images or a form's parts."),
    errors.UnsupportedFormatError("Not a format that this route reads."),
    errors.InternalError("A fault in the service."),
    errors.BusyError("The queue is full. Try again after `Retry-After` seconds."),
)


def build_document(app: FastAPI, keys_required: bool) -> Json:
    document = get_openapi(title=app.title, version=app.version, description=_DESCRIPTION, routes=app.routes)
    _, models = models_json_schema([(model, "validation") for model in _MODELS], ref_template=_REFERENCE)
    key = {"type": "http", "scheme": "bearer", "description": "Needed only when the service has keys."}
    document["components"] = {"schemas": models["$defs"], "securitySchemes": {"key": key}}
    security: list[Json] = [{"key": []}] if keys_required else [{}, {"key": []}]
    for path, operation in _operations(security).items():
        for generated in document["paths"][path].values():
            generated.update(operation)
    return document


def _operations(security: list[Json]) -> dict[str, Json]:
    verdict = {
        "Iris-Acceptable": _header("With image/png: `quality.acceptable`.", "boolean"),
        "Iris-Confidence": _header("With image/png: `confidence`, from 0 to 1.", "number"),
    }
    segmented = _success(wire.Segmentation) | {"headers": verdict}
    segmented["content"]["image/png"] = {"schema": _FILE | {"description": "With `Accept: image/png`: the mask."}}
    return {
        "/segment": {
            "security": security,
            "parameters": [_option(name) for name in CHOICES],
            "requestBody": _upload("PNG, JPEG, JPEG 2000, BMP, TIFF, WebP, PGM, or an ISO 19794-6 record of one image"),
            "responses": {"200": segmented, **_failures(*_UPLOAD_ERRORS, errors.NoIrisError("occluded"))},
        },
        "/segment/record": {
            "security": security,
            "parameters": [_option(name) for name in RECORD_OPTIONS],
            "requestBody": _upload("An ISO 19794-6 record of 2005 or 2011"),
            "responses": {"200": _success(wire.RecordResults), **_failures(*_UPLOAD_ERRORS)},
        },
        "/health": {"responses": {"200": _success(wire.Health)}},
        "/settings": {"responses": {"200": _success(wire.PublicSettings)}},
        "/metrics": {
            "security": security,
            "responses": {
                "200": {
                    "description": "Prometheus text.",
                    "content": {metrics.MEDIA_TYPE.partition(";")[0]: {"schema": {"type": "string"}}},
                },
                **_failures(_UNAUTHORIZED),
            },
        },
    }


def _option(name: str) -> Json:
    schema: Json = {"type": "string", "enum": list(CHOICES[name])}
    if name == "include":
        schema = {"type": "array", "items": schema}
    elif default := getattr(Options(), name):
        schema["default"] = default
    return {"name": name, "in": "query", "description": _OPTION_MEANINGS[name], "schema": schema}


def _upload(formats: str) -> Json:
    file = _FILE | {"description": f"{formats}. The format is read from the bytes."}
    form = {"type": "object", "properties": {"image": file}, "required": ["image"]}
    return {
        "required": True,
        "description": "The form field `image`, or the whole body under any Content-Type.",
        "content": {"multipart/form-data": {"schema": form}, "application/octet-stream": {"schema": file}},
    }


def _success(model: type[BaseModel]) -> Json:
    return {"description": model.__doc__, "content": {"application/json": {"schema": _reference(model)}}}


def _failures(*examples: errors.IrisError) -> Json:
    responses: Json = {}
    for status in sorted({error.status for error in examples}):
        alike = [error for error in examples if error.status == status]
        content = {
            "schema": _reference(wire.Problem),
            "examples": {error.code: {"value": wire.Problem.of(error).as_dict()} for error in alike},
        }
        responses[str(status)] = {
            "description": " ".join(f"`{error.code}`: {type(error).__doc__ or error}" for error in alike),
            "content": {problems.MEDIA_TYPE: content},
        }
    if "503" in responses:
        responses["503"]["headers"] = {"Retry-After": _header("The wait, in seconds.", "integer") | {"required": True}}
    return responses


def _header(meaning: str, json_type: str) -> Json:
    return {"description": meaning, "schema": {"type": json_type}}


def _reference(model: type[BaseModel]) -> Json:
    return {"$ref": _REFERENCE.format(model=model.__name__)}
