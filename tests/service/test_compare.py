import asyncio
import base64
from dataclasses import asdict

import httpx
import pytest

from irispbt import BadImageError, NoIrisError, compare
from irispbt.client import AsyncClient, Client
from irispbt.formats.images import encode_png
from irispbt.training.rendering import render_eye


@pytest.fixture(scope="module")
def rolled():
    return render_eye(2, roll=9).grey


@pytest.fixture(scope="module")
def expected(segmenter, eye, rolled):
    return compare(segmenter.segment(eye.grey).template, segmenter.segment(rolled).template)


def test_images_records_and_templates_compare_as_in_the_library(service, eye_png, rolled, record_of, expected):
    template = base64.b64decode(service.post("/segment?include=template", content=eye_png).json()["template"])
    assert expected.match
    for first in (eye_png, record_of(eye_png), template):
        assert service.post("/compare", files={"first": first, "second": encode_png(rolled)}).json() == asdict(expected)


@pytest.mark.parametrize(("field", "other"), [("first", "second"), ("second", "first")])
def test_a_problem_names_its_field(service, segmenter, eye_png, blank_png, record_of, field, other):
    template = segmenter.segment(eye_png).template
    faults = {
        None: "bad_request",
        blank_png: "no_iris",
        eye_png[:999]: "bad_image",
        b"text": "unsupported_format",
        record_of(eye_png, eye_png): "bad_request",
        template[:-1]: "bad_request",
        template.replace(b"/1\n", b"/2\n", 1): "unsupported_format",
    }
    for data, code in faults.items():
        problem = service.post("/compare", files={other: template} | ({field: data} if data else {})).json()
        assert (problem["code"], problem["detail"].split(":")[0]) == (code, field)


@pytest.mark.parametrize("query", ["false_match_rate=0", "false_match_rate=1", "false_match_rate=nan", "rate=0.1"])
def test_a_bad_option_is_refused(service, eye_png, query):
    reply = service.post(f"/compare?{query}", files={"first": eye_png, "second": eye_png})
    assert reply.status_code == 400
    assert "false_match_rate" in reply.json()["detail"]


def test_both_clients_compare(service, segmenter, eye, rolled, blank_png, expected):
    async def in_loop():
        async with AsyncClient(service.url, trust_env=False) as client:
            return await client.compare(eye.grey, segmenter.segment(rolled).template)

    assert asyncio.run(in_loop()) == expected
    with Client(service.url, trust_env=False) as client:
        assert client.compare(eye.grey, rolled) == expected
        assert not client.compare(eye.grey, rolled, false_match_rate=1e-300).match
        with pytest.raises(NoIrisError, match=r"^second: "):
            client.compare(eye.grey, blank_png)
        with pytest.raises(BadImageError, match=r"^first: "):
            client.compare("missing.png", eye.grey)


def test_a_form_is_sent_again_whole_after_busy():
    replies = [httpx.Response(200, json={"match": True, "distance": 0, "rotation": 0, "added_later": 1})]
    replies.append(httpx.Response(503, headers={"Retry-After": "0"}))
    bodies = []
    transport = httpx.MockTransport(lambda request: bodies.append(request.read()) or replies.pop())
    with Client("http://service.test", transport=transport) as client:
        assert client.compare(b"one eye", b"another").match
    assert bodies[0] == bodies[1]
    assert b"another" in bodies[1]
