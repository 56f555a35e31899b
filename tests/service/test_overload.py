import pytest

from irispbt.cpus import available_cpus
from irispbt.service import pacing
from irispbt.service.settings import read_settings


@pytest.fixture
def full(start_service, held, eye_png, wait_until):
    """A service whose one worker is busy and whose queue of two is full, and those three connections."""
    service = start_service(held, workers=1, queue_size=2)
    wires = [service.wire().post(eye_png)]
    wait_until(lambda: held.started)
    wires += [service.wire().post(eye_png) for _ in range(2)]
    wait_until(lambda: service.metric("queue_depth") == 2)
    return service, wires


def test_past_the_queue_the_answer_is_busy_before_any_body_is_read(full):
    service, _ = full
    reply = service.wire().start("Content-Length: 1000").reply()
    assert (reply.status_code, reply.json()["code"], reply.headers["retry-after"]) == (503, "busy", "1")


def test_a_full_service_is_healthy_finishes_what_it_accepted_and_recovers(full, held, eye_png):
    service, wires = full
    assert service.post("/segment", content=eye_png).status_code == 503
    assert service.get("/health").status_code == 200
    held.release.set()
    assert [wire.reply().status_code for wire in wires] == [200, 200, 200]
    assert service.post("/segment", content=eye_png).status_code == 200
    assert service.metric("queue_depth") == 0


def test_an_upload_that_ends_after_the_queue_filled_is_busy(start_service, held, eye_png, wait_until):
    service = start_service(held, workers=1, queue_size=0)
    late = service.wire().start(f"Content-Length: {len(eye_png)}")
    late.socket.sendall(eye_png[:1])
    wait_until(lambda: service.metric("upload_bytes") == 1)
    service.wire().post(eye_png)
    wait_until(lambda: held.started)
    late.socket.sendall(eye_png[1:])
    assert late.reply().status_code == 503


def test_work_for_a_client_that_has_gone_is_dropped(full, held, wait_until):
    service, (running, *queued) = full
    for wire in queued:
        wire.socket.close()
    for _ in range(3):  # turns of the event loop, in which it sees the connections close
        service.get("/health")
    held.release.set()
    assert running.reply().status_code == 200
    wait_until(lambda: service.metric("upload_bytes") == 0)
    assert len(held.started) == 1
    assert service.metric('requests_total{outcome="client_gone",route="/segment"}') == 2


def test_the_workers_default_to_the_cores_that_the_quota_allows():
    assert read_settings({}).workers == available_cpus()


def test_only_a_connection_that_comes_straight_back_is_made_to_wait(full, monkeypatch):
    monkeypatch.setattr(pacing, "PAUSE_SECONDS", 2)
    service, _ = full
    impatient = service.wire()
    assert impatient.post(b"x").reply().status_code == 503
    impatient.post(b"x")
    assert service.wire().post(b"x").reply().status_code == 503
    assert service.metric('requests_total{outcome="busy",route="/segment"}') == 2
    assert impatient.reply().status_code == 503
