"""The worker processes of a real `irispbt serve`."""

import json
import os
import resource
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest

from irispbt.formats.images import encode_png
from irispbt.service.admission import ORDINARY_PIXELS
from irispbt.training.rendering import render_eye

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")

FAULTY = """
import os, time, irispbt
from irispbt.service import workers
workers._SILENT_SECONDS = 3
segment = irispbt.Segmenter.segment
def faulty(self, image, *arguments, **options):
    order = image.rpartition(b"order:")[2].decode(errors="replace")
    if order == "bug":
        raise ValueError("jane-doe")
    if order == "crash":
        os.abort()
    if order.startswith("/"):
        with open(order + "/started", "a") as started:
            print(os.getpid(), file=started)
        while not os.path.exists(order + "/release"):
            time.sleep(0.01)
    return segment(self, image, *arguments, **options)
irispbt.Segmenter.segment = faulty
"""
IMPATIENT = "from irispbt.service import admission; admission._HUNG_SECONDS = 0\n"


class Gate:
    """Images that keep a worker busy until the gate is opened."""

    def __init__(self, folder):
        self._started, self._release = folder / "started", folder / "release"
        self._started.touch()
        self.order = b"order:" + bytes(folder)

    def started(self):
        return [int(pid) for pid in self._started.read_text().split()]

    def open(self):
        self._release.touch()


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


@pytest.fixture
def pair(launch):
    """Launches two workers, and gives a way to open a connection to either."""

    @contextmanager
    def start(**settings):
        def wire_to(index):
            os.kill(workers[1 - index], signal.SIGSTOP)
            wire = service.wire()
            assert wire.start("Content-Length: 0", path="/nowhere").reply().status_code == 404
            os.kill(workers[1 - index], signal.SIGCONT)
            return wire

        launched = launch(FAULTY, workers=2, **settings)
        with launched.connect() as service:
            workers = launched.workers(2)
            yield service, wire_to, workers

    return start


def stop(pids, signalled, number):
    """Signals some processes, and waits for those in `pids` to end."""
    watches = [psutil.Process(pid) for pid in pids]
    for pid in signalled:
        os.kill(pid, number)
    deadline = time.monotonic() + 60
    for watch in watches:
        with suppress(psutil.NoSuchProcess):
            while watch.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.01)


def test_processes_give_the_bytes_and_metrics_that_a_thread_does(
    launch, wait_until, start_service, record_of, eye_png, blank_png
):
    images = [eye_png, blank_png, eye_png[:500], *(encode_png(render_eye(n, (320, 300)).grey) for n in range(3))]
    requests = [("/segment?include=region,overlay,image", image, "*/*") for image in images]
    requests += [("/segment", eye_png, "image/png"), ("/segment/record", record_of(eye_png, blank_png), "*/*")]

    def ask(service, path, body, accept):
        reply = service.post(path, content=body, headers={"Accept": accept})
        return reply.status_code, reply.headers["content-type"], reply.headers.get("iris-confidence"), reply.content

    threaded = start_service()
    expected = [ask(threaded, *request) for request in requests]
    assert {reply[0] for reply in expected} == {200, 400, 422}
    launched = launch(workers=3)
    with launched.connect() as service, ThreadPoolExecutor(12) as clients:
        assert list(clients.map(lambda request: ask(service, *request), requests * 6)) == expected * 6
        wait_until(lambda: service.metric('requests_total{outcome="ok",route="/segment/record"}') == 6)
        for name in ("confidence_sum", "usable_iris_area_percent_sum", 'refusals_total{reason="not_found"}'):
            assert service.metric(name) == pytest.approx(6 * threaded.metric(name)) != 0
    workers = launched.workers(3)
    assert [resource.prlimit(pid, resource.RLIMIT_CORE) for pid in workers] == [(0, 0)] * 3


def test_the_queue_is_a_total_and_a_dead_workers_places_are_freed(pair, gate, eye_png, wait_until):
    with pair(queue_size=1) as (service, wire_to, workers):
        wires, late = [wire_to(0), wire_to(0), wire_to(1)], wire_to(1)
        for wire in wires:
            wire.post(eye_png + gate.order)
        wait_until(lambda: service.metric("queue_depth") == 1)
        assert late.post(eye_png).reply().status_code == 503
        os.kill(workers[0], signal.SIGKILL)
        wait_until(lambda: service_metric(service, "upload_bytes") == len(eye_png + gate.order))
        late.post(eye_png)
        gate.open()
        assert (wires[2].reply().status_code, late.reply().status_code) == (200, 200)


def service_metric(service, name):
    with suppress(httpx.TransportError):  # the connection was to a worker that has died
        return service.metric(name)


