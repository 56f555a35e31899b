"""Reads a form in memory. Starlette's parser would spool it to disk, and take a part with no file name for text."""

from dataclasses import dataclass, field
from io import BytesIO

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from irispbt.errors import BadRequestError, TooLargeError


@dataclass
class _Part:
    headers: list[tuple[BytesIO, BytesIO]] = field(default_factory=list)
    data: BytesIO = field(default_factory=BytesIO)

    @property
    def name(self) -> bytes | None:
        headers = {name.getvalue().lower(): value.getvalue() for name, value in self.headers}
        return parse_options_header(headers.get(b"content-disposition"))[1].get(b"name")


def read_form(body: bytes, boundary: bytes, max_parts: int) -> list[tuple[bytes | None, bytes]]:
    """Each part's name and content."""
    parts: list[_Part] = []
    ends: list[bool] = []

    def begin_part() -> None:
        if len(parts) == max_parts:
            raise TooLargeError(f"The form has more than {max_parts} parts. Send only the images.")
        parts.append(_Part())

    try:
        MultipartParser(
            boundary,
            {
                "on_part_begin": begin_part,
                "on_header_begin": lambda: parts[-1].headers.append((BytesIO(), BytesIO())),
                "on_header_field": lambda *piece: _append(parts[-1].headers[-1][0], *piece),
                "on_header_value": lambda *piece: _append(parts[-1].headers[-1][1], *piece),
                "on_part_data": lambda *piece: _append(parts[-1].data, *piece),
                "on_end": lambda: ends.append(True),
            },
        ).write(body)
    except FormParserError:
        raise BadRequestError("The form is malformed. Send it again.") from None  # the parser's message quotes it
    if not ends:
        raise BadRequestError("The form is cut short. Send it again.")
    return [(part.name, part.data.getvalue()) for part in parts]


def _append(buffer: BytesIO, data: bytes, start: int, end: int) -> None:
    buffer.write(memoryview(data)[start:end])
