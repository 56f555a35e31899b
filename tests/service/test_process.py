"""`irispbt serve` as a process."""

import json
import resource
import signal
import socket
import struct
import sys

import pytest

ELSEWHERE = "from irispbt.service import server; server.sys = type('sys', (), vars(server.sys) | {'platform': 'x'})\n"
"""As on a system where the workers are threads."""


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"model": "missing.npz"}, "missing.npz"),
        ({"model": __file__}, __file__),
        ({"api_keys": ""}, "IRISPBT_API_KEYS"),
    ],
)
def test_a_bad_model_or_setting_stops_start_up_with_one_line(launch, settings, named):
    launched = launch(**settings)
    assert launched.process.wait(60) == 1
    (line,) = launched.errors.read_text().splitlines()
    assert named in line


def test_a_port_in_use_stops_start_up_with_one_line(launch, service):
    launched = launch(f"import sys; sys.argv[-1] = '{service.port}'\n")
    assert launched.process.wait(60) == 1
    (line,) = launched.errors.read_text().splitlines()
    assert f"port {service.port}" in line


@pytest.mark.parametrize("prelude", ["", ELSEWHERE])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_finishes_accepted_requests_and_exits_0(launch, eye_png, wait_until, prelude, stop):
    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", service.port)) != 0

    launched = launch(prelude)
    with launched.connect() as service:
        silent = service.wire()
        accepted = service.wire().start(f"Content-Length: {len(eye_png)}")
        accepted.socket.sendall(eye_png[:10])
        wait_until(lambda: service.metric("upload_bytes") == 10)
        launched.process.send_signal(stop)
        wait_until(refuses_connections)
        assert silent.is_closed_by_the_service()
        accepted.socket.sendall(eye_png[10:])
        assert accepted.reply().status_code == 200
        assert launched.process.wait(60) == 0
    assert (launched.log()[-1]["route"], launched.log()[-1]["status"]) == ("/segment", 200)


def test_a_log_that_nobody_reads_loses_lines_and_nothing_else(launch):
    launched = launch("from irispbt.service import logs; logs._MOST_WAITING_LINES = 10\n", pipes=True)
    with launched.connect() as service:
        assert {service.get("/health").status_code for _ in range(1500)} == {200}
        assert 500 < service.metric("dropped_log_lines_total") < 1500
    launched.process.terminate()
    assert launched.process.wait(30) == 0


def test_more_connections_than_the_inherited_limit_on_files_are_all_answered(launch):
    few_files = "import resource\nresource.setrlimit(resource.RLIMIT_NOFILE, (64, 1024))\n"
    with launch(few_files).connect() as service:
        wires = [service.wire() for _ in range(150)]
        assert {wire.post(b"x").reply().status_code for wire in wires} == {415}


def test_settings_take_effect_and_nothing_of_an_upload_is_logged(launch, eye_png):
    secret = "jaNe"
    # The PNG decoder would name this damaged chunk, and the form parser the header's odd character.
    odd_chunk = eye_png[:-12] + struct.pack(">I4sI", 0, secret.encode(), 0) + eye_png[-12:]
    odd_form = {"content": b"--b\r\n\xa7: x\r\n\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}
    launched = launch(min_iris_radius=5000)
    with launched.connect() as service:
        quality = service.post("/segment", files={"image": (secret, eye_png)}).json()["quality"]
        service.post("/segment", content=odd_chunk)
        service.post("/segment", **odd_form)
        service.post(f"/segment/{secret}?{secret}", headers={"X-Request-ID": secret, "User-Agent": secret})
        service.request(secret, "/health")
        metrics = service.get("/metrics").text
        assert service.metric('quality_issues_total{code="too_far"}') >= 1
    if sys.platform == "linux":
        assert resource.prlimit(launched.process.pid, resource.RLIMIT_CORE) == (0, 0)
    launched.process.terminate()
    launched.process.wait(60)

    assert "too_far" in [issue["code"] for issue in quality["issues"]]
    assert len(launched.log()) == 7
    assert secret.lower() not in (launched.output.read_text() + launched.errors.read_text() + metrics).lower()
    assert {json.loads(line)["level"] for line in launched.errors.read_text().splitlines()} == {"info"}
