"""Java's HttpClient and `curl --http2` offer an upgrade to HTTP/2 with a request, and uvicorn then loses its body."""

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class UpgradeDecliningProtocol(HttpToolsProtocol):
    """The parser stops at an offer, so the request is parsed again without it."""

    _plain_head = b""

    def data_received(self, data: bytes) -> None:
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserError:
                self.send_400_response("The request is not valid HTTP.")
                return
            except httptools.HttpParserUpgrade as stop:
                data, self._plain_head = self._plain_head + data[stop.args[0] :], b""
                self.parser = httptools.HttpRequestParser(self)

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT":
            start = b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
            headers = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            self._plain_head = b"\r\n".join([start, *headers, b"", b""])
        else:
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._plain_head:
            super().on_message_complete()
