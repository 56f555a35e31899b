"""Against a real Dask scheduler and workers, each a process of its own on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from irispbt import IrisError
from irispbt.batch.cluster import check_address, cluster_workers
from tests.batch.commands import FORKS, contents, copies, launch, run, wait_for_masks, write
from tests.matching.eyes import again, stranger

pytestmark = FORKS


@contextmanager
def cluster(folder, workers, protocol="tcp"):
    """Its working folder is not the command's."""
    folder.mkdir(exist_ok=True)
    found_in, processes = folder / "scheduler.json", []

    def start(*arguments):
        common = "--host", "127.0.0.1", "--protocol", protocol, "--scheduler-file", found_in, "--no-dashboard"
        command = [sys.executable, "-m", "dask", *arguments, *common, "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        while not (found_in.exists() and found_in.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        yield json.loads(found_in.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def irispbt(*arguments):
    command = [sys.executable, "-c", "from irispbt.cli import main; main()", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_with_a_worker_killed_the_output_is_that_of_a_local_run(png, tmp_path):
    copies(png, 500)
    write({"in/notes.txt": b"notes"})
    with cluster(tmp_path / "dask", 2) as (address, workers), launch(options=f"--cluster {address}") as batch:
        while batch.poll() is None and len(list(Path("out").glob(".unfinished/*.jsonl"))) < 2:  # both are at work
            time.sleep(0.01)
        wait_for_masks(batch, 20)
        workers[0].kill()
        assert batch.poll() is None
        _, complaints = batch.communicate(timeout=300)
    assert batch.returncode == 0, complaints
    run("in --out local")
    assert contents("out") == contents("local")


def test_match_over_tls_gives_a_local_runs_pairs_and_leaves_no_templates(png, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=dask -days 1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    settings = {"CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"{role}__CERT": certificate, f"{role}__KEY": key}
    for name, path in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name}", str(path))
    write({f"in/{n:03}": stranger(n) for n in range(520)} | {"in/a.png": png, "in/b.png": png})
    write({"in/z": again(stranger(3), 5)})
    with cluster(tmp_path / "dask", 1, "tls") as (address, _):
        done = irispbt("match", "in", "--out", "out/pairs.csv", "--cluster", address)
    assert done.returncode == 0, done.stderr
    assert irispbt("match", "in", "--out", "local/pairs.csv").stdout.endswith(": 2.\n")
    assert (os.listdir("out"), contents("out")) == (["pairs.csv"], contents("local"))  # noqa: PTH208


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")  # Dask's own
def test_a_worker_that_cannot_see_the_files_stops_the_run(tmp_path):
    with cluster(tmp_path / "dask", 1) as (address, _), pytest.raises(IrisError, match=r"cannot reach .*unmounted"):
        cluster_workers(address, (tmp_path / "unmounted",)).__enter__()


@pytest.mark.parametrize("address", ["tcp://192.0.2.1:8786", "192.0.2.1:8786", "ws://a.invalid", "127.0.0.1.invalid:1"])
def test_beyond_loopback_a_plain_address_is_refused(address):
    with pytest.raises(IrisError, match="tls://"):
        check_address(address)


@pytest.mark.parametrize("address", ["tls://a.invalid:8786", "localhost:8786", "tcp://127.0.0.2:1", "tcp://[::1]:8786"])
def test_tls_and_loopback_are_allowed(address):
    assert check_address(address) is None


def test_the_command_refuses_before_it_connects_or_clears_anything(png, monkeypatch):
    monkeypatch.setattr("irispbt.batch.cluster.Client", None)
    write({"in/a.png": png})
    run("in --out out")
    before = contents("out")
    assert "tls://" in run("in --out out --overwrite --cluster tcp://a.invalid:8786").stderr
    assert contents("out") == before
