"""The page and the reference, in Chromium and in Firefox."""

import base64
import json
import math
import os
import re
import shutil
import subprocess
from importlib.resources import files

import cv2
import httpx
import numpy as np
import pytest
from fastapi import FastAPI
from playwright.sync_api import expect, sync_playwright

from irispbt import Segmenter, Thresholds, wire
from irispbt.formats.images import decode_image, encode_png
from irispbt.formats.records import read_record
from irispbt.service import Settings
from irispbt.service.app import build_app
from irispbt.training.rendering import render_eye
from tests.service.proxy import PREFIX, proxying
from tests.station.frames import clip, two_eyes

SAMPLE = files("irispbt.service").joinpath("static/sample.png").read_bytes()
AWKWARD_NAME = """<img src=x onerror=alert(1)> it's $(echo x) "a",b;c\\d.png"""
HAND_OVER = """([type, files]) => {
    const data = new DataTransfer();
    for (const [name, base64] of files) {
        data.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    }
    const event = new Event(type, { bubbles: true });
    document.body.dispatchEvent(Object.assign(event, { [type === "drop" ? "dataTransfer" : "clipboardData"]: data }));
}"""
HASTEN_TIME_LIMITS = """() => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (milliseconds) => timeout(milliseconds / 100);
}"""


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture
def downloaded(downloads, wait_until):
    """Clicks, and gives the name and content of the file that is saved."""

    def download(page, control):
        if page.context.browser.browser_type.name == "chromium":
            with page.expect_download() as event:
                control.click()
            return event.value.suggested_filename, event.value.path().read_bytes()
        before = set(downloads.iterdir())  # Playwright does not hear of a blob that Firefox saves
        control.click()
        [file] = wait_until(
            lambda: (
                len(new := set(downloads.iterdir()) - before) == 1
                and [file for file in new if file.suffix != ".part" and file.stat().st_size]
            )
        )
        return file.name, file.read_bytes()

    return download


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def tab(request, downloads):
    if (program := shutil.which(request.param)) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {request.param} on the PATH")
    expect.set_options(timeout=9_000)
    with sync_playwright() as playwright:
        if request.param == "chromium":
            browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        else:  # this channel drives an ordinary Firefox, through WebDriver BiDi
            browser = playwright.firefox.launch(
                executable_path=program, channel="moz-firefox", downloads_path=downloads
            )
        yield browser.new_page()
        browser.close()


@pytest.fixture
def visit(tab):
    """Opens the page, and afterwards checks that it raised no error and asked for nothing outside the service."""
    faults, allowed = [], ["data:", "blob:"]
    listeners = {
        "request": lambda request: request.url.startswith(tuple(allowed)) or faults.append(request.url),
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: re.search("Content.Security.Policy", message.text) and faults.append(message.text),
    }

    def open_page(service, path="/", width=1280):
        allowed.append(f"{service.url}/")
        tab.set_viewport_size({"width": width, "height": 720})
        tab.goto(service.url + path)
        return tab

    tab.goto("about:blank")  # or Firefox would keep the last test's controls, as it does over a reload
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def proxy(service):
    with proxying(service) as running:
        yield running


@pytest.fixture(scope="module")
def pair_png():
    return encode_png(two_eyes())


@pytest.fixture(scope="module")
def frames():
    """The sharp one is in the middle."""
    return {f"{index}.png": encode_png(frame) for index, frame in enumerate(clip()[:3])}


def give(page, named_files, gesture="drop"):
    page.evaluate(HAND_OVER, [gesture, [[name, base64.b64encode(data).decode()] for name, data in named_files.items()]])


def click(scope, button):
    scope.get_by_role("button", name=button).click()


def try_sample(page):
    click(page, "Try the sample")
    expect(page.locator("#result")).to_be_visible()


