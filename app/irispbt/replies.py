"""The library's results as the models of `wire`, and back."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

import cv2
import numpy as np

from irispbt import wire
from irispbt.arrays import Grey, Mask
from irispbt.errors import BadImageError, BadRequestError
from irispbt.formats.images import encode_for_sending
from irispbt.geometry import Boundary, Ellipse, Eyelids, Parabola
from irispbt.outputs.table import OUTPUTS, chosen
from irispbt.outputs.unwrapping import Normalized
from irispbt.quality.verdict import Issue, Quality
from irispbt.result import EyeResult, Origin, Result

RecordRequest = tuple[str, str | None, int | None]
"""The arguments of `Result.record`."""
_USUAL_RECORD = "cropped", None, None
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
    return wire.Segmentation.model_validate(_fields(result, options))


def describe_best(result: Result, options: wire.Options) -> wire.BestFrame:
    return wire.BestFrame.model_validate(_fields(result, options) | {"frame": result.frame})


def _fields(result: Result, options: wire.Options) -> dict[str, Any]:
    outputs = {output.field: _in_base64(output.of(result, options)) for output in chosen(options.include)}
    return _attributes(result) | outputs | wire.OptionsUsed.of(options).as_dict()


def describe_eyes(eyes: Iterable[EyeResult], options: wire.Options) -> wire.RecordResults:
    return wire.RecordResults(results=[_describe_eye(eye, options) for eye in eyes])


def about_eye(eye: EyeResult) -> dict[str, Any]:
    """Its fields but for the result or problem, less those that say nothing."""
    stated = {"eye": eye.eye, "eye_is_guess": eye.eye_is_guess or None, "kind": eye.kind}
    stated_too = {"quality": eye.quality, "captured_at": eye.captured_at and eye.captured_at.isoformat()}
    return {name: value for name, value in (stated | stated_too).items() if value is not None}


def _describe_eye(eye: EyeResult, options: wire.Options) -> wire.EyeResult:
    if eye.result is not None:
        return wire.EyeResult(**about_eye(eye), result=describe(eye.result, options))
    assert eye.problem is not None
    return wire.EyeResult(**about_eye(eye), problem=wire.Problem.of(eye.problem))


def _attributes(result: Result) -> dict[str, Any]:
    size = {"width": result.width, "height": result.height}
    return {"image": size} | {name: getattr(result, name) for name in _SUMMARY_FIELDS}


def _in_base64(output: Grey | Mask | bytes) -> str:
    data = output if isinstance(output, bytes) else encode_for_sending(output)
    return base64.b64encode(data).decode("ascii")


def read_reply(reply: wire.Segmentation, asked: RecordRequest = _USUAL_RECORD, origin: Origin | None = None) -> Result:
    """The inverse of `describe`. `asked` is what its record, if it has one, was made to."""
    received = _ReceivedOutputs(reply, asked)
    stated = {field.name: received(field.name) for field in fields(Result) if field.name in _SUMMARY_FIELDS}
    frame = reply.frame if isinstance(reply, wire.BestFrame) else None
    return Result(
        reply.image.width, reply.image.height, _outputs=received, frame=frame, origin=origin or Origin(), **stated
    )


def read_eyes(
    reply: wire.RecordResults, asked: RecordRequest = _USUAL_RECORD, mirrored: bool = False
) -> list[EyeResult]:
    """The inverse of `describe_eyes`."""
    eyes = []
    for one in reply.results:
        captured_at = datetime.fromisoformat(one.captured_at) if one.captured_at else None
        origin = Origin("unknown" if one.eye_is_guess else one.eye, one.kind, captured_at, mirrored)
        result = read_reply(one.result, asked, origin) if one.result else None
        problem = one.problem.as_error() if one.problem else None
        eyes.append(EyeResult(one.eye, result, problem, bool(one.eye_is_guess), one.kind, one.quality, captured_at))
    return eyes


@dataclass(frozen=True)
class _ReceivedOutputs:
    reply: wire.Segmentation
    asked: RecordRequest

    def __call__(self, name: str, *arguments: Any) -> Any:
        if name == "record":
            is_sent = arguments == self.asked and getattr(self.reply, name) is not None
            return self._decode(name) if is_sent else None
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
