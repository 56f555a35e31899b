import asyncio
import pickle
import re
import subprocess
import sys
import time
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import httpx
import numpy as np
import pytest

import irispbt
from irispbt.formats.captures import read_capture
from irispbt.formats.images import encode_for_sending, encode_png
from irispbt.outputs.table import INCLUDES
from irispbt.training.rendering import render_eye
from tests.outputs.labelled import reply_of, result_of

PROBLEM = {"Content-Type": "application/problem+json"}
BUSY = {"code": "busy", "detail": "The queue is full."}


@pytest.fixture
def waits(monkeypatch):
    """The waits that the clients ask for, which pass at once."""
    asked = []

    async def note(seconds):
        asked.append(seconds)

    # Only the client's view of these modules changes: a service in another thread sleeps too.
    monkeypatch.setattr("irispbt.client.time", SimpleNamespace(**vars(time) | {"sleep": asked.append}))
    monkeypatch.setattr("irispbt.client.asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": note}))
    return asked


def replying(*replies):
    remaining = iter(replies)
    return {"url": "http://service.test", "transport": httpx.MockTransport(lambda _: next(remaining))}


def busy(retry_after):
    return httpx.Response(503, json=BUSY, headers=PROBLEM | {"Retry-After": retry_after})


def test_the_result_is_the_librarys(call, service, segmenter, eye):
    remote = call(service.url)("segment", eye.grey, include=INCLUDES, convention="osiris")
    local = segmenter.segment(eye.grey)
    assert type(remote) is irispbt.Result
    assert (remote.pupil, remote.eyelids, remote.quality) == (local.pupil, local.eyelids, local.quality)
    assert remote.mask.dtype == bool
    assert reply_of(remote, INCLUDES, "osiris") == reply_of(local, INCLUDES, "osiris")


def test_a_profile_and_thresholds_are_sent_with_one_call(call, scored, record_of):
    near_edge, send = encode_png(render_eye(2, iris_x=130).grey), call(scored.url)
    assert [warning.code for warning in send("segment", near_edge).quality.warnings] == ["off_centre"]
    options = {"profile": "iso", "thresholds": irispbt.Thresholds(min_iris_radius=500)}
    [eye] = send("segment_record", record_of(near_edge), **options)
    for result in (eye.result, send("segment", near_edge, **options)):
        assert [issue.code for issue in result.quality.issues] == ["too_far", "off_centre"]


def test_paths_bytes_and_colour_arrays_are_sent_with_their_kind(call, service, segmenter, eye, eye_png, tmp_path):
    (tmp_path / "eye.png").write_bytes(eye_png)
    tinted = (eye.grey[..., None] * [1, 0.9, 0.6]).astype(np.uint8)
    for image in (tmp_path / "eye.png", str(tmp_path / "eye.png"), eye_png, tinted):
        remote, local = (
            call(service.url)("segment", image, "cropped_masked"),
            segmenter.segment(image, "cropped_masked"),
        )
        assert remote.quality == local.quality
        assert np.array_equal(remote.region, local.region)


def test_the_errors_are_the_librarys(call, service, segmenter, record_of, eye_png, blank_png):
    huge = b"P5 60000 60000 255 \0"
    for image in (blank_png, b"", eye_png[:999], b"GIF89a", huge, record_of(eye_png, eye_png), np.zeros((9, 9)), None):
        with pytest.raises(irispbt.IrisError) as local:
            segmenter.segment(image)
        with pytest.raises(local.type) as remote:
            call(service.url)("segment", image)
        assert (str(remote.value), vars(remote.value)) == (str(local.value), vars(local.value))


def test_a_record_gives_a_result_or_a_problem_for_each_eye(call, service, segmenter, record_of, eye_png, blank_png):
    right, left = call(service.url)("segment_record", record_of(eye_png, blank_png))
    assert (right.eye, right.result.iris, right.problem) == ("right", segmenter.segment(eye_png).iris, None)
    assert (left.eye, left.result, type(left.problem)) == ("left", None, irispbt.NoIrisError)


def test_the_key_is_sent(call, start_service, eye_png):
    url = start_service(api_keys="key").url
    assert call(url, api_key="key")("segment", eye_png).mask.any()
    with pytest.raises(irispbt.UnauthorizedError):
        call(url)("segment", eye_png)


def test_a_service_that_does_not_answer_times_out(call, start_service, held, eye_png):
    with pytest.raises(httpx.TimeoutException):
        call(start_service(held).url, timeout=0.05)("segment", eye_png)


def test_busy_is_retried_after_the_wait_that_it_names(call, waits):
    replies = busy("2"), busy(formatdate(time.time() + 600, usegmt=True)), busy("soon")
    done = httpx.Response(200, json={"results": []})
    assert call(**replying(*replies, done), timeout=900)("segment_record", b"record") == []
    assert 2 <= waits[0] <= 2.5
    assert 500 <= waits[1] <= 750
    assert 1 <= waits[2] <= 1.25


