import httpx

from benchmarks.speed.server import serving
from tests.deploy.tracing import tracing


def test_large_uploads_open_no_file_for_writing_and_no_connection(padded_eye, tmp_path):
    upload = padded_eye(10_000_000)
    with (
        serving(cores=1) as server,
        tracing(server.pid, tmp_path / "trace") as trace,
        httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client,
    ):
        everything = "include=region,overlay,normalized,cropped,cropped_masked,image"
        replies = [
            client.post("/segment", files={"image": ("eye.png", upload)}),
            client.post(f"/segment?{everything}", content=iter([upload])),
            client.post("/segment", files={"other": ("eye.png", upload)}),
            client.post(f"/segment?{everything}", content=padded_eye(1_000_000)),
            client.get("/static/page.js"),
        ]
    assert [reply.status_code for reply in replies] == [200, 200, 400, 200, 200]
    assert any("page.js" in call for call in trace.named("openat")), "the trace would miss a file"
    assert trace.writes == []
    assert trace.named("connect") == []
