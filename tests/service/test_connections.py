"""A connection's life around refusals and odd requests."""

import random
import re
import sys
from pathlib import Path

import pytest

from irispbt.service import listening

BUSY_COUNT = 'requests_total{outcome="busy",route="/segment"}'
LAST = b"GET /health HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n"


def post(body, *headers, path=b"/segment", version=b"1.1"):
    lines = [b"POST %b HTTP/%b" % (path, version), b"Host: test", *headers, b"Content-Length: %d" % len(body)]
    return b"\r\n".join([*lines, b"", body])


def statuses_until_closed(wire):
    with wire.socket.makefile("rb") as replies:
        return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", replies.read())]


@pytest.fixture(autouse=True)
def short_holds(monkeypatch):
    monkeypatch.setattr("irispbt.service.middleware._BUSY_HOLD_SECONDS", (0.2, 0.2))


def test_a_refused_connection_can_be_served_later(full, held, eye_png):
    service, accepted = full
    wire = service.wire()
    assert [wire.post(eye_png).reply().status_code for _ in range(3)] == [503] * 3
    held.release.set()
    assert [each.reply().status_code for each in accepted] == [200] * 3
    assert wire.post(eye_png).reply().status_code == 200
    assert service.metric(BUSY_COUNT) == 3
    assert service.metric('request_duration_seconds_count{outcome="busy",route="/segment"}') == 0


@pytest.mark.parametrize("seed", range(3))
def test_each_request_gets_its_own_reply_in_order_wherever_the_stream_is_cut(full, seed):
    service, _ = full
    chance, wire = random.Random(seed), service.wire()
    requests = [
        *[(post(LAST * 3), 503)] * 4,  # a body that looks like requests must never be taken for them
        (post(bytes(300_000), path=b"/segment/record?include=region"), 503),
        (post(b""), 503),
        (post(LAST, b"Connection: Upgrade", b"Upgrade: h2c"), 503),
        (
            b"POST /segment HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n"
            % (len(LAST), LAST),
            503,
        ),
        (b"GET /health HTTP/1.1\r\nHost: test\r\n\r\n", 200),
    ]
    chosen = [*chance.choices(requests, k=12), (LAST, 200)]
    for request, _ in chosen:
        cut = chance.choice([0, chance.randrange(len(request)), len(request)])
        wire.socket.sendall(request[:cut])
        service.get("/health")  # a turn of the event loop, in which it reads what has come
        wire.socket.sendall(request[cut:])
    assert statuses_until_closed(wire) == [status for _, status in chosen]


@pytest.mark.parametrize(
    "head",
    [
        b"Content-Length: 3\r\nContent-Length: 4",
        b"Content-Length: 3\r\nTransfer-Encoding: chunked",
        b"Transfer-Encoding: chunked\r\nContent-Length: 3",
        b"Content-Length: -3",
        b"Content-Length: 3, 4",
        b"Content-Length: " + b"9" * 30,
        b"Content-Length: %05000d" % 3,
        b"Content-Length : 3",
    ],
)
def test_a_body_of_doubtful_length_ends_the_connection(full, head):
    wire = full[0].wire()
    wire.socket.sendall(b"POST /segment HTTP/1.1\r\nHost: test\r\n%b\r\n\r\nabc%b" % (head, LAST))
    assert statuses_until_closed(wire) == [400]


@pytest.mark.parametrize(("header", "version"), [(b"Connection: close", b"1.1"), (b"Connection: keep-alive", b"1.0")])
def test_a_last_request_is_read_to_its_end_before_the_connection_closes(full, header, version):
    wire = full[0].wire()
    wire.socket.sendall(post(bytes(20_000_000), header, version=version))
    assert statuses_until_closed(wire) == [503]


def test_a_refused_upload_that_stalls_is_cut_off(start_service, held, eye_png, wait_until):
    service = start_service(held, workers=1, queue_size=0, upload_timeout=0.2)
    service.wire().post(eye_png)
    wait_until(lambda: held.started)
    stalled = service.wire().start("Content-Length: 1000")
    assert stalled.reply().status_code == 503
    assert stalled.is_closed_by_the_service()


def test_only_idle_connections_time_out(monkeypatch, start_service, held, eye_png, wait_until):
    monkeypatch.setattr(listening, "_KEEP_ALIVE_SECONDS", 1)
    service = start_service(held, workers=1, queue_size=0)
    waiting, active, refused = (service.wire() for _ in range(3))
    waiting.post(eye_png)
    wait_until(lambda: held.started)
    assert refused.post(b"x").reply().status_code == 503
    assert {active.post(b"x").reply().status_code for _ in range(8)} == {503}
    assert refused.is_closed_by_the_service()
    held.release.set()
    assert waiting.reply().status_code == 200


def test_a_kept_alive_client_is_asked_to_reconnect_and_so_finds_new_replicas(monkeypatch, start_service, wait_until):
    monkeypatch.setattr(listening, "_CONNECTION_AGE_SECONDS", 1)
    wire = start_service().wire()
    wait_until(lambda: wire.post(b"x").reply().headers.get("connection") == "close")
    assert wire.is_closed_by_the_service()


@pytest.mark.skipif(sys.platform != "linux", reason="it is the kernel that does this")
def test_a_client_that_never_reads_its_replies_is_cut_off(monkeypatch, start_service, wait_until):
    monkeypatch.setattr(listening, "_KEEP_ALIVE_SECONDS", 1)
    service = start_service()
    wire = service.wire()
    wire.socket.sendall(b"GET /static/swagger/swagger-ui-bundle.js HTTP/1.1\r\nHost: test\r\n\r\n" * 50)
    ours = f":{service.port:04X} 0100007F:{wire.socket.getsockname()[1]:04X} "
    wait_until(lambda: ours in Path("/proc/net/tcp").read_text())
    wait_until(lambda: ours not in Path("/proc/net/tcp").read_text())
