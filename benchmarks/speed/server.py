"""A real `irispbt serve` on loopback, and load for it."""

import http.client
import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.processes import command_on

HOST = "127.0.0.1"
_CONTENT_TYPE = "multipart/form-data; boundary=benchmark"
_LAUNCH_SECONDS = 180
_CLIENTS = 6  # keeps two workers busy without filling the queue


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    launch_seconds: float
    connection: http.client.HTTPConnection

    @property
    def url(self) -> str:
        return f"http://{self.connection.host}:{self.port}"

    def post(self, image: bytes, query: str = "") -> None:
        self.connection.request("POST", f"/segment{query}", _form(image), {"Content-Type": _CONTENT_TYPE})
        reply = self.connection.getresponse()
        reply.read()
        if reply.status not in (200, 422):  # JPEG loss can tip a doubtful eye into a refusal
            raise SystemExit(f"The service answered {reply.status}.")

    def ask(self, method: str, path: str, body: bytes | None = None) -> bytes:
        """On a new connection, as a probe would."""
        with closing(self.connection) as connection:
            connection.request(method, path, body)
            reply = connection.getresponse()
            if reply.status != 200:
                raise SystemExit(f"The service answered {reply.status} to {method} {path}.")
            return reply.read()

    def load(self, images: Sequence[bytes], seconds: int, scratch: Path, clients: int = _CLIENTS) -> tuple[int, float]:
        """Runs wrk, and returns how many good replies came and in how many seconds."""
        bodies = [scratch / f"form{number}" for number in range(len(images))]
        for path, image in zip(bodies, images, strict=True):
            path.write_bytes(_form(image))
        options = ["--threads=1", f"--connections={clients}", f"--duration={seconds}s"]
        script = ["--script", Path(__file__).with_name("post.lua")]
        command = ["wrk", *options, *script, f"{self.url}/segment", "--", _CONTENT_TYPE, *bodies]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        replies, microseconds = json.loads(report.splitlines()[-1])
        if not replies:
            raise SystemExit(f"The service gave no good reply:\n{report}")
        return replies, microseconds / 1e6


@contextmanager
def serving(cores: int = 2, address: tuple[str, int] = (HOST, 0), **environment: str) -> Iterator[Server]:
    with socket.create_server(address) as probe:
        host, port = probe.getsockname()
    command = command_on(cores, "serve", "--host", host, "--port", port)
    start = time.perf_counter()
    with (
        subprocess.Popen(
            command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process,
        closing(http.client.HTTPConnection(host, port, timeout=30)) as connection,
    ):
        try:
            while not _healthy(connection):
                if process.poll() is not None or time.perf_counter() - start > _LAUNCH_SECONDS:
                    raise SystemExit("The service did not start. Run `irispbt serve` to see why.")
                time.sleep(0.02)
            yield Server(process.pid, port, time.perf_counter() - start, connection)
        finally:
            process.terminate()


def _healthy(connection: http.client.HTTPConnection) -> bool:
    with suppress(ConnectionError), closing(connection):
        connection.request("HEAD", "/health")
        return connection.getresponse().status == 200
    return False


def _form(image: bytes) -> bytes:
    disposition = b'Content-Disposition: form-data; name="image"; filename="eye.jpg"'
    return b"--benchmark\r\n" + disposition + b"\r\n\r\n" + image + b"\r\n--benchmark--\r\n"
