"""The worker processes of a real `irispbt serve`."""

import json
import os
import resource
import select
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.speed.processes import children
from irispbt.formats.images import encode_png
from irispbt.training.rendering import render_eye

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")

FAULTY = """
import os, irispbt
server, segment = os.getpid(), irispbt.Segmenter.segment
def faulty(self, image, kind):
    assert os.getpid() != server
    if image.endswith(b"bug"):
        raise ValueError("jane-doe")
    if image.endswith(b"crash"):
        os.abort()
    return segment(self, image, kind)
irispbt.Segmenter.segment = faulty
"""


def stop(pids, signalled, number):
    """Signals some processes, and waits for those in `pids` to end."""
    watches = [os.pidfd_open(pid) for pid in pids]
    for pid in signalled:
        os.kill(pid, number)
    for watch in watches:
        assert select.select([watch], [], [], 60)[0]
        os.close(watch)


def test_processes_give_the_bytes_and_metrics_that_a_thread_does(launch, start_service, record_of, eye_png, blank_png):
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
        for name in ("confidence_sum", "usable_iris_area_percent_sum", 'refusals_total{reason="not_found"}'):
            assert service.metric(name) == pytest.approx(6 * threaded.metric(name)) != 0
    workers = children(launched.process.pid)
    assert [resource.prlimit(pid, resource.RLIMIT_CORE) for pid in workers] == [(0, 0)] * 3


def test_a_bug_or_a_crash_in_a_worker_fails_that_request_alone(launch, eye_png, wait_until):
    launched = launch(FAULTY, workers=2)
    with launched.connect() as service:
        statuses = [
            service.post("/segment", content=eye_png + ending, headers={"Connection": "close"}).status_code
            for ending in (b"bug", b"", b"crash", b"")
        ]
    assert statuses == [500, 200, 500, 200]
    bug = wait_until(launched.log)[0]
    assert (bug["exception"], bug["traceback"][-1].split()[-1]) == ("ValueError", "faulty")
    assert "jane-doe" not in launched.output.read_text() + launched.errors.read_text()


def test_the_service_outlives_its_workers_and_says_so(launch, eye_png):
    launched = launch(workers=2)
    with launched.connect() as service:
        before, workers = service.post("/segment", content=eye_png), children(launched.process.pid)
        stop(workers, workers, signal.SIGKILL)
        assert service.post("/segment", content=eye_png).raise_for_status().content == before.content
    levels = [json.loads(line)["level"] for line in launched.errors.read_text().splitlines()]
    assert levels.count("error") == 2


def test_workers_ignore_sigterm_and_end_with_the_service(launch, eye_png):
    launched = launch(FAULTY, workers=2)
    with launched.connect() as service:
        workers = children(launched.process.pid)
        service.post("/segment", content=eye_png)
        stop([], workers, signal.SIGTERM)
        assert service.post("/segment", content=eye_png).status_code == 200
    assert len(workers) == 2
    stop(workers, [launched.process.pid], signal.SIGKILL)
