"""From an image's bytes to a reply's. Nothing here touches the server's state, so it can run in a worker process."""

from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic_core import to_json

from irispbt.errors import IrisError
from irispbt.formats.captures import Source, read_capture
from irispbt.formats.images import encode_png
from irispbt.formats.records import RecordImage, read_record
from irispbt.quality.verdict import Quality
from irispbt.replies import describe
from irispbt.result import EyeResult, Result
from irispbt.segmenter import Segmenter
from irispbt.service.options import Options
from irispbt.service.problems import describe_problem
from irispbt.service.settings import Settings

Form = Literal["description", "mask", "record"]


class Question(NamedTuple):
    form: Form
    data: bytes
    options: Options


class Found(NamedTuple):
    """What the metrics keep of a result."""

    confidence: float
    quality: Quality


@dataclass(frozen=True)
class Answer:
    body: bytes
    eyes: list[Found | IrisError]
    media_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answerer:
    segmenter: Segmenter
    settings: Settings

    def __call__(self, question: Question) -> Answer:
        form, data, options = question
        if form == "record":
            return self._answer_record(data, options)
        result = self.segmenter.segment(data, options.kind)
        if form == "description":
            return Answer(to_json(self._describe(result, data, options)), [_found(result)])
        verdict = {"Iris-Acceptable": str(result.quality.acceptable).lower(), "Iris-Confidence": str(result.confidence)}
        return Answer(encode_png(result.mask), [_found(result)], "image/png", verdict)

    def _answer_record(self, data: bytes, options: Options) -> Answer:
        max_images = self.settings.max_record_images
        eyes, images = self.segmenter.segment_record(data, max_images), read_record(data, max_images)
        results = [self._describe_eye(eye, image, options) for eye, image in zip(eyes, images, strict=True)]
        outcomes = [_found(eye.result) if eye.result else eye.problem for eye in eyes]
        return Answer(to_json({"results": results}), [outcome for outcome in outcomes if outcome])

    def _describe_eye(self, eye: EyeResult, image: RecordImage, options: Options) -> dict[str, Any]:
        if eye.result is not None:
            return {"eye": eye.eye, "result": self._describe(eye.result, image, options)}
        assert eye.problem is not None
        return {"eye": eye.eye, "problem": describe_problem(eye.problem)}

    def _describe(self, result: Result, source: Source, options: Options) -> dict[str, Any]:
        reply = describe(result, options.include - {"image"}, options.convention)
        if "image" in options.include:
            grey = read_capture(source, self.settings.max_pixels).grey
            reply["image_png"] = b64encode(encode_png(grey)).decode("ascii")
        return reply


def _found(result: Result) -> Found:
    return Found(result.confidence, result.quality)
