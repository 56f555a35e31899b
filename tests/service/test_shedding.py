"""Refusals made before uvicorn sees the request, and the connection's life around them."""

import random
import re
import select
import time

import pytest

from irispbt.service import pacing, server
from irispbt.service.pacing import Pace

BUSY_COUNT = 'requests_total{outcome="busy",route="/segment"}'
LAST = b"GET /health HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n"


def post(body, *headers, path=b"/segment", version=b"1.1"):
    lines = [b"POST %b HTTP/%b" % (path, version), b"Host: test", *headers, b"Content-Length: %d" % len(body)]
    return b"\r\n".join([*lines, b"", body])


def statuses_until_closed(wire):
    with wire.socket.makefile("rb") as replies:
        return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", replies.read())]


@pytest.fixture
def stampede(monkeypatch):
    """Any refusal is one too many."""
    monkeypatch.setattr(pacing, "MOST_SAVED_PER_WORKER", 0)


def test_a_refused_connection_can_be_served_later(full, held, eye_png):
    service, accepted = full
    wire = service.wire()
    assert [wire.post(eye_png).reply().status_code for _ in range(3)] == [503] * 3
    held.release.set()
    assert [each.reply().status_code for each in accepted] == [200] * 3
    assert wire.post(eye_png).reply().status_code == 200
    assert service.metric(BUSY_COUNT) == 3
    assert service.metric('request_duration_seconds_count{outcome="busy",route="/segment"}') == 0


@pytest.mark.parametrize("seed", range(12))
def test_each_request_gets_its_own_reply_in_order_wherever_the_stream_is_cut(full, seed):
    service, _ = full
    chance, wire = random.Random(seed), service.wire()
    requests = [
        *[(post(LAST * 3), 503)] * 4,  # a body that looks like requests must never be taken for them
        (post(bytes(300_000), path=b"/segment/record?include=region"), 503),
        (post(b""), 503),
        (post(LAST, b"Connection: Upgrade", b"Upgrade: h2c"), 503),
        (b"POST /segment HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(LAST), LAST), 503),
        (post(LAST, path=b"/nowhere"), 404),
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
        b"Content-Length: 3, 3",
        b"Content-Length: " + b"9" * 30,
        b"Content-Length : 3",
    ],
)
def test_a_body_of_doubtful_length_ends_the_connection(full, head):
    wire = full[0].wire()
    wire.socket.sendall(b"POST /segment HTTP/1.1\r\n%b\r\n\r\nabc%b" % (head, LAST))
    assert statuses_until_closed(wire) == [400]


def test_a_length_with_thousands_of_leading_zeros_is_read(service, full, eye_png):
    head = b"POST /segment HTTP/1.1\r\nContent-Length: %05000d\r\n\r\n" % len(eye_png)
    for target, status in ((service, 200), (full[0], 503)):
        wire = target.wire()
        wire.socket.sendall(head + eye_png + LAST)
        assert statuses_until_closed(wire) == [status, 200]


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
    monkeypatch.setattr(server, "_KEEP_ALIVE_SECONDS", 1)
    service = start_service(held, workers=1, queue_size=0, upload_timeout=0.2)
    waiting, active, served, refused = (service.wire() for _ in range(4))
    waiting.post(eye_png)
    wait_until(lambda: held.started)
    for wire in (active, served):
        assert wire.start("Content-Length: 0", path="/nowhere").reply().status_code == 404
    assert refused.post(b"x").reply().status_code == 503
    for _ in range(25):
        assert active.post(b"x").reply().status_code == 503
        time.sleep(0.1)
    assert served.is_closed_by_the_service()
    assert refused.is_closed_by_the_service()
    held.release.set()
    assert waiting.reply().status_code == 200


def test_in_a_stampede_only_a_connection_that_comes_straight_back_waits(stampede, full, monkeypatch):
    monkeypatch.setattr(pacing, "RETRY_AFTER_SECONDS", 600)
    service, _ = full
    impatient = service.wire()
    assert impatient.post(b"x").reply().status_code == 503
    impatient.post(b"x")
    assert service.wire().post(b"x").reply().status_code == 503
    assert select.select([impatient.socket], [], [], 0)[0] == []
    impatient.socket.sendall(LAST)
    assert statuses_until_closed(impatient) == [503, 200]


def test_a_held_refusal_is_sent_in_the_end(stampede, full):
    wire = full[0].wire()
    assert [wire.post(b"x").reply().status_code for _ in range(2)] == [503, 503]


def delays(pace, rate, start, seconds, served):
    """For one connection that is refused `rate` times a second, while `served` requests a second are finished."""
    moments = [start + turn / rate for turn in range(round(rate * seconds))]
    return [pace.delay(now, last_refusal=now - 1 / rate, finished=int(now * served)) for now in moments]


@pytest.mark.parametrize(
    ("workers", "served", "limit"), [(1, 0, 400), (1, 100, 1600), (2, 200, 3200), (64, 6400, 4800)]
)
def test_refusals_are_at_once_up_to_the_limit_and_again_ten_seconds_after_it(workers, served, limit):
    pace = Pace(workers)
    assert not any(delays(pace, 0.99 * limit, 0, 5, served))
    assert 0.5 <= delays(pace, 2 * limit, 5, 0.5, served)[-1] <= 1
    assert all(0.5 <= delay <= 1 for delay in delays(pace, 100, 6, 9, served))
    assert pace.delay(15, last_refusal=14, finished=15 * served) == 0  # it waited as long as Retry-After asks
    assert not any(delays(pace, 0.99 * limit, 16, 1, served))


@pytest.mark.parametrize("workers", [1, 2, 3])
@pytest.mark.parametrize("capacity", [20, 300, 3000])
def test_ten_times_capacity_is_no_stampede_however_fast_the_machine(workers, capacity):
    assert not any(delays(Pace(workers), 10 * capacity, start=0, seconds=2, served=0.85 * capacity))
