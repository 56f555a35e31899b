import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
import pytest

from irispbt import Segmenter
from irispbt.formats.images import encode_png
from irispbt.service.server import create_server
from irispbt.service.settings import read_settings
from tests.formats.files import record_2011

PATIENCE = 60  # seconds; only a failing test waits this long


def _wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return outcome


def _variables(settings):
    return {f"IRISPBT_{name.upper()}": str(value) for name, value in settings.items()}


class Wire:
    """A bare connection, for requests that no polite client would send."""

    def __init__(self, connection):
        self.socket = connection

    def start(self, *headers, path="/segment"):
        self.socket.sendall("\r\n".join([f"POST {path} HTTP/1.1", "Host: test", *headers, "", ""]).encode())
        return self

    def post(self, body):
        self.start(f"Content-Length: {len(body)}").socket.sendall(body)
        return self

    def reply(self):
        with http.client.HTTPResponse(self.socket) as reply:
            reply.begin()
            return httpx.Response(reply.status, headers=reply.getheaders(), content=reply.read())

    def is_closed_by_the_service(self):
        try:
            return self.socket.recv(1) == b""
        except ConnectionResetError:
            return True


class Service(httpx.Client):
    """A client of a running service."""

    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self._wires = ExitStack()
        super().__init__(base_url=self.url, timeout=PATIENCE, trust_env=False)

    def wire(self):
        return Wire(self._wires.enter_context(socket.create_connection(("127.0.0.1", self.port), PATIENCE)))

    def metric(self, name):
        found = re.search(rf"^irispbt_{re.escape(name)} (\S+)$", self.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    def __exit__(self, *details):
        self._wires.close()
        super().__exit__(*details)


@contextmanager
def _in_thread(segmenter, **settings):
    server = create_server(read_settings(_variables(settings), port=0), segmenter)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        _wait_until(lambda: server.started or not thread.is_alive())
        with Service(server.servers[0].sockets[0].getsockname()[1]) as service:
            yield service
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def service(segmenter):
    """A service with the default settings."""
    with _in_thread(segmenter) as running:
        yield running


@pytest.fixture
def start_service(segmenter):
    """Starts a service with other settings, or another segmenter, in this process."""
    with ExitStack() as services:
        yield lambda segmenter=segmenter, **settings: services.enter_context(_in_thread(segmenter, **settings))


class HeldSegmenter(Segmenter):
    """Keeps each worker busy until `release` is set, so that a test can fill the queue without racing it."""

    def __init__(self):
        super().__init__()
        self.release = threading.Event()
        self.started = []

    def segment(self, image, kind=None):
        self.started.append(image)
        assert self.release.wait(PATIENCE)
        return super().segment(image, kind)


@pytest.fixture
def held(start_service):  # depends on start_service so as to let go before its services stop
    segmenter = HeldSegmenter()
    yield segmenter
    segmenter.release.set()


@pytest.fixture
def full(start_service, held, eye_png):
    """A service whose one worker is busy and whose queue of two is full, and those three connections."""
    service = start_service(held, workers=1, queue_size=2)
    wires = [service.wire().post(eye_png)]
    _wait_until(lambda: held.started)
    wires += [service.wire().post(eye_png) for _ in range(2)]
    _wait_until(lambda: service.metric("queue_depth") == 2)
    return service, wires


@dataclass(frozen=True)
class Launched:
    process: subprocess.Popen
    output: Path
    errors: Path

    def connect(self):
        def port():
            assert self.process.poll() is None, self.errors.read_text()
            return re.search(r"running on http://127\.0\.0\.1:(\d+)", self.errors.read_text())

        return Service(int(_wait_until(port)[1]))

    def log(self):
        return [json.loads(line) for line in self.output.read_text().splitlines()]


@pytest.fixture
def launch(tmp_path):
    """Runs `irispbt serve` as a process of its own, after any Python code that is given."""

    def run(prelude="", **settings):
        script = Path(sys.executable).with_name("irispbt")
        program = [sys.executable, "-c", prelude + script.read_text()] if prelude else [script]
        command = [*program, "serve", "--port", "0"]
        output, errors = tmp_path / "output", tmp_path / "errors"
        with output.open("w") as stdout, errors.open("w") as stderr:
            process = subprocess.Popen(command, env=os.environ | _variables(settings), stdout=stdout, stderr=stderr)
        processes.enter_context(process)
        processes.callback(process.kill)
        return Launched(process, output, errors)

    with ExitStack() as processes:
        yield run


@pytest.fixture(scope="session")
def wait_until():
    return _wait_until


@pytest.fixture(scope="session")
def eye_png(eye):
    return encode_png(eye.grey)


@pytest.fixture(scope="session")
def blank_png():
    return encode_png(np.zeros((480, 640), np.uint8))


@pytest.fixture(scope="session")
def record_of():
    """Wraps PNGs in an ISO 19794-6 record, as right and left eyes in turn."""
    return lambda *pngs: record_2011(list(zip(cycle((1, 2)), pngs)))
