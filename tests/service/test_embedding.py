"""`create_app`, under a user's own server and in a user's own app."""

import os
import re
import subprocess
import sys

import httpx
import pytest
from fastapi import FastAPI

from irispbt import Thresholds
from irispbt.client import Client
from irispbt.service import Settings, create_app

KEY = {"Authorization": "Bearer key"}


@pytest.fixture(params=["mounted", "behind a proxy"])
def embedded(request, serve):
    app = create_app(Settings(api_keys=["key"], thresholds=Thresholds(min_iris_radius=5000)))
    if request.param == "behind a proxy":  # which takes the prefix off
        return serve(app, root_path="/iris")
    host = FastAPI()
    host.mount("/iris", app)  # so its lifespan never runs
    return serve(host, "/iris")


def test_the_probe_and_the_pages_are_public_and_the_rest_needs_a_key(embedded):
    public = ("/health", "/", "/docs", "/settings", "/static/page.js", "/static/swagger/swagger-ui.css")
    assert {embedded.get(path).status_code for path in public} == {200}
    assert embedded.get("/openapi.json").json()["servers"] == [{"url": "/iris"}]
    assert (embedded.post("/segment").status_code, embedded.get("/metrics").status_code) == (401, 401)


def test_it_segments_logs_and_counts_under_its_own_route_names(embedded, eye_png, log_lines):
    with Client(embedded.url, "key", trust_env=False) as client:
        assert "too_far" in [issue.code for issue in client.segment(eye_png).quality.issues]
    refusal = embedded.post("/segment", content=b"x", headers=KEY)
    assert (refusal.json()["code"], refusal.headers["cache-control"]) == ("unsupported_format", "no-store")
    assert log_lines(refusal)[0]["route"] == "/segment"
    assert 'irispbt_requests_total{outcome="ok",route="/segment"} 1' in embedded.get("/metrics", headers=KEY).text


def test_plain_uvicorn_serves_it_with_settings_from_the_environment(eye_png):
    command = [sys.executable, "-m", "uvicorn", "--factory", "irispbt.service:create_app", "--port", "0"]
    environment = os.environ | {"IRISPBT_API_KEYS": "key"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            replies = [httpx.post(f"{url}/segment", content=eye_png, headers=key, trust_env=False) for key in ({}, KEY)]
        finally:
            server.terminate()
        log, _ = server.communicate()
    assert [reply.status_code for reply in replies] == [401, 200]
    assert replies[-1].headers["x-request-id"] in log
