"""Reads a request's head apart from its body, which the parser would else copy."""

import httptools

from irispbt.service.connections import MAX_HEAD_BYTES
from irispbt.service.exchange import announced_bytes

_END = b"\r\n\r\n"


class Head:
    def __init__(self) -> None:
        self.url = b""
        self.headers: dict[bytes, bytes] = {}
        self.request_bytes = 0  # the head's and the body's
        self.keep_alive = False

    def on_url(self, url: bytes) -> None:
        self.url = url

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.lower()] = value.rstrip(b" \t")


def read_head(data: bytearray, start: int, stop: int) -> Head | None:
    """That of a POST whose body, of a stated size, follows unasked. None for any other, or if it has not all come."""
    end = data.find(_END, start, min(stop, start + MAX_HEAD_BYTES))
    if end < 0 or not data.startswith(b"POST ", start, end):
        return None
    head, text = Head(), data[start : end + len(_END)]
    parser = httptools.HttpRequestParser(head)
    try:
        parser.feed_data(text)
    except (httptools.HttpParserError, httptools.HttpParserUpgrade):
        return None
    body_bytes = announced_bytes(head.headers)  # the parser refuses it beside Transfer-Encoding
    if not body_bytes or b"expect" in head.headers:
        return None
    head.request_bytes = len(text) + body_bytes
    head.keep_alive = parser.should_keep_alive() and parser.get_http_version() == "1.1"
    return head
