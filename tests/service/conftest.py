import asyncio
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
import pytest

from benchmarks.speed.processes import children
from irispbt import Segmenter
from irispbt.client import AsyncClient, Client
from irispbt.formats.images import encode_png
from irispbt.service.app import build_app
from irispbt.service.listening import create_server, listen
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

    def __init__(self, port, prefix=""):
        self.port, self.url = port, f"http://127.0.0.1:{port}{prefix}"
        self._wires = ExitStack()
        super().__init__(base_url=self.url, timeout=PATIENCE, trust_env=False)

    def wire(self):
        return Wire(self._wires.enter_context(socket.create_connection(("127.0.0.1", self.port), PATIENCE)))

    def metric(self, name):
        found = re.search(rf"^irispbt_{re.escape(name)} (\S+)$", self.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    def hang_up(self):
        self._wires.close()

    def __exit__(self, *details):
        self.hang_up()
        super().__exit__(*details)


@contextmanager
def _serving(app, prefix="", root_path=""):
    settings = read_settings({}, port=0)
    server, listener = create_server(app, settings), listen(settings)
    server.config.root_path = root_path
    thread = threading.Thread(target=server.run, args=([listener],))
    with Service(listener.getsockname()[1], prefix) as service:
        thread.start()
        try:
            yield service
        finally:
            service.hang_up()
            server.should_exit = True
            thread.join()


def _in_thread(segmenter, **settings):
    return _serving(build_app(read_settings(_variables(settings)), segmenter))


@pytest.fixture
def serve():
    """Serves any ASGI app in this process."""
    with ExitStack() as services:
        yield lambda *arguments, **options: services.enter_context(_serving(*arguments, **options))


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

    def segment(self, image, *options, **keywords):
        self.started.append(image)
        assert self.release.wait(PATIENCE)
        return super().segment(image, *options, **keywords)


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
            text = self.process.stdout.readline().decode() if self.process.stdout else self.errors.read_text()
            return re.search(r"running on http://127\.0\.0\.1:(\d+)", text)

        return Service(int(_wait_until(port)[1]))

    def workers(self, count):
        """Their ids, once that many have been started in all."""
        _wait_until(lambda: self.errors.read_text().count("startup complete") >= count)
        return children(self.process.pid)

    def log(self):
        return [json.loads(line) for line in self.output.read_text().splitlines()]


def _kill_family(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
        os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def launch(tmp_path):
    """Runs `irispbt serve` as a process of its own, after any Python code that is given."""

    def run(prelude="", pipes=False, **settings):
        script = Path(sys.executable).with_name("irispbt")
        program = [sys.executable, "-c", prelude + script.read_text()] if prelude else [script]
        command = [*program, "serve", "--port", "0"]
        output, errors = tmp_path / "output", tmp_path / "errors"
        with output.open("w") as stdout, errors.open("w") as stderr:
            streams = {"stdout": subprocess.PIPE if pipes else stdout, "stderr": subprocess.STDOUT if pipes else stderr}
            process = subprocess.Popen(
                command, env=os.environ | _variables(settings), start_new_session=True, **streams
            )
        processes.enter_context(process)
        processes.callback(_kill_family, process)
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


@pytest.fixture(scope="session", autouse=True)
def log_lines(tmp_path_factory):
    """Services in this process log to a file. This waits there for the lines of some replies."""

    def lines_of(*replies):
        def found():
            lines = [json.loads(line) for line in path.read_text().splitlines() if any(each in line for each in ids)]
            return lines if len(lines) >= len(ids) else None

        ids = [reply.headers["x-request-id"] for reply in replies]
        return _wait_until(found)

    path = tmp_path_factory.mktemp("service") / "log"
    with pytest.MonkeyPatch.context() as patch:
        # Never closed, as a last line may still be on its way.
        patch.setattr("irispbt.service.app._STANDARD_OUTPUT", os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND))
        yield lines_of


@pytest.fixture(scope="session")
def scored(scored_model):
    with _in_thread(Segmenter(scored_model)) as running:
        yield running


@pytest.fixture(params=[Client, AsyncClient])
def call(request):
    """`call(url, **options)` gives a function that calls one method on a new client, of either kind."""

    def connect(url, **options):
        async def in_loop(method, *arguments, **keywords):
            async with AsyncClient(url, trust_env=False, **options) as client:
                return await getattr(client, method)(*arguments, **keywords)

        def run(method, *arguments, **keywords):
            if request.param is AsyncClient:
                return asyncio.run(in_loop(method, *arguments, **keywords))
            with Client(url, trust_env=False, **options) as client:
                return getattr(client, method)(*arguments, **keywords)

        return run

    return connect
