"""What FastAPI cannot infer for the OpenAPI document: bodies that it does not read, problems, and examples."""

from contextlib import suppress
from functools import cache
from typing import Any

from fastapi import FastAPI

from irispbt import errors, wire
from irispbt.replies import describe, describe_eyes
from irispbt.result import EyeResult
from irispbt.segmenter import Segmenter
from irispbt.service.pages import read_static_file

Json = dict[str, Any]

DESCRIPTION = (
    "Finds the pupil, the iris, the eyelids and the usable texture in an image of one eye. "
    "Positions are in pixels of the upright image: x runs right, y runs down, and (0, 0) is the centre of the "
    "top-left pixel. Nothing that is uploaded is stored or logged."
)
_FILE = {"type": "string", "format": "binary"}
_PROBLEM = {"schema": {"$ref": "#/components/schemas/Problem"}}
_EXAMPLE_ERRORS = (
    errors.BadRequestError("The request has no image, an unknown option, or more images than the route takes."),
    errors.BadImageError("The file is empty, cut short or corrupt."),
    errors.UnauthorizedError("Keys are configured, and no valid one was given."),
    errors.UploadTimeoutError("The upload was too slow."),
    errors.TooLargeError("Past the limit on bytes, pixels, a record's images or a form's parts."),
    errors.UnsupportedFormatError("Not a format that this route reads."),
    errors.NoIrisError("occluded"),
    errors.InternalError("A fault in the service."),
    errors.BusyError("The queue is full, or a worker has hung. Try again after `Retry-After` seconds."),
)


def _header(meaning: str, json_type: str) -> Json:
    return {"description": meaning, "schema": {"type": json_type}}


BARE_MASK = {
    "content": {"image/png": {"schema": _FILE | {"description": "With `Accept: image/png`: the mask."}}},
    "headers": {
        "Iris-Acceptable": _header("With image/png: `quality.acceptable`.", "boolean"),
        "Iris-Confidence": _header("With image/png: `confidence`, from 0 to 1.", "number"),
    },
}


def upload(what: str) -> Json:
    file = _FILE | {"description": f"{what}. The format is read from the bytes."}
    schema = _form_schema(file, "image")
    return {
        "requestBody": {
            "required": True,
            "description": "The form field `image`, or the whole body under any Content-Type.",
            "content": {"multipart/form-data": {"schema": schema}, "application/octet-stream": {"schema": file}},
        }
    }


def form(what: str, *fields: str) -> Json:
    schema = _form_schema(_FILE | {"description": what}, *fields)
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


def repeated_form(what: str) -> Json:
    schema = _form_schema({"type": "array", "items": _FILE, "description": what}, "image")
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


def _form_schema(file: Json, *fields: str) -> Json:
    return {"type": "object", "properties": dict.fromkeys(fields, file), "required": list(fields)}


def problems(*kinds: type[errors.IrisError]) -> dict[int | str, Json]:
    responses: dict[int | str, Json] = {}
    for status in sorted({kind.status for kind in kinds}):
        alike = [error for error in _EXAMPLE_ERRORS if type(error) in kinds and error.status == status]
        examples = {error.code: {"value": wire.Problem.of(error).as_dict()} for error in alike}
        responses[status] = {
            "description": " ".join(f"`{error.code}`: {type(error).__doc__ or error}" for error in alike),
            "content": {wire.PROBLEM_MEDIA_TYPE: _PROBLEM | {"examples": examples}},
        }
    if busy := responses.get(errors.BusyError.status):
        busy["headers"] = {"Retry-After": _header("The wait, in seconds.", "integer") | {"required": True}}
    return responses


def upload_problems(*more: type[errors.IrisError]) -> dict[int | str, Json]:
    usual = [type(error) for error in _EXAMPLE_ERRORS if not isinstance(error, errors.NoIrisError)]
    # Without a default, FastAPI would list its own 422, which is never sent.
    other = {"description": "Any other problem.", "content": {wire.PROBLEM_MEDIA_TYPE: _PROBLEM}}
    return problems(*usual, *more) | {"default": other}


def complete_document(app: FastAPI, segmenter: Segmenter, keys_required: bool) -> None:
    """Its examples are what this model makes of the page's sample, so they are never out of date."""
    generate = app.openapi

    @cache
    def completed() -> Json:
        document = generate()
        operations = [operation for path in document["paths"].values() for operation in path.values()]
        for operation in operations:
            if "security" in operation and not keys_required:
                operation["security"].insert(0, {})
        with suppress(errors.IrisError):  # a user's model, or limits, may refuse the sample
            result, options = segmenter.segment(read_static_file("sample.png")), wire.Options()
            for reply in (describe(result, options), describe_eyes([EyeResult("unknown", result)], options)):
                document["components"]["schemas"][type(reply).__name__]["examples"] = [reply.as_dict()]
        return document

    app.openapi = completed  # type: ignore[method-assign]
