"""The work of one request, from its body to the bytes of its reply. All of it runs on the pool's threads."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from irispbt.errors import NoIrisError, TooLargeError
from irispbt.formats.captures import Source, read_capture
from irispbt.formats.images import encode_png, read_header
from irispbt.formats.records import RecordImage, is_record, read_record
from irispbt.replies import describe
from irispbt.result import EyeResult, Result
from irispbt.segmenter import Segmenter
from irispbt.service.forms import image_in
from irispbt.service.metrics import Metrics
from irispbt.service.options import Options
from irispbt.service.problems import describe_problem
from irispbt.service.settings import Settings

Answer = Callable[[bytes, Options], Response]


@dataclass
class UploadJob:
    """A job for the pool."""

    body: BytesIO
    content_type: str
    options: Options
    settings: Settings
    answer: Answer
    _data: bytes = field(default=b"", init=False, repr=False)

    def measure(self) -> int:
        limits = self.settings
        with self.body:  # closed, so that a form is not held beside the copy of its image
            self._data = image_in(self.body.getvalue(), self.content_type, limits.max_form_parts)
        if not is_record(self._data):
            header = read_header(self._data, limits.max_pixels)
            return header.width * header.height
        pixels = sum(image.width * image.height for image in read_record(self._data, limits.max_record_images))
        if pixels > limits.max_pixels:
            raise TooLargeError(f"The record has more than {limits.max_pixels:,} pixels. Send fewer or smaller images.")
        return pixels

    def finish(self) -> Response:
        return self.answer(self._data, self.options)


class Answers:
    """The three kinds of successful reply."""

    def __init__(self, segmenter: Segmenter, settings: Settings, metrics: Metrics) -> None:
        self._segmenter = segmenter
        self._settings = settings
        self._metrics = metrics

    def description(self, data: bytes, options: Options) -> Response:
        return _json(self._describe(self._segment(data, options), data, options))

    def mask(self, data: bytes, options: Options) -> Response:
        result = self._segment(data, options)
        verdict = {"Iris-Acceptable": str(result.quality.acceptable).lower(), "Iris-Confidence": str(result.confidence)}
        return Response(encode_png(result.mask), headers=verdict, media_type="image/png")

    def record(self, data: bytes, options: Options) -> Response:
        max_images = self._settings.max_record_images
        eyes = zip(self._segmenter.segment_record(data, max_images), read_record(data, max_images), strict=True)
        return _json({"results": [self._describe_eye(eye, image, options) for eye, image in eyes]})

    def _segment(self, data: bytes, options: Options) -> Result:
        try:
            result = self._segmenter.segment(data, options.kind)
        except NoIrisError as refusal:
            self._metrics.count_refusal(refusal)
            raise
        self._metrics.count_result(result)
        return result

    def _describe_eye(self, eye: EyeResult, image: RecordImage, options: Options) -> dict[str, Any]:
        if eye.result is not None:
            self._metrics.count_result(eye.result)
            return {"eye": eye.eye, "result": self._describe(eye.result, image, options)}
        assert eye.problem is not None
        if isinstance(eye.problem, NoIrisError):
            self._metrics.count_refusal(eye.problem)
        return {"eye": eye.eye, "problem": describe_problem(eye.problem)}

    def _describe(self, result: Result, source: Source, options: Options) -> dict[str, Any]:
        reply = describe(result, options.include - {"image"}, options.convention)
        if "image" in options.include:
            grey = read_capture(source, self._settings.max_pixels).grey
            reply["image_png"] = b64encode(encode_png(grey)).decode("ascii")
        return reply


def _json(content: dict[str, Any]) -> Response:
    return Response(to_json(content), media_type="application/json")
