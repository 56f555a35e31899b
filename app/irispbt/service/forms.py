"""Finds the image in a request's body. Starlette's own form parser would spool it to disk."""

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from irispbt.errors import BadRequestError, TooLargeError

_HOW_TO_SEND = "Send one image, as the form field 'image' or as the whole body."


def image_in(body: bytes, content_type: str, max_parts: int) -> bytes:
    """The form's `image` field, or else the body itself, whatever type it claims."""
    media_type, parameters = parse_options_header(content_type)
    if media_type == b"multipart/form-data" and b"boundary" in parameters:
        return _Form(max_parts).image(body, parameters[b"boundary"])
    # An empty body that states a type is an empty file, which the decoder reports.
    if not body and not media_type:
        raise BadRequestError(f"The request has no body. {_HOW_TO_SEND}")
    return body


class _Form:
    """Keeps the data of the parts named `image`, and nothing of the others."""

    def __init__(self, max_parts: int) -> None:
        self._max_parts = max_parts
        self._parts = 0
        self._header_name = self._header_value = b""
        self._in_image = False
        self._images = 0
        self._pieces: list[memoryview] = []
        self._ended = False

    def image(self, body: bytes, boundary: bytes) -> bytes:
        try:
            MultipartParser(
                boundary,
                {
                    "on_part_begin": self._begin_part,
                    "on_header_field": self._extend_header_name,
                    "on_header_value": self._extend_header_value,
                    "on_header_end": self._end_header,
                    "on_part_data": self._keep_data,
                    "on_end": self._end,
                },
            ).write(body)
        except FormParserError:
            # The parser's own message quotes the upload.
            raise BadRequestError(f"The form is malformed. {_HOW_TO_SEND}") from None
        if not self._ended:
            raise BadRequestError(f"The form is cut short. {_HOW_TO_SEND}")
        if self._images != 1:
            raise BadRequestError(f"The form has {self._images} fields named 'image'. {_HOW_TO_SEND}")
        return b"".join(self._pieces)

    def _begin_part(self) -> None:
        self._parts += 1
        self._in_image = False
        if self._parts > self._max_parts:
            raise TooLargeError(f"The form has more than {self._max_parts} parts. {_HOW_TO_SEND}")

    def _extend_header_name(self, data: bytes, start: int, end: int) -> None:
        self._header_name += data[start:end]

    def _extend_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header_value += data[start:end]

    def _end_header(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            self._in_image = parse_options_header(self._header_value)[1].get(b"name") == b"image"
            self._images += self._in_image
        self._header_name = self._header_value = b""

    def _keep_data(self, data: bytes, start: int, end: int) -> None:
        if self._in_image:
            self._pieces.append(memoryview(data)[start:end])

    def _end(self) -> None:
        self._ended = True