def test_bytes_in_flight_are_a_total(pair, eye_png, wait_until):
    with pair(max_bytes=len(eye_png), max_bytes_in_flight=len(eye_png)) as (service, wire_to, _):
        stalled, other = wire_to(0), wire_to(1)
        stalled.start("Content-Length: 2").socket.sendall(b"x")
        wait_until(lambda: service.metric("upload_bytes") == 1)
        assert other.post(eye_png).reply().json()["code"] == "busy"


def test_large_images_take_turns_across_workers_and_frames_pass_them(pair, gate, eye_png, wait_until):
    large = encode_png(np.zeros((ORDINARY_PIXELS // 2000 + 1, 2000), np.uint8)) + gate.order
    with pair(max_pixels=2 * ORDINARY_PIXELS) as (service, wire_to, workers):
        wires, frames = [wire_to(0), wire_to(1), wire_to(0)], [wire_to(0), wire_to(1)]
        for count, wire in enumerate(wires, 1):
            wire.post(large)
            wait_until(lambda count=count: gate.started() and service.metric("upload_bytes") == count * len(large))
        assert [frame.post(eye_png).reply().status_code for frame in frames] == [200, 200]
        assert gate.started() == [workers[0]]
        gate.open()
        assert [wire.reply().status_code for wire in wires] == [422] * 3
        assert gate.started() == [workers[0], workers[1], workers[0]]


def test_a_client_of_a_crowded_worker_is_sent_to_an_idle_one(pair, gate, eye_png, wait_until):
    with pair(queue_size=0) as (service, wire_to, _):
        first, second = wire_to(0), wire_to(0)
        assert "connection" not in first.post(eye_png).reply().headers
        first.post(eye_png + gate.order)
        wait_until(gate.started)
        second.post(eye_png + gate.order)
        wait_until(lambda: service.metric("upload_bytes") == 2 * len(eye_png + gate.order))
        gate.open()
        assert first.reply().headers["connection"] == "close"


def test_a_bug_or_a_crash_in_a_worker_fails_that_request_alone(launch, eye_png, wait_until):
    launched = launch(FAULTY, workers=1)
    with launched.connect() as service:
        assert service.post("/segment", content=eye_png + b"order:bug").status_code == 500
        bug = wait_until(launched.log)[0]
        with pytest.raises(httpx.TransportError):
            service.post("/segment", content=eye_png + b"order:crash")
        assert service.post("/segment", content=eye_png).status_code == 200
        assert service.metric('requests_total{outcome="internal_error",route="/segment"}') == 1
    assert (bug["exception"], bug["traceback"][-1].split()[-1]) == ("ValueError", "faulty")
    assert "in faulty" in launched.errors.read_text()
    assert "jane-doe" not in launched.output.read_text() + launched.errors.read_text()


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_dead_or_stopped_workers_are_replaced(launch, eye_png, fate):
    launched = launch(FAULTY, workers=2)
    with launched.connect() as service:
        workers = launched.workers(2)
        stop(workers, workers, fate)
        assert service.post("/segment", content=eye_png).status_code == 200
    assert len(set(launched.workers(4)) - set(workers)) == 2
    assert "error" in [json.loads(line)["level"] for line in launched.errors.read_text().splitlines()]


def test_health_gets_no_answer_from_stopped_workers_and_sigterm_still_ends_them(launch):
    launched = launch(workers=2)
    with launched.connect() as service:
        workers = launched.workers(2)
        stop([], workers, signal.SIGSTOP)
        with pytest.raises(httpx.TimeoutException):
            service.get("/health", timeout=0.5)
    stop(workers, [launched.process.pid], signal.SIGTERM)
    assert launched.process.wait(60) == 0


def test_sighup_renews_the_workers(launch, eye_png):
    launched = launch(workers=2)
    workers = launched.workers(2)
    stop(workers, [launched.process.pid], signal.SIGHUP)
    with launched.connect() as service:
        assert service.post("/segment", content=eye_png).status_code == 200


def test_a_worker_whose_work_has_hung_is_replaced(launch, gate, eye_png):
    launched = launch(FAULTY + IMPATIENT, workers=1)
    with launched.connect() as service:
        assert service.wire().post(eye_png + gate.order).is_closed_by_the_service()
        assert service.get("/health").status_code == 200
    assert launched.workers(2) != gate.started()


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGTERM])
def test_the_workers_end_with_the_service_and_leave_no_folder(launch, fate):
    launched = launch(workers=2)
    workers = launched.workers(2)
    (counters, *_) = [name for name in Path(f"/proc/{workers[0]}/maps").read_text().split() if name.endswith(".db")]
    stop([*workers, launched.process.pid], [launched.process.pid], fate)
    assert not Path(counters).parent.exists()
