import json

import numpy as np
import pytest

from irispbt import Segmenter
from irispbt.formats.images import encode_png

SECRET = "jane-doe"
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
PART = f'--b\r\nContent-Disposition: form-data; name="image"; filename="{SECRET}"\r\n\r\n{SECRET}'


@pytest.mark.parametrize(
    ("path", "request_parts", "status", "code"),
    [
        ("/segment", {}, 400, "bad_request"),
        ("/segment", {"files": {SECRET: (SECRET, SECRET)}}, 400, "bad_request"),
        ("/segment", {"files": [("image", (SECRET, SECRET))] * 2}, 400, "bad_request"),
        ("/segment", {"content": PART, "headers": FORM}, 400, "bad_request"),
        ("/segment", {"content": f"--b\r\n{SECRET}\0: x\r\n\r\n", "headers": FORM}, 400, "bad_request"),
        (f"/segment?{SECRET}=1", {"content": SECRET}, 400, "bad_request"),
        (f"/segment?include=region,{SECRET}", {"content": SECRET}, 400, "bad_request"),
        (f"/segment?convention={SECRET}", {"content": SECRET}, 400, "bad_request"),
        ("/segment?convention=usit&convention=masek", {"content": SECRET}, 400, "bad_request"),
        ("/segment?kind=", {"content": SECRET}, 400, "bad_request"),
        ("/segment/record?kind=vga", {"content": SECRET}, 400, "bad_request"),
        ("/segment", {"files": {"image": (SECRET, b"")}}, 400, "bad_image"),
        ("/segment", {"headers": {"Content-Type": "image/png"}}, 400, "bad_image"),
        ("/segment", {"content": b"\x89PNG\r\n\x1a\n" + SECRET.encode()}, 400, "bad_image"),
        ("/segment/record", {"content": b"IIR\x00020\x00" + SECRET.encode()}, 400, "bad_image"),
        (f"/{SECRET}", {}, 404, "not_found"),
        ("/health", {}, 405, "method_not_allowed"),
        ("/segment", {"content": b"P5 60000 60000 255 " + SECRET.encode()}, 413, "too_large"),
        ("/segment", {"files": [(SECRET, (SECRET, SECRET))] * 17}, 413, "too_large"),
        ("/segment", {"json": {"image": SECRET}}, 415, "unsupported_format"),
        ("/segment/record", {"content": b"P5 1 1 255 \0"}, 415, "unsupported_format"),
    ],
)
def test_a_bad_request_gets_a_problem_that_holds_none_of_it(service, path, request_parts, status, code):
    reply = service.post(path, **request_parts)
    problem = reply.json()
    assert (reply.status_code, problem["status"], problem["code"]) == (status, status, code)
    assert problem["detail"].endswith(".")
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.headers["cache-control"] == "no-store"
    assert SECRET not in reply.text + str(reply.headers)


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((1, 1), np.uint8),
        np.zeros((1, 50_000), np.uint8),
        np.zeros((50_000, 1), np.uint8),
        np.zeros((480, 640), np.uint8),
        np.full((480, 640), 255, np.uint8),
        np.random.default_rng(0).integers(0, 256, (480, 640), np.uint8),
    ],
    ids=["dot", "row", "column", "black", "white", "noise"],
)
def test_a_degenerate_image_is_refused_with_a_reason(service, pixels):
    problem = service.post("/segment", content=encode_png(pixels)).json()
    assert (problem["status"], problem["code"]) == (422, "no_iris")
    assert problem["reason"] in {"not_found", "occluded", "too_small", "uncertain"}


def test_a_wrong_method_is_told_the_right_one(service):
    assert service.get("/segment").headers["allow"] == "POST"


def test_a_bug_is_a_500_whose_log_line_says_where_but_not_what(start_service, eye_png, log_lines):
    class Faulty(Segmenter):
        def segment(self, *arguments, **keywords):
            raise ValueError(SECRET)

    service = start_service(Faulty())
    reply = service.post("/segment", content=eye_png)
    assert (reply.status_code, reply.json()["code"]) == (500, "internal_error")
    (line,) = log_lines(reply)
    assert (line["request_id"], line["exception"]) == (reply.headers["x-request-id"], "ValueError")
    assert line["traceback"][-1].startswith("test_problems.py")
    assert SECRET not in json.dumps(line) + reply.text