def run_command(page, folder, named_files=(), **variables):
    for name in named_files:
        (folder / name).write_bytes(named_files[name])
    command, environment = page.locator("#curl").text_content(), {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(["sh", "-c", command], cwd=folder, env=environment, capture_output=True, text=True)


def with_quality(**changes):
    def change(reply):
        body = reply.json()
        body["results"][0]["result"]["quality"] |= changes
        return httpx.Response(200, json=body)

    return change


def test_the_sample_is_drawn_where_the_service_found_it(visit, service):
    page = visit(service)
    try_sample(page)
    reply = service.post("/segment/eyes", content=SAMPLE).json()["results"][0]["result"]
    assert float(page.locator(".iris").get_attribute("r")) == reply["iris"]["radius"]
    assert float(page.locator(".pupil").get_attribute("cx")) == reply["pupil"]["x"]
    lid = reply["eyelids"]["upper"]
    x, y = page.locator(".upper-lid").evaluate("path => (({x, y}) => [x, y])(path.getPointAtLength(100))")
    assert y == pytest.approx(lid["a"] * (x - lid["b"]) ** 2 + lid["c"], abs=0.5)
    expect(page.locator(".strip")).to_have_js_property("naturalWidth", 512)
    expect(page.get_by_label("API key")).to_be_hidden()


# In Firefox, taking a screenshot adds a style that the page's policy forbids.
@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_each_layer_is_switched_by_keyboard(visit, service):
    page = visit(service)
    page.get_by_role("button", name="Try the sample").press("Enter")
    expect(page.locator("#result")).to_be_visible()
    views = [page.locator(".view").screenshot()]
    for _ in range(3):
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        views.append(page.locator(".view").screenshot())
    assert len(set(views)) == 4
    bare = cv2.imdecode(np.frombuffer(views[-1], np.uint8), cv2.IMREAD_COLOR)[5:-5, 5:-5]
    assert np.median(np.ptp(bare, axis=2)) == 0
    assert np.ptp(bare, axis=2).max() < 20


def test_a_layer_agrees_with_its_box_after_going_back(visit, service, wait_until):
    page = visit(service)
    try_sample(page)
    page.locator("#show-mask").uncheck()
    page.goto(f"{service.url}/static/icon.svg")
    page.evaluate("history.back()")
    expect(page.locator("#sample")).to_be_visible()
    wait_until(lambda: page.evaluate("document.readyState") == "complete")  # its script has run
    try_sample(page)
    assert page.locator(".mask-layer").is_visible() == page.locator("#show-mask").is_checked()


def test_each_measure_has_a_unit_a_meaning_and_the_services_threshold(visit, start_service):
    thresholds = Thresholds(min_iris_radius=5000, min_concentricity=1, min_pupil_dilation=1, max_pupil_dilation=2)
    page = visit(start_service(Segmenter(thresholds=thresholds)))
    try_sample(page)
    figures = wire.Quality.model_fields.keys() - {"acceptable", "issues", "warnings"}
    assert {name.lower().replace(" ", "_") for name in page.locator("tbody th").all_text_contents()} == figures
    expect(page.locator("td.note")).to_have_text([re.compile(r"\w+ .*\.")] * len(figures))
    expect(page.get_by_role("row", name="Iris radius")).to_contain_text("px≥ 5000 pxToo low")
    expect(page.get_by_role("row", name="Concentricity")).to_contain_text("%≥ 1%Passes")
    expect(page.get_by_role("row", name="Pupil dilation")).to_contain_text("1 to 2%Too high")
    expect(page.locator(".issues")).to_contain_text("Move closer")


def test_the_score_and_the_warnings_are_shown_and_no_rounding_belies_a_verdict(visit, proxy):
    ranges = {
        "score": {"min": 30, "max": None, "blocks": True},
        "iris_sclera_contrast": {"min": 5, "max": None, "blocks": False},
        "pupil_dilation": {"min": 20, "max": 70, "blocks": False},
    }
    proxy.faults["/settings"] = lambda reply: httpx.Response(200, json=reply.json() | {"quality_ranges": ranges})
    figures = {"score": 83.5, "iris_sclera_contrast": 4.96, "pupil_dilation": 70.004, "concentricity": 97.123}
    warnings = [{"code": "low_contrast", "message": "<b>Check the lighting.</b>"}]
    proxy.faults["/segment/eyes"] = with_quality(**figures, acceptable=True, issues=[], warnings=warnings)
    page = visit(proxy)
    try_sample(page)
    expect(page.locator("#status")).to_contain_text("Good enough to enroll. Score 83.5 of 100.")
    expect(page.locator(".warnings")).to_have_text("Could be better: <b>Check the lighting.</b>")
    for row in ("83.5≥ 30Passes", "4.96%≥ 5%Low", "70.004%20 to 70%High", "97.1%"):
        expect(page.locator("table")).to_contain_text(row)


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_a_format_that_browsers_cannot_show_is_dropped_or_pasted(visit, service, eye, gesture):
    page = visit(service)
    give(page, {"eye.tiff": cv2.imencode(".tiff", eye.grey)[1].tobytes()}, gesture)
    expect(page.get_by_role("heading", name="eye.tiff")).to_be_visible()
    shown = page.locator(".eye-image").get_attribute("href").partition(",")[2]
    assert np.array_equal(decode_image(base64.b64decode(shown)), eye.grey)


def test_each_image_of_a_chosen_record_is_named(visit, service, record_of, eye_png, blank_png, tmp_path):
    (tmp_path / "eyes.raw").write_bytes(record_of(eye_png, SAMPLE, blank_png))
    page = visit(service)
    with page.expect_file_chooser() as chooser:
        click(page, "Choose files")
    assert chooser.value.is_multiple()
    chooser.value.set_files(tmp_path / "eyes.raw")
    expect(page.locator(".name")).to_have_text([f"eyes.raw: {eye} eye" for eye in ("1. Right", "2. Left", "3. Right")])
    expect(page.locator(".view")).to_have_count(2)
    expect(page.locator(".verdict").last).to_have_text(service.post("/segment", content=blank_png).json()["detail"])


def test_both_eyes_of_a_frame_are_named_and_each_gives_its_own_record(visit, service, pair_png, downloaded):
    page = visit(service)
    give(page, {"pair.png": pair_png})
    expect(page.locator(".name")).to_have_text(["pair.png: 1. Right eye", "pair.png: 2. Left eye"])
    expect(page.locator("#frame text")).to_have_text(["1", "2"])
    left = page.locator(".eye").last
    left.locator("[name=record_kind]").select_option("cropped_masked")
    left.get_by_label("Most bytes").fill("5")
    click(left, "Download the record")
    expect(left.locator("output")).to_contain_text("must be at least")
    left.get_by_label("Most bytes").evaluate("field => field.value = ''")  # Firefox's driver would append
    left.get_by_label("Most bytes").fill("3500")
    name, record = downloaded(page, left.get_by_role("button"))
    reply = service.post("/segment/eyes?include=record&record_kind=cropped_masked&max_bytes=3500", content=pair_png)
    assert (name, record) == ("pair-left.iso", base64.b64decode(reply.json()["results"][1]["result"]["record"]))


def test_a_frame_too_large_to_come_back_for_each_eye_is_shown_in_crops(visit, start_service, pair_png):
    page = visit(start_service(max_pixels=700_000))
    give(page, {"pair.png": pair_png})
    expect(page.locator(".view")).to_have_count(2)
    shown = page.locator(".eye-image").last
    left, top, width, height = (math.ceil(float(shown.get_attribute(name))) for name in ("x", "y", "width", "height"))
    crop = decode_image(base64.b64decode(shown.get_attribute("href").partition(",")[2]))
    assert np.array_equal(crop, two_eyes()[top : top + height, left : left + width])


def test_the_best_of_several_files_is_named_and_gives_its_record_and_command(
    visit, service, frames, tmp_path, downloaded
):
    named = dict(zip(("a.png", "b.png", AWKWARD_NAME), frames.values(), strict=True))
    best = service.post("/segment/best", files=[("image", data) for data in named.values()]).json()
    page = visit(service)
    give(page, named)
    expect(page.locator(".name")).to_have_text(re.compile(f"^{re.escape([*named][best['frame']])}: .* best of 3 files"))
    assert json.loads(run_command(page, tmp_path, named).stdout) == best
    (image,) = read_record(downloaded(page, page.get_by_role("button", name="Download the record"))[1])
    assert (image.eye, image.kind) == ("unknown", "cropped")


def test_several_files_of_two_eyes_get_advice_that_fits_the_page(visit, service, record_of, eye_png):
    page = visit(service)
    give(page, dict.fromkeys(("a.raw", "b.raw"), record_of(eye_png, eye_png)))
    expect(page.locator("#status")).to_contain_text("on its own")


def test_two_eyes_are_compared_together_or_in_turn(visit, service, eye_png, blank_png, tmp_path):
    page = visit(service)
    status = page.locator("#status")
    page.get_by_label("Compare two eyes").check()
    give(page, {"a.png": eye_png, "b.png": encode_png(render_eye(5).grey)})
    expect(status).to_have_text("No match.")
    give(page, dict.fromkeys("abc", eye_png))
    expect(status).to_contain_text("takes two files")
    try_sample(page)
    expect(status).to_contain_text("Now give")
    give(page, {"blank.png": blank_png})
    expect(status).to_contain_text("blank.png: ")
    give(page, {AWKWARD_NAME: SAMPLE})
    expect(status).to_have_text("The same eye.")
    expect(page.locator("#pairs")).to_contain_text(AWKWARD_NAME)
    reply = json.loads(run_command(page, tmp_path, {AWKWARD_NAME: SAMPLE}).stdout)
    expect(page.locator("#pairs")).to_contain_text(f"distance {reply['distance']:.3f}")


def test_each_eye_of_a_frame_is_compared(visit, service, pair_png):
    page = visit(service)
    page.get_by_label("Compare two eyes").check()
    give(page, {"both.png": pair_png, "one.png": encode_png(two_eyes()[:, 600:].copy())})
    expect(page.locator("#pairs strong")).to_have_text(["No match", "The same eye"])
    expect(page.locator("#terminal")).to_be_hidden()


def test_a_file_name_stays_text_in_the_page_and_in_the_command(visit, service, eye_png, tmp_path):
    page = visit(service)
    give(page, {AWKWARD_NAME: eye_png})
    expect(page.locator(".name")).to_contain_text(AWKWARD_NAME)
    page.evaluate("() => { navigator.clipboard.writeText = async (text) => { window.copied = text; }; }")
    click(page, "Copy the command")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("window.copied") == page.locator("#curl").text_content()
    reply = json.loads(run_command(page, tmp_path, {AWKWARD_NAME: eye_png}).stdout)
    assert reply == service.post("/segment/eyes", content=eye_png).json()


def test_the_mask_downloads(visit, service, segmenter, downloaded):
    page = visit(service)
    try_sample(page)
    name, mask = downloaded(page, page.get_by_role("link", name="Download the mask"))
    assert name == "sample-mask.png"
    assert np.array_equal(decode_image(mask) > 0, segmenter.segment_eyes(SAMPLE)[0].result.mask)


def test_a_refusal_replaces_the_last_result(visit, service, blank_png):
    page = visit(service)
    try_sample(page)
    give(page, {"blank.png": blank_png})
    expect(page.locator("#status")).to_have_text(service.post("/segment", content=blank_png).json()["detail"])
    expect(page.locator("#result")).to_be_hidden()


def test_a_key_is_checked_at_once(visit, start_service):
    page = visit(start_service(api_keys="sesame"))
    for key, message in (("barley", "wrong"), ("", "Enter an API key"), ("ключ", "wrong"), (" sesame ", "accepted")):
        page.get_by_label("API key").fill(key)
        click(page, "Use key")
        expect(page.locator("#status")).to_contain_text(message)


def test_the_samples_command_runs_anywhere_and_explains_the_key(visit, start_service, service, tmp_path, wait_until):
    page = visit(start_service(api_keys="sesame"))
    click(page, "Try the sample")
    wait_until(lambda: page.evaluate("document.activeElement.id") == "key")  # `:focus` needs an active window
    page.keyboard.type("sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#key-hint")).to_be_visible()
    assert "sesame" not in page.content()
    assert "set it to your API key" in run_command(page, tmp_path).stderr
    reply = json.loads(run_command(page, tmp_path, API_KEY="sesame").stdout)
    assert reply == service.post("/segment/eyes", content=SAMPLE).json()


