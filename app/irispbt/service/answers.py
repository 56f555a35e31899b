"""From an image's bytes to a reply's. Nothing here touches the server's state, so it can run in a worker process."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from irispbt.errors import IrisError
from irispbt.formats.images import encode_png
from irispbt.quality.verdict import Quality
from irispbt.replies import describe, describe_eyes
from irispbt.result import Result
from irispbt.segmenter import Segmenter
from irispbt.service.options import Options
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
            return Answer(describe(result, options).as_json().encode(), [_found(result)])
        verdict = {"Iris-Acceptable": str(result.quality.acceptable).lower(), "Iris-Confidence": str(result.confidence)}
        return Answer(encode_png(result.mask), [_found(result)], "image/png", verdict)

    def _answer_record(self, data: bytes, options: Options) -> Answer:
        max_images = self.settings.max_record_images
        eyes = self.segmenter.segment_record(data, max_images)
        outcomes = [_found(eye.result) if eye.result else eye.problem for eye in eyes]
        return Answer(describe_eyes(eyes, options).as_json().encode(), [outcome for outcome in outcomes if outcome])


def _found(result: Result) -> Found:
    return Found(result.confidence, result.quality)