@pytest.mark.parametrize(("retry_after", "count"), [("1", 2), ("3600", 0)])
def test_retries_are_bounded_in_count_and_in_wait(call, waits, retry_after, count):
    with pytest.raises(irispbt.BusyError, match="queue is full"):
        call(**replying(*[busy(retry_after)] * 3), retries=2)("segment", b"image")
    assert len(waits) == count


@pytest.mark.parametrize(("timeout", "count"), [(None, 1), (httpx.Timeout(5, connect=1), 1), (httpx.Timeout(1), 0)])
def test_any_of_httpxs_timeouts_bounds_the_wait(call, waits, timeout, count):
    with pytest.raises(irispbt.BusyError):
        call(**replying(busy("2"), busy("9" * 400)), timeout=timeout)("segment", b"image")
    assert len(waits) == count


@pytest.fixture
def far_from_greenwich():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "XXX-9")
        time.tzset()
        yield
    time.tzset()


def test_an_asctime_date_is_in_utc(call, waits, far_from_greenwich):
    date = time.asctime(time.gmtime(time.time() + 600))
    call(**replying(busy(date), httpx.Response(200, json={"results": []})), timeout=900)("segment_record", b"record")
    assert 500 <= waits[0] <= 750


@pytest.mark.parametrize(
    ("problem", "kind", "message"),
    [
        ({"code": "no_iris", "reason": "squint", "detail": "Look ahead."}, irispbt.NoIrisError, "Look ahead."),
        ({"code": "no_iris", "reason": "squint"}, irispbt.NoIrisError, "Capture again."),
        ({"code": "quota", "detail": "Come back tomorrow.", "limit": 9}, irispbt.IrisError, "Come back tomorrow."),
        ({"code": "quota"}, irispbt.IrisError, "quota"),
    ],
)
def test_a_newer_services_problem_is_passed_on(call, problem, kind, message):
    with pytest.raises(irispbt.IrisError) as raised:
        call(**replying(httpx.Response(422, json=problem, headers=PROBLEM)))("segment", b"image")
    record = {"results": [{"eye": "left", "problem": problem | {"type": "", "title": "", "status": 422}}]}
    (eye,) = call(**replying(httpx.Response(200, json=record)))("segment_record", b"record")
    for error in (raised.value, eye.problem, pickle.loads(pickle.dumps(raised.value))):
        assert (type(error), error.code, str(error)) == (kind, problem["code"], message)
        assert getattr(error, "reason", None) == problem.get("reason")


def test_a_newer_services_issues_are_passed_on_and_its_fields_ignored(call, eye):
    reply = reply_of(result_of(eye)) | {"mood": "calm"}
    reply["quality"] |= {"acceptable": False, "issues": [{"code": "squint", "message": "Look ahead.", "weight": 2}]}
    quality = call(**replying(httpx.Response(200, json=reply)))("segment", b"image").quality
    assert (quality.acceptable, quality.issues) == (False, (irispbt.Issue("squint", "Look ahead."),))


def test_a_colour_array_is_sent_in_colour(call, eye):
    tinted, sent = (eye.grey[..., None] * [1, 0.9, 0.6]).astype(np.uint8), []
    transport = httpx.MockTransport(lambda request: sent.append(request.content) or busy("1"))
    for image in (tinted, np.dstack([eye.grey] * 3)):
        with pytest.raises(irispbt.BusyError):
            call("http://service.test", transport=transport, retries=0)("segment", image)
    np.testing.assert_array_equal(read_capture(sent[0]).colour, tinted)
    assert sent[1] == encode_for_sending(eye.grey)


@pytest.mark.parametrize("status", [200, 502])
@pytest.mark.parametrize("body", [b"", b"null", b"{}", b'{"code": 7}', b"<h1>Sign in</h1>"])
@pytest.mark.parametrize("headers", [{}, PROBLEM])
def test_a_proxys_error_page_is_not_taken_for_the_services_answer(call, status, body, headers):
    with pytest.raises(httpx.DecodingError if status == 200 else httpx.HTTPStatusError):
        call(**replying(httpx.Response(status, content=body, headers=headers)))("segment", b"image")


def test_importing_the_client_loads_neither_numba_nor_the_server():
    code = "import sys, irispbt.client; print(*{'httpx', 'numba', 'fastapi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["httpx"]


def test_the_manuals_examples_run(service, serve, eye_png, tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
    embedding, example = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "eye.png").write_bytes(eye_png)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    exec(example.replace("http://127.0.0.1:8000", service.url), {})
    assert "(64, 512)" in capsys.readouterr().out
    exec(embedding, names := {})
    assert serve(names["app"], "/iris").get("/settings").json()["quality_ranges"]["iris_radius"]["min"] == 60