@pytest.mark.parametrize("path", ["/static/sample.png", "/segment/eyes"])
def test_a_lost_connection_replaces_the_last_result(visit, proxy, path):
    page = visit(proxy)
    try_sample(page)
    proxy.faults[path] = lambda _: None
    click(page, "Try the sample")
    expect(page.locator("#status")).to_contain_text("Check the network")
    expect(page.locator("#result")).to_be_hidden()


def test_a_slow_sample_does_not_replace_a_file_picked_since(visit, proxy, eye_png, wait_until):
    proxy.faults["/static/sample.png"] = proxy.hold
    page = visit(proxy)
    click(page, "Try the sample")
    wait_until(proxy.holding.is_set)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("sample.png")):
        give(page, {"eye.png": eye_png})
    proxy.release.set()
    expect(page.locator(".name")).to_contain_text("eye.png")


def test_failed_settings_cost_only_the_thresholds_and_only_while_they_fail(visit, start_service):
    with proxying(start_service(api_keys="sesame")) as proxy:
        proxy.faults["/settings"] = lambda _: httpx.Response(502)
        page = visit(proxy)
        click(page, "Try the sample")
        page.get_by_label("API key").fill("sesame")
        click(page, "Use key")
        expect(page.locator(".no-ranges")).to_be_visible()
        expect(page.locator("#key-hint")).to_be_visible()
        proxy.faults.clear()
        try_sample(page)
        expect(page.get_by_role("row", name="Iris radius")).to_contain_text("≥ 80")
        expect(page.locator(".no-ranges")).to_be_hidden()


