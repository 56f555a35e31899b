import json
import urllib.error
import urllib.request

import numpy as np
import pytest

from irispbt.formats.images import encode_png
from irispbt.service.admission import ORDINARY_PIXELS


def test_a_body_announced_too_large_is_refused_before_it_is_sent(service):
    assert service.wire().start(f"Content-Length: {32 * 2**20 + 1}").reply().json()["code"] == "too_large"


def test_a_client_that_waits_for_leave_to_send_is_refused_and_told_to_close(service):
    reply = service.wire().start(f"Content-Length: {2**30}", "Expect: 100-continue").reply()
    assert (reply.status_code, reply.headers["connection"]) == (413, "close")


def test_a_body_of_unknown_size_is_refused_as_it_passes_the_limit(start_service):
    wire = start_service(max_bytes=0x1000).wire().start("Transfer-Encoding: chunked")
    wire.socket.sendall(b"1001\r\n" + bytes(0x1001) + b"\r\n")
    assert wire.reply().json()["code"] == "too_large"


def test_a_body_of_exactly_the_limit_is_read(start_service, eye_png):
    service = start_service(max_bytes=len(eye_png), max_bytes_in_flight=1)
    assert service.post("/segment", content=eye_png + b"\0").status_code == 413
    assert service.post("/segment", content=eye_png).status_code == 200


def test_a_refusal_reaches_a_client_that_reads_only_after_sending_all(start_service):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # it sends "Connection: close"
    with pytest.raises(urllib.error.HTTPError) as refusal:
        direct.open(f"{start_service(max_bytes=1000).url}/segment", bytes(20_000_000))
    with refusal.value as reply:
        assert json.load(reply)["code"] == "too_large"


def test_pixels_are_limited_in_an_image_and_over_a_record(start_service, record_of, eye, eye_png):
    service = start_service(max_pixels=eye.grey.size)
    assert service.post("/segment", content=eye_png).status_code == 200
    assert service.post("/segment", content=encode_png(np.zeros((481, 640), np.uint8))).status_code == 413
    assert service.post("/segment/record", content=record_of(eye_png, eye_png)).status_code == 413


def test_a_records_images_are_limited(start_service, record_of, blank_png):
    service = start_service(max_record_images=2)
    statuses = [service.post("/segment/record", content=record_of(*[blank_png] * n)).status_code for n in (2, 3)]
    assert statuses == [200, 413]


def test_a_slow_upload_gets_408_and_is_cut_off(start_service):
    service = start_service(upload_timeout=0.1)
    slow = service.wire()
    slow.start("Content-Length: 100").socket.sendall(b"half")
    assert slow.reply().json()["code"] == "timeout"
    assert slow.is_closed_by_the_service()
    assert service.metric("upload_bytes") == 0


def test_the_deadline_does_not_run_while_a_request_waits_its_turn(start_service, held, eye_png):
    service = start_service(held, upload_timeout=0.5)
    waiting = service.wire().post(eye_png)
    assert service.wire().start("Content-Length: 1").reply().status_code == 408  # so the first's time has passed too
    held.release.set()
    assert waiting.reply().status_code == 200


def test_headers_without_end_are_refused(service):
    wire = service.wire()
    wire.socket.sendall(b"GET /health HTTP/1.1\r\nX-Long: ".ljust(64 * 1024 + 1, b"a"))
    assert wire.reply().status_code == 400


def test_uploads_in_memory_are_bounded_and_their_room_is_given_back(start_service, eye_png, wait_until):
    size = len(eye_png)
    service = start_service(max_bytes=size, max_bytes_in_flight=size + 100)
    stalled = service.wire().start(f"Content-Length: {size}")
    stalled.socket.sendall(bytes(100))
    wait_until(lambda: service.metric("upload_bytes") == 100)
    assert service.post("/segment", content=eye_png).status_code == 200
    stalled.socket.sendall(b"\0")
    wait_until(lambda: service.metric("upload_bytes") == 101)
    assert service.post("/segment", content=eye_png).json()["code"] == "busy"
    stalled.socket.close()
    wait_until(lambda: service.metric("upload_bytes") == 0)
    assert service.post("/segment", content=eye_png).status_code == 200


def test_large_images_wait_for_room_while_ordinary_ones_pass(start_service, held, eye_png, wait_until):
    large = encode_png(np.zeros((ORDINARY_PIXELS // 2000 + 1, 2000), np.uint8))
    service = start_service(held, workers=2, max_pixels=2 * ORDINARY_PIXELS)
    wires = [service.wire().post(large) for _ in range(3)]
    wait_until(lambda: service.metric("upload_bytes") == 3 * len(large) and held.started)
    wires += [service.wire().post(eye_png) for _ in range(2)]
    wait_until(lambda: len(held.started) == 3)
    assert held.started == [large, eye_png, eye_png]
    held.release.set()
    assert [wire.reply().status_code for wire in wires] == [422, 422, 422, 200, 200]
