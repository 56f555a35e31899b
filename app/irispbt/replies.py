"""The library's results as the models of `wire`, and back."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import cv2
import numpy as np

from irispbt import wire
from irispbt.arrays import Grey, Mask
from irispbt.errors import BadImageError, BadRequestError
from irispbt.formats.images import encode_png
from irispbt.geometry import Boundary, Ellipse, Eyelids, Parabola
from irispbt.outputs.table import OUTPUTS, chosen
from irispbt.outputs.unwrapping import Normalized
from irispbt.quality.verdict import Issue, Quality
from irispbt.result import EyeResult, Result

# Compressing a photograph takes longer than segmenting it, and only halves it, so small ones are sent as they are.
_UNCOMPRESSED_BYTES = 1_000_000
_OUTPUTS = {output.name: output for output in OUTPUTS}
_LIBRARY_TYPES: dict[type, type] = {
    wire.Boundary: Boundary,
    wire.Ellipse: Ellipse,
    wire.Eyelids: Eyelids,
    wire.Parabola: Parabola,
    wire.Issue: Issue,
    wire.Quality: Quality,
}
_SUMMARY_FIELDS = [name for name in wire.Summary.model_fields if name != "image"]


def summarize(result: Result) -> wire.Summary:
    return wire.Summary.model_validate(_attributes(result))


def describe(result: Result, options: wire.Options) -> wire.Segmentation:
    outputs = {output.field: _in_base64(output.of(result, options)) for output in chosen(options.include)}
    return wire.Segmentation.model_validate(_attributes(result) | outputs | wire.OptionsUsed.of(options).as_dict())


def describe_eyes(eyes: Iterable[EyeResult], options: wire.Options) -> wire.RecordResults:
    return wire.RecordResults(results=[_describe_eye(eye, options) for eye in eyes])


def _describe_eye(eye: EyeResult, options: wire.Options) -> wire.EyeResult:
    if eye.result is not None:
        return wire.EyeResult(eye=eye.eye, result=describe(eye.result, options))
    assert eye.problem is not None
    return wire.EyeResult(eye=eye.eye, problem=wire.Problem.of(eye.problem))


def _attributes(result: Result) -> dict[str, Any]:
    size = {"width": result.width, "height": result.height}
    return {"image": size} | {name: getattr(result, name) for name in _SUMMARY_FIELDS}


def _in_base64(output: Grey | Mask | bytes) -> str:
    data = output if isinstance(output, bytes) else encode_png(output, compress=output.nbytes > _UNCOMPRESSED_BYTES)
    return base64.b64encode(data).decode("ascii")


def read_reply(reply: wire.Segmentation) -> Result:
    """The inverse of `describe`."""
    received = _ReceivedOutputs(reply)
    stated = {field.name: received(field.name) for field in fields(Result) if field.name in _SUMMARY_FIELDS}
    return Result(reply.image.width, reply.image.height, mask=received("mask"), _outputs=received, **stated)


def read_eyes(reply: wire.RecordResults) -> list[EyeResult]:
    """The inverse of `describe_eyes`."""
    return [
        EyeResult(
            eye.eye, read_reply(eye.result) if eye.result else None, eye.problem.as_error() if eye.problem else None
        )
        for eye in reply.results
    ]


@dataclass(frozen=True)
class _ReceivedOutputs:
    reply: wire.Segmentation

    def __call__(self, name: str, *arguments: Any) -> Any:
        if name == "normalized":
            strip = Normalized(self._decode(name), self._decode("normalized_mask"), *arguments)
            if strip.convention != self.reply.convention:
                raise BadRequestError(f"The strip was asked for in the {self.reply.convention} convention.")
            return strip
        return self._decode(name) if name in _OUTPUTS else _in_library_types(getattr(self.reply, name))

    def _decode(self, name: str) -> Any:
        output = _OUTPUTS[name]
        if (text := getattr(self.reply, output.field)) is None:
            raise BadRequestError(f'The service sends this only when asked: pass include=["{output.include}"].')
        data = base64.b64decode(text)
        if output.form == "bytes":
            return data
        mode = cv2.IMREAD_COLOR_RGB if output.form == "colour" else cv2.IMREAD_GRAYSCALE
        if (pixels := cv2.imdecode(np.frombuffer(data, np.uint8), mode)) is None:
            raise BadImageError(f"The reply's {output.field} is damaged.")
        return pixels > 0 if output.form == "mask" else pixels


def _in_library_types(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_in_library_types, value))
    if shape := _LIBRARY_TYPES.get(type(value)):
        return shape(**{field.name: _in_library_types(getattr(value, field.name)) for field in fields(shape)})
    return value