def test_a_proxys_own_answer_is_explained(visit, proxy, eye_png):
    bare_problem = {"content": b"{}", "headers": {"Content-Type": wire.PROBLEM_MEDIA_TYPE}}
    answers = {
        r"too large for a proxy.*HTTP 413": httpx.Response(413, html="<h1>Request Entity Too Large</h1>"),
        r"too many requests.*in 7 s": httpx.Response(429, json={"message": "slow"}, headers={"Retry-After": "7"}),
        r"could not reach the service.*HTTP 502": httpx.Response(502),
        r"in time.*HTTP 504": httpx.Response(504, **bare_problem),
        r"other than the service.*HTTP 200": httpx.Response(200, html="<h1>Sign in</h1>"),
    }
    page = visit(proxy)
    for message, answer in answers.items():
        proxy.faults["/segment/eyes"] = lambda _, answer=answer: answer
        give(page, {"eye.png": eye_png})
        expect(page.locator("#status")).to_contain_text(re.compile(message))


def test_a_hung_request_ends(visit, proxy, eye_png):
    proxy.faults["/segment/eyes"] = proxy.hold
    page = visit(proxy)
    page.evaluate(HASTEN_TIME_LIMITS)
    give(page, {"eye.png": eye_png})
    expect(page.locator("#status")).to_contain_text("did not answer in 90 seconds")


