"""The files in a request's body, and how many pixels they hold."""

from contextlib import suppress
from io import BytesIO

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers

from irispbt.errors import BadImageError, BadRequestError, TooLargeError, UnsupportedFormatError
from irispbt.formats.headers import read_header
from irispbt.formats.records import is_record, read_record
from irispbt.service.forms import read_form
from irispbt.service.settings import Settings


class Upload:
    """A form's fields or, whatever type it claims, the whole body as the field `image`."""

    def __init__(self, body: BytesIO, content_type: str, limits: Settings) -> None:
        self._body = body
        self._content_type = content_type
        self._limits = limits
        self._parts: list[tuple[bytes | None, bytes]] = []
        self.pixels = 0
        """In all of its images, once it is unpacked."""

    def files(self, field: str) -> list[bytes]:
        return [data for name, data in self._parts if name == field.encode()]

    def file(self, field: str) -> bytes:
        if len(files := self.files(field)) != 1:
            raise BadRequestError(f"The form has {len(files)} fields named '{field}'. Send exactly one.")
        return files[0]

    def unpack(self) -> None:
        """Reads headers alone, and decodes nothing."""
        media_type, parameters = parse_options_header(self._content_type)
        with self._body:  # closed, so that a form is not held beside the copies of its files
            if media_type == b"multipart/form-data" and b"boundary" in parameters:
                self._parts = read_form(self._body.getvalue(), parameters[b"boundary"], self._limits.max_form_parts)
            elif self._body.tell() or media_type:  # an empty body that states a type is an empty file
                self._parts.append((b"image", self._body.getvalue()))
            else:
                raise BadRequestError(
                    "The request has no body. Send the image as the form field 'image', or as the body."
                )
        self.pixels = sum(self._pixels_in(data) for _, data in self._parts)
        if self.pixels > self._limits.max_pixels:
            raise TooLargeError(
                f"The images have more than {self._limits.max_pixels:,} pixels in all. Send fewer or smaller ones."
            )

    def close(self) -> None:
        self._body.close()
        self._parts.clear()

    def _pixels_in(self, data: bytes) -> int:
        # What is refused here is refused again before it is decoded, by the route that knows what it should be.
        with suppress(BadImageError, UnsupportedFormatError):
            if is_record(data):
                return sum(image.load for image in read_record(data, self._limits.max_record_images))
            return read_header(data, self._limits.max_pixels).load
        return 0


def announced_bytes(headers: Headers) -> int:
    """The server has checked that it is a number, but may allow more leading zeros than `int` does."""
    return int(headers.get("content-length", "").lstrip("0") or 0)
