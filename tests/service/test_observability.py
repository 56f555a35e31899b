from datetime import datetime

import pytest


def test_each_request_has_one_log_line_under_the_id_in_its_reply(start_service, eye_png, blank_png, log_lines):
    service = start_service()
    replies = [
        service.post("/segment", content=eye_png),
        service.post("/segment", content=blank_png),
        service.get("/x"),
    ]
    lines = log_lines(*replies)
    assert [(line["method"], line["route"], line["status"], line["outcome"]) for line in lines] == [
        ("POST", "/segment", 200, "ok"),
        ("POST", "/segment", 422, "no_iris"),
        ("GET", "other", 404, "not_found"),
    ]
    assert [line["request_id"] for line in lines] == [reply.headers["x-request-id"] for reply in replies]
    assert len({line["request_id"] for line in lines}) == 3
    assert all(line["duration_ms"] > 0 and datetime.fromisoformat(line["time"]).tzinfo for line in lines)


@pytest.mark.parametrize(("given", "kept"), [("0f8fad5b-d9cb-469f-a165-70867728950e", True), ('jane "doe".png', False)])
def test_a_callers_id_is_kept_only_if_it_cannot_be_a_name(service, given, kept):
    assert (service.get("/health", headers={"X-Request-ID": given}).headers["x-request-id"] == given) is kept


def test_metrics_show_outcomes_and_what_the_camera_gives(start_service, record_of, eye_png, blank_png):
    service = start_service()
    result = service.post("/segment?kind=vga", content=eye_png).json()
    reason = service.post("/segment", content=blank_png).json()["reason"]
    service.post("/segment/record", content=record_of(eye_png, blank_png))
    assert service.metric('requests_total{outcome="ok",route="/segment"}') == 1
    assert service.metric('request_duration_seconds_count{outcome="no_iris",route="/segment"}') == 1
    assert service.metric(f'refusals_total{{reason="{reason}"}}') == 2
    assert service.metric("confidence_sum") == pytest.approx(2 * result["confidence"])
    assert service.metric("usable_iris_area_percent_sum") == pytest.approx(2 * result["quality"]["usable_iris_area"])


@pytest.mark.parametrize("path", ["/", "/health", "/metrics", "/static/sample.png"])
def test_no_reply_may_be_stored(service, path):
    assert service.get(path).raise_for_status().headers["cache-control"] == "no-store"
