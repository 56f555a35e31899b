"""The real nginx configuration, with only its ports and its name server changed, in front of real replicas."""

import json
import os
import signal
import socket
import socketserver
import struct
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from benchmarks.overload.crowd import post_for
from benchmarks.speed.processes import children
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
    addresses: list

    def requests(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


def addressed(port, replica_port, name_server_port):
    text = CONFIGURATION.read_text()
    for old, new in (
        ("listen 8080;", f"listen 127.0.0.1:{port};"),
        ("irispbt:8000", f"irispbt:{replica_port}"),
        ("resolver 127.0.0.11 ", f"resolver 127.0.0.1:{name_server_port} "),
    ):
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


@contextmanager
def name_server(addresses):
    """Answers any question with the addresses that the list then holds. Gives its port."""

    class Answer(socketserver.BaseRequestHandler):
        def handle(self):
            question, connection = self.request
            records = [struct.pack(">HHHIH4s", 0xC00C, 1, 1, 1, 4, socket.inet_aton(each)) for each in addresses]
            head = question[:2] + struct.pack(">5H", 0x8180, 1, len(records), 0, 0)
            connection.sendto(head + question[12:] + b"".join(records), self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Answer) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def kill(replica):
    for pid in (replica.pid, *children(replica.pid)):
        os.kill(pid, signal.SIGKILL)


def wait_until_healthy(client):
    for _ in range(100):
        with suppress(httpx.HTTPError):
            return client.get("/health").raise_for_status()
        time.sleep(0.1)
    pytest.fail("nginx did not start")


@pytest.fixture
def cluster(free_port, tmp_path):
    configuration, log = tmp_path / "nginx.conf", tmp_path / "access.log"
    addresses = ["127.0.0.1", "127.0.0.2"]
    with (
        serving() as first,
        serving(address=("127.0.0.2", first.port)) as second,
        name_server(addresses) as name_server_port,
        log.open("a") as output,
    ):
        configuration.write_text(addressed(free_port, first.port, name_server_port))
        command = ["nginx", "-p", tmp_path, "-e", "stderr", "-g", "user nobody nogroup;", "-c", configuration]
        with (
            subprocess.Popen(command, stdout=output) as nginx,
            httpx.Client(base_url=f"http://127.0.0.1:{free_port}", timeout=60, trust_env=False) as client,
        ):
            try:
                wait_until_healthy(client)
                worker = int(subprocess.check_output(["pgrep", "--parent", str(nginx.pid)]))
                yield Cluster(client, (first, second), worker, log, addresses)
            finally:
                nginx.terminate()


def test_no_request_fails_when_a_replica_is_killed_under_load(cluster, padded_eye):
    victim, survivor = cluster.replicas
    uploads = [padded_eye(), padded_eye(), padded_eye(2_000_000)] * 200
    right = cluster.client.post("/segment", content=uploads[0]).raise_for_status().content

    def send(number):
        if number == len(uploads) // 3:
            kill(victim)
        return cluster.client.post("/segment", content=uploads[number]).content == right

    with ThreadPoolExecutor(12) as clients:
        assert sum(clients.map(send, range(len(uploads)))) == len(uploads)
    routes = {(request["replica"], request["replica_status"]) for request in cluster.requests()}
    assert (f"127.0.0.1:{victim.port}", "200") in routes
    assert (f"127.0.0.1:{victim.port}, 127.0.0.2:{survivor.port}", "502, 200") in routes


def test_a_new_replica_is_found_without_a_restart(cluster):
    address = ("127.0.0.3", cluster.replicas[0].port)
    with serving(cores=1, address=address):
        cluster.addresses.append(address[0])
        for _ in range(300):
            cluster.client.get("/health").raise_for_status()
            if any(request["replica"].startswith(address[0]) for request in cluster.requests()):
                return
            time.sleep(0.1)
    pytest.fail("no request went to the new replica")


def test_a_callers_id_is_kept_only_if_it_cannot_be_a_name(cluster):
    given = ["0f8fad5b-d9cb-469f-a165-70867728950e", "jane-doe-of-baker-street"]
    kept, replaced = (cluster.client.get("/health", headers={"X-Request-ID": each}) for each in given)
    cluster.client.get("/health")  # by now nginx has logged the others
    assert kept.headers["x-request-id"] == given[0]
    assert {given[0], replaced.headers["x-request-id"]} <= {request["request_id"] for request in cluster.requests()}
    assert given[1] not in cluster.log.read_text()


def test_nginxs_own_refusals_are_paced(cluster):
    for replica in cluster.replicas:
        kill(replica)
    tally = post_for(2, cluster.client.base_url.port, b"image", b"", clients=50)
    assert tally.failed == 0
    assert 0 < len(tally.busy_seconds) <= 2 * 1000 + 100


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
        kill(replica)
    busy = cluster.client.post("/segment?jane", content=padded_eye())
    for reply, expected in ((too_large, (413, "too_large")), (busy, (503, "busy"))):
        assert (reply.status_code, reply.json()["code"]) == expected
        assert reply.headers["content-type"] == "application/problem+json"
        assert reply.headers["cache-control"] == "no-store"
        assert len(reply.headers["x-request-id"]) == 32
    assert busy.headers["retry-after"] == "1"
    assert "jane" not in cluster.log.read_text()
