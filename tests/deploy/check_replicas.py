"""The real nginx configuration, with only its addresses changed, in front of two real replicas."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from benchmarks.speed.server import serving
from irispbt.service.settings import Settings
from tests.deploy.tracing import tracing

CONFIGURATION = Path(__file__).parents[2] / "deploy/nginx/nginx.conf"


@dataclass(frozen=True)
class Cluster:
    client: httpx.Client
    replicas: tuple
    worker_pid: int
    log: Path

    def requests(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


def addressed(port, replicas):
    text = CONFIGURATION.read_text()
    (line,) = (line for line in text.splitlines(keepends=True) if "server irispbt:8000" in line)
    servers = "".join(line.replace("irispbt:8000", f"127.0.0.1:{replica.port}") for replica in replicas)
    assert "listen 8080;" in text
    return text.replace(line, servers).replace("listen 8080;", f"listen 127.0.0.1:{port};")


def wait_until_healthy(client):
    for _ in range(100):
        with suppress(httpx.ConnectError):
            return client.get("/health").raise_for_status()
        time.sleep(0.1)
    pytest.fail("nginx did not start")


@pytest.fixture
def cluster(free_port, tmp_path):
    configuration, log = tmp_path / "nginx.conf", tmp_path / "access.log"
    with serving() as first, serving() as second, log.open("a") as output:
        configuration.write_text(addressed(free_port, (first, second)))
        command = ["nginx", "-p", tmp_path, "-e", "stderr", "-c", configuration]
        with (
            subprocess.Popen(command, stdout=output) as nginx,
            httpx.Client(base_url=f"http://127.0.0.1:{free_port}", timeout=60, trust_env=False) as client,
        ):
            try:
                wait_until_healthy(client)
                worker = int(subprocess.check_output(["pgrep", "--parent", str(nginx.pid)]))
                yield Cluster(client, (first, second), worker, log)
            finally:
                nginx.terminate()


def test_no_request_fails_when_a_replica_is_killed_under_load(cluster, padded_eye):
    victim, survivor = cluster.replicas
    uploads = [padded_eye(), padded_eye(), padded_eye(2_000_000)] * 200
    right = cluster.client.post("/segment", content=uploads[0]).raise_for_status().content

    def send(number):
        if number == len(uploads) // 3:
            os.kill(victim.pid, signal.SIGKILL)
        return cluster.client.post("/segment", content=uploads[number]).content == right

    with ThreadPoolExecutor(12) as clients:
        assert sum(clients.map(send, range(len(uploads)))) == len(uploads)
    routes = {(request["replica"], request["replica_status"]) for request in cluster.requests()}
    assert (f"127.0.0.1:{victim.port}", "200") in routes
    assert (f"127.0.0.1:{victim.port}, 127.0.0.1:{survivor.port}", "502, 200") in routes


def test_nginx_keeps_the_largest_upload_and_a_large_reply_off_the_disk(cluster, padded_eye, tmp_path):
    upload = padded_eye(Settings().max_bytes)
    chunks = (upload[start : start + 4096] for start in range(0, len(upload), 4096))
    with tracing(cluster.worker_pid, tmp_path / "trace") as trace:
        for content in (upload, chunks):
            assert cluster.client.post("/segment?include=overlay", content=content).status_code == 200
    assert trace.named("recvfrom"), "the trace is not of the process that served"
    assert trace.writes == []


def test_nginxs_own_refusals_are_problems_and_its_log_holds_no_url(cluster, padded_eye):
    too_large = cluster.client.post("/segment?jane", content=padded_eye(Settings().max_bytes + 1))
    for replica in cluster.replicas:
        os.kill(replica.pid, signal.SIGKILL)
    busy = cluster.client.post("/segment?jane", content=padded_eye())
    for reply, expected in ((too_large, (413, "too_large")), (busy, (503, "busy"))):
        assert (reply.status_code, reply.json()["code"]) == expected
        assert reply.headers["content-type"] == "application/problem+json"
        assert reply.headers["cache-control"] == "no-store"
    assert busy.headers["retry-after"] == "1"
    assert "jane" not in cluster.log.read_text()