def test_a_500_shows_its_request_id(visit, proxy, segmenter, monkeypatch, wait_until):
    replies = []
    monkeypatch.setattr(segmenter, "segment_eyes", None)
    proxy.faults["/segment/eyes"] = lambda reply: replies.append(reply) or reply
    page = visit(proxy)
    click(page, "Try the sample")
    (reply,) = wait_until(lambda: replies)
    assert reply.status_code == 500
    expect(page.locator("#status")).to_contain_text(f"Request id: {reply.headers['x-request-id']}")


def test_the_page_works_under_a_root_path_and_when_mounted(visit, serve, segmenter, service, tmp_path):
    app, host = build_app(Settings(), segmenter), FastAPI()
    host.mount(PREFIX, app)
    with proxying(serve(app, root_path=PREFIX)) as proxy:
        for front in (proxy, serve(host, PREFIX)):
            page = visit(front)
            try_sample(page)
            reply = json.loads(run_command(page, tmp_path).stdout)
            assert reply == service.post("/segment/eyes", content=SAMPLE).json()


def test_the_page_and_its_table_fit_a_phone(visit, service, eye_png):
    page = visit(service, width=320)
    page.get_by_label("Compare two eyes").check()
    give(page, {"x" * 200 + ".png": eye_png, "sample.png": SAMPLE})
    expect(page.locator("#result")).to_be_visible()
    overflows = "parts => parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.className)"
    assert page.locator("html, .card, .findings").evaluate_all(overflows) == []


def test_the_reference_shows_the_operations(visit, service):
    page = visit(service, "/docs")
    page.get_by_text("Segment one eye").click()
    expect(page.get_by_text(re.compile("`?too_large`?: Past the limit"))).to_be_visible()
