"""Runs the examples in the docs, as a reader would: in order, in an empty folder."""

import base64
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from irispbt import Gallery, compare
from irispbt.formats.images import encode_png
from irispbt.formats.records import read_record
from irispbt.training.rendering import render_eye

DOCS = Path(__file__).parents[1] / "docs"
DOCUMENTED_URL = "http://127.0.0.1:8000"


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Runs a page's `sh` and `python` blocks, and returns the names that they define."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start_service():
        command = ["irispbt", "serve", "--port", "0"]
        service = running.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        running.callback(service.terminate)
        return next(found[0] for line in service.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))

    def follow(page):
        names, url = {}, None
        text = (DOCS / page).read_text(encoding="utf-8")
        for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            code = block.replace(DOCUMENTED_URL, url or "no service has been started")
            if code.strip() == "irispbt serve":
                url = start_service()
            elif language == "sh":
                subprocess.run(shlex.split(code), check=True)
            else:
                exec(compile(code, page, "exec"), names)
        return names

    with ExitStack() as running:
        yield follow


def test_the_integration_guide(follow, capsys):
    names = follow("integration.md")
    first_prompt, second_prompt = capsys.readouterr().out.splitlines()
    assert "No iris was found" in first_prompt
    assert "Hold still" in second_prompt
    assert (names["stranger"], names["impostor"], len(Gallery.load("people.gallery"))) == ([], ["person 1, left"], 4)
    assert names["verified"]
    assert (names["first_visit"], names["second_visit"]) == (set(), {"person 4, right", "person 4, left"})
    assert [image.eye for image in read_record(Path("person 4.iso").read_bytes())] == ["right", "left"]
    assert names["comparison"].match
    assert names["remote"].template == names["enrolled"].template
    reply = json.loads(Path("reply.json").read_text())
    assert reply["quality"]["acceptable"]
    assert compare(base64.b64decode(reply["template"]), names["enrolled"].template).match
    with np.load("probe.npz") as strip:  # as open-iris's NormalizedIris demands
        assert (strip["image"].shape, strip["image"].dtype, strip["mask"].dtype) == ((128, 512), np.uint8, bool)


def test_the_library_batch_and_quality_pages(follow, eye):
    Path("eyes/images").mkdir(parents=True)
    for name in ("eye.png", "eyes/images/eye.png"):
        Path(name).write_bytes(encode_png(eye.grey))
    assert follow("python.md")["result"].quality.acceptable
    follow("batch.md")
    assert len(list(Path("results").glob("overlays/**/eye.png"))) == 2
    assert follow("quality.md")["quality"].acceptable


def test_the_matching_page(follow):
    Path("eyes").mkdir()
    for name, roll in (("first", 0), ("second", 7)):
        Path(f"eyes/{name}.png").write_bytes(encode_png(render_eye(2, roll=roll).grey))
    assert follow("matching.md")["duplicates"] == ["person 17, left"]
    assert '"eyes/first.png","eyes/second.png",' in Path("pairs.csv").read_text()
