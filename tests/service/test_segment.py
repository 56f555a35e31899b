import base64
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from irispbt.formats.images import decode_image, encode_png
from irispbt.training.rendering import render_eye
from tests.outputs.labelled import reply_of

EVERYTHING = ("region", "overlay", "normalized", "cropped", "cropped_masked")


def test_the_reply_is_the_librarys_result_and_finds_the_eye(service, segmenter, eye, eye_png):
    reply = service.post("/segment", files={"image": ("eye.png", eye_png)})
    assert reply.headers["content-type"] == "application/json"
    assert reply.json() == reply_of(segmenter.segment(eye_png))
    assert reply.json()["iris"]["radius"] == pytest.approx(eye.iris.radius, rel=0.1)


@pytest.mark.parametrize(
    "content_type", [None, "application/x-www-form-urlencoded", "application/json", "image/gif", "multipart/form-data"]
)
def test_the_body_is_the_image_whatever_type_it_claims(service, eye_png, content_type):
    as_form = service.post("/segment", files={"image": ("wrong.txt", eye_png, "text/plain")}, data={"note": "x"})
    as_body = service.post("/segment", content=eye_png, headers={"Content-Type": content_type} if content_type else {})
    assert as_body.status_code == 200
    assert as_body.content == as_form.content


def test_a_chunked_upload_gives_the_same_reply(service, eye_png):
    chunked = service.post("/segment", content=iter([eye_png[:7], eye_png[7:]]))
    assert chunked.content == service.post("/segment", content=eye_png).raise_for_status().content


@pytest.mark.parametrize("first_piece", [0, 1000])
def test_an_offer_to_upgrade_to_http2_is_passed_over(service, eye_png, first_piece):
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA"
    head = f"POST /segment HTTP/1.1\r\nHost: test\r\n{offer}\r\nContent-Length: {len(eye_png)}\r\n\r\n".encode()
    plain = service.post("/segment", content=eye_png).raise_for_status().content
    wire = service.wire()
    for _ in range(2):
        wire.socket.sendall(head + eye_png[:first_piece])
        service.get("/health")  # lets the service read that much by itself
        wire.socket.sendall(eye_png[first_piece:])
        assert wire.reply().content == plain


def test_include_is_repeated_or_comma_separated(service, segmenter, eye_png):
    query = "include=region,overlay&include=normalized&include=cropped,%20cropped_masked&convention=masek"
    reply = service.post(f"/segment?{query}", content=eye_png).json()
    assert reply == reply_of(segmenter.segment(eye_png), EVERYTHING, "masek")


def test_include_image_gives_the_upload_as_it_was_read(service, eye):
    tiff = cv2.imencode(".tiff", eye.grey)[1].tobytes()
    reply = service.post("/segment?include=image", content=tiff).json()
    assert np.array_equal(decode_image(base64.b64decode(reply["image_png"])), eye.grey)


def test_kind_reaches_the_quality_check(service, eye_png):
    plain, masked = (service.post(f"/segment{q}", content=eye_png).json() for q in ("", "?kind=cropped_masked"))
    assert plain["quality"]["grey_scale_utilisation"] > 0
    assert masked["quality"]["grey_scale_utilisation"] is None


def test_accepting_png_gives_the_mask_and_the_verdict(service, eye_png):
    described = service.post("/segment", content=eye_png).json()
    reply = service.post("/segment", content=eye_png, headers={"Accept": "image/png"})
    assert reply.headers["content-type"] == "image/png"
    assert np.array_equal(decode_image(reply.content), decode_image(base64.b64decode(described["mask_png"])))
    assert reply.headers["iris-acceptable"] == ("true" if described["quality"]["acceptable"] else "false")
    assert float(reply.headers["iris-confidence"]) == described["confidence"]


@pytest.mark.parametrize(
    ("accept", "answered"),
    [
        ("image/png, */*", "image/png"),
        ("application/json;q=0.5, IMAGE/PNG", "image/png"),
        ("application/json, image/png", "application/json"),
        ("image/png;q=0.5, */*", "application/json"),
        ("image/png;q=0", "application/json"),
        ("image/png;q=high", "application/json"),
        ("text/html", "application/json"),
    ],
)
def test_json_is_the_answer_unless_png_is_preferred(service, eye_png, accept, answered):
    assert service.post("/segment", content=eye_png, headers={"Accept": accept}).headers["content-type"] == answered


def test_each_image_of_a_record_gets_its_result_or_its_problem(service, record_of, eye_png, blank_png):
    record = record_of(eye_png, blank_png, eye_png[:2000])
    right, left, damaged = service.post("/segment/record?include=region,image", content=record).json()["results"]
    stated, alone = {"kind": "uncropped", "quality": 0}, service.post("/segment?include=region,image", content=eye_png)
    assert right == {"eye": "right", **stated, "result": alone.json()}
    assert left == {"eye": "left", **stated, "problem": service.post("/segment", content=blank_png).json()}
    assert damaged["problem"]["code"] == "bad_image"


def test_segment_takes_a_record_of_one_image_and_points_on_for_more(service, record_of, eye_png):
    alone = service.post("/segment", content=record_of(eye_png))
    assert alone.content == service.post("/segment", content=eye_png).raise_for_status().content
    problem = service.post("/segment", content=record_of(eye_png, eye_png)).json()
    assert problem["code"] == "bad_request"
    assert "/segment/record" in problem["detail"]


def test_concurrent_requests_give_the_same_bytes_as_serial_ones(start_service, eye_png, blank_png):
    service = start_service(workers=4)
    images = [eye_png, blank_png, *(encode_png(render_eye(seed, (320 + 40 * seed, 300)).grey) for seed in range(4))]

    def ask(image):
        return service.post("/segment", params={"include": EVERYTHING}, content=image).content

    serial = [ask(image) for image in images]
    assert sum(b"mask_png" in reply for reply in set(serial)) >= 3
    with ThreadPoolExecutor(12) as threads:
        assert list(threads.map(ask, images * 8)) == serial * 8


def test_health_names_the_version_and_the_model(service, segmenter):
    health = service.get("/health").json()
    assert health == {"status": "ok", "version": health["version"], "model": segmenter.model_name}
    assert health["version"][0].isdigit()
    head = service.head("/health")
    assert (head.status_code, head.content) == (200, b"")
