"""Replays the Dockerfile in a scratch folder, and runs the result as the container would be run."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import environ
from pathlib import Path
from string import Template

import httpx
import pytest

PROJECT = Path(__file__).parents[2]
# The Python behind ours stands in for the base image's, so every user must be able to run it.
BASE_PATH = f"{Path(sys.executable).resolve().parent}:/usr/bin:/bin"
IMAGE_PATHS = re.compile(r"(?=/src\b|/opt/irispbt|/var/cache/irispbt)")


@dataclass
class Image:
    variables: dict = field(default_factory=lambda: {"PATH": BASE_PATH})
    declared: dict = field(default_factory=dict)

    def command(self, arguments):
        """Without root or capabilities, in a mount namespace of its own where only the volume can be written."""
        volume, (user, group) = self.declared["VOLUME"], self.declared["USER"].split(":")
        confine = (
            f"mount --bind {volume} {volume} && mount -o remount,bind,ro / && cd / && exec setpriv "
            f'--reuid={user} --regid={group} --clear-groups --bounding-set=-all --no-new-privs "$@"'
        )
        return ["unshare", "--mount", "sh", "-c", confine, "sh", *arguments]

    def run(self, arguments, **variables):
        return subprocess.run(self.command(arguments), env=self.variables | variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def image():
    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        text = IMAGE_PATHS.sub(root, (PROJECT / "Dockerfile").read_text().replace("\\\n", ""))
        built = Image()
        for keyword, rest in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
            replay(built, keyword, rest)
        shutil.rmtree(built.declared["WORKDIR"])  # the last stage has no sources
        yield built


def replay(image, keyword, rest):
    image.declared[keyword] = rest
    if keyword == "WORKDIR":
        Path(rest).mkdir()
    elif keyword == "COPY" and not rest.startswith("--from"):
        *sources, target = rest.split()
        assert {f"!{source}" for source in sources} <= set((PROJECT / ".dockerignore").read_text().split())
        subprocess.run(["cp", "-R", *sources, Path(image.declared["WORKDIR"], target)], cwd=PROJECT, check=True)
    elif keyword == "RUN":
        subprocess.run(rest, shell=True, cwd=image.declared["WORKDIR"], env=environ | image.variables, check=True)
    elif keyword == "ENV":
        image.variables |= dict(pair.split("=") for pair in shlex.split(Template(rest).substitute(image.variables)))


@contextmanager
def started(image, port):
    variables = {"IRISPBT_HOST": "127.0.0.1", "IRISPBT_PORT": str(port)}
    health_check = json.loads(image.declared["HEALTHCHECK"].partition("CMD")[2])
    assert image.run(health_check, **variables).returncode == 1
    command = image.command(json.loads(image.declared["CMD"]))
    with subprocess.Popen(command, env=image.variables | variables) as container:
        try:
            deadline = time.monotonic() + 180
            while image.run(health_check, **variables).returncode:
                assert container.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.5)
            yield container
        finally:
            container.terminate()
    assert container.returncode == 0


def test_the_container_can_write_only_to_its_volume(image):
    assert image.run(["touch", f"{image.declared['VOLUME']}/probe"]).returncode == 0
    assert "Read-only" in image.run(["touch", "/var/tmp/irispbt-probe"]).stderr


def test_it_holds_no_extras_and_listens_beyond_the_container(image):
    assert "No module named 'matplotlib'" in image.run(["python", "-c", "import numba, matplotlib"]).stderr
    assert image.variables["IRISPBT_HOST"] == "0.0.0.0"


def test_it_serves_and_a_restart_reuses_the_compiled_kernels(image, free_port, padded_eye):
    def kernels():
        return {path: path.stat().st_mtime_ns for path in Path(image.declared["VOLUME"]).rglob("*.nbc")}

    replies, caches = [], []
    for _ in range(2):
        with started(image, free_port) as container, httpx.Client(trust_env=False, timeout=60) as client:
            status = Path(f"/proc/{container.pid}/status").read_text()
            assert re.search(r"Uid:\s+[1-9]", status)
            assert re.search(r"CapBnd:\s+0+\n", status)
            caches.append(kernels())
            replies.append(client.post(f"http://127.0.0.1:{free_port}/segment", content=padded_eye()).json())
            for page in ("", "docs", "static/sample.png", "static/swagger/swagger-ui.css"):
                client.get(f"http://127.0.0.1:{free_port}/{page}").raise_for_status()
    assert "mask_png" in replies[0]
    assert replies[1] == replies[0]
    assert caches[0]
    assert caches[0] == caches[1] == kernels(), "a kernel was compiled after the first start-up"
