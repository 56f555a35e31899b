"""A stand-in for the proxy and the network between a browser and a service."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "/iris"


class Proxy(ThreadingHTTPServer):
    """Serves a service under PREFIX, which it takes off.

    `faults` has a function for a path. Given the service's reply, it returns the one to send, or None to hang up.
    """

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.service, self.url = service, f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.faults = {}
        self.holding, self.release = threading.Event(), threading.Event()

    def hold(self, reply):
        self.holding.set()
        self.release.wait()
        return reply


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        target, body = self.path.removeprefix(PREFIX), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if target == self.path:
            self.send_error(404)
            return
        reply = self.server.service.request(self.command, target, content=body, headers=self.headers.items())
        if fault := self.server.faults.get(target.partition("?")[0]):
            reply = fault(reply)
        if reply is None:
            return
        with suppress(ConnectionError):  # the browser may have given up
            self.send_response_only(reply.status_code)
            for header in reply.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_POST = forward  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def proxying(service):
    with Proxy(service) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield proxy
        finally:
            proxy.release.set()
            proxy.shutdown()
