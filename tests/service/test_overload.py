import select

import pytest

from irispbt.cpus import available_cpus
from irispbt.service.settings import read_settings


@pytest.mark.parametrize("header", ["Accept: */*", "Connection: close", "Expect: 100-continue"])
def test_past_the_queue_the_answer_is_busy_before_any_body_is_read(full, header):
    service, _ = full
    reply = service.wire().start("Content-Length: 1000", header, f"X-Request-ID: {'a' * 16}").reply()
    assert (reply.headers["cache-control"], reply.headers["x-request-id"]) == ("no-store", "a" * 16)
    assert (reply.status_code, reply.json()["code"], reply.headers["retry-after"]) == (503, "busy", "1")


def test_a_full_service_is_healthy_finishes_what_it_accepted_and_recovers(full, held, eye_png):
    service, wires = full
    assert service.post("/segment", content=eye_png).status_code == 503
    assert service.get("/health").status_code == 200
    held.release.set()
    assert [wire.reply().status_code for wire in wires] == [200, 200, 200]
    assert service.post("/segment", content=eye_png).status_code == 200
    assert service.metric("queue_depth") == 0


def test_busy_is_held_so_that_a_client_which_never_pauses_costs_little(full, monkeypatch):
    monkeypatch.setattr("irispbt.service.middleware._BUSY_HOLD_SECONDS", (2, 2))
    service, _ = full
    wire = service.wire().post(b"x")
    assert service.get("/health").status_code == 200
    assert select.select([wire.socket], [], [], 0)[0] == []
    assert wire.reply().status_code == 503


def test_health_fails_while_work_has_hung(start_service, held, eye_png, monkeypatch, wait_until):
    monkeypatch.setattr("irispbt.service.admission._HUNG_SECONDS", 0)
    service = start_service(held)
    wire = service.wire().post(eye_png)
    wait_until(lambda: service.get("/health").status_code == 503)
    held.release.set()
    assert (wire.reply().status_code, service.get("/health").status_code) == (200, 200)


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


def test_a_full_service_still_checks_the_key_first(start_service, held, eye_png, wait_until):
    service = start_service(held, workers=1, queue_size=0, api_keys="key")
    service.wire().start("Authorization: Bearer key", f"Content-Length: {len(eye_png)}").socket.sendall(eye_png)
    wait_until(lambda: held.started)
    assert service.post("/segment", content=eye_png).status_code == 401
    assert service.post("/segment", content=eye_png, headers={"Authorization": "Bearer key"}).status_code == 503
