"""One request's turn on the pool's threads, from its body to its response."""

from dataclasses import dataclass, field
from io import BytesIO

from starlette.responses import Response

from irispbt.errors import IrisError, TooLargeError
from irispbt.formats.headers import read_header
from irispbt.formats.records import is_record, read_record
from irispbt.service.answers import Form, Question
from irispbt.service.forms import image_in
from irispbt.service.metrics import Metrics
from irispbt.service.options import Options
from irispbt.service.settings import Settings
from irispbt.service.workers import Workers

_MOST_BYTES_TO_COPY = 2_500_000


@dataclass
class UploadJob:
    body: BytesIO
    content_type: str
    form: Form
    options: Options
    settings: Settings
    workers: Workers
    metrics: Metrics
    _data: bytes = field(default=b"", init=False, repr=False)

    def measure(self) -> int:
        with self.body:  # closed, so that a form is not held beside the copy of its image
            self._data = image_in(self.body.getvalue(), self.content_type, self.settings.max_form_parts)
        return _pixels_in(self._data, self.settings)

    def finish(self, *, is_large: bool) -> Response:
        # A large one stays here: its decoding needs no lock, and a process would need a copy of it.
        ask = self.workers.answer_here if is_large or len(self._data) > _MOST_BYTES_TO_COPY else self.workers.answer
        try:
            answer = ask(Question(self.form, self._data, self.options))
        except IrisError as problem:
            self.metrics.count_eye(problem)
            raise
        for eye in answer.eyes:
            self.metrics.count_eye(eye)
        return Response(answer.body, headers=answer.headers, media_type=answer.media_type)


def _pixels_in(data: bytes, limits: Settings) -> int:
    if not is_record(data):
        header = read_header(data, limits.max_pixels)
        return header.width * header.height
    pixels = sum(image.width * image.height for image in read_record(data, limits.max_record_images))
    if pixels > limits.max_pixels:
        raise TooLargeError(f"The record has more than {limits.max_pixels:,} pixels. Send fewer or smaller images.")
    return pixels
