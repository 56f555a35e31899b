"""The page and the reference, in Chromium."""

import base64
import json
import os
import re
import shutil
import subprocess
from importlib.resources import files

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from irispbt import Segmenter, Thresholds
from irispbt.formats.images import decode_image, encode_png
from irispbt.training.rendering import render_eye

SAMPLE = files("irispbt.service").joinpath("static/sample.png").read_bytes()
HAND_OVER = """([type, name, base64]) => {
    const data = new DataTransfer();
    data.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    const event = type === "drop"
        ? new DragEvent(type, { dataTransfer: data, bubbles: true })
        : new ClipboardEvent(type, { clipboardData: data, bubbles: true });
    document.body.dispatchEvent(event);
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it raised no error and asked no other host for anything."""
    faults = []

    def open_page(service, path="/", **viewport):
        def note_request(request):
            if not request.url.startswith((f"{service.url}/", "data:", "blob:")):
                faults.append(request.url)

        page = context.new_page()
        if viewport:
            page.set_viewport_size(viewport)
        page.on("request", note_request)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(service.url + path)
        return page

    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield open_page
    assert faults == []


def pick(page, name, data):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def try_sample(page):
    page.get_by_role("button", name="Try the sample").click()
    expect(page.locator("#result")).to_be_visible()


def test_the_sample_is_drawn_where_the_service_found_it(visit, service):
    page = visit(service)
    try_sample(page)
    reply = service.post("/segment", content=SAMPLE).json()
    assert float(page.locator("#iris").get_attribute("r")) == reply["iris"]["radius"]
    assert float(page.locator("#pupil").get_attribute("cx")) == reply["pupil"]["x"]
    lid = reply["eyelids"]["upper"]
    x, y = page.locator("#upper-lid").evaluate("path => (({x, y}) => [x, y])(path.getPointAtLength(100))")
    assert y == pytest.approx(lid["a"] * (x - lid["b"]) ** 2 + lid["c"], abs=0.5)
    expect(page.locator("#strip")).to_have_js_property("naturalWidth", 512)
    expect(page.get_by_label("API key")).to_be_hidden()


def test_each_layer_is_switched_by_keyboard(visit, service):
    page = visit(service)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#result")).to_be_visible()
    views = [page.locator("#view").screenshot()]
    for _ in range(3):
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        views.append(page.locator("#view").screenshot())
    assert len(set(views)) == 4
    bare = cv2.imdecode(np.frombuffer(views[-1], np.uint8), cv2.IMREAD_COLOR)[5:-5, 5:-5]
    assert np.median(np.ptp(bare, axis=2)) == 0
    assert np.ptp(bare, axis=2).max() < 20


def test_each_measure_is_held_against_the_services_threshold(visit, start_service):
    thresholds = Thresholds(min_iris_radius=5000, min_concentricity=1, min_pupil_dilation=20, max_pupil_dilation=21)
    page = visit(start_service(Segmenter(thresholds=thresholds)))
    try_sample(page)
    expect(page.locator("#measures tr")).to_have_count(11)
    expect(page.get_by_role("row", name="Iris radius")).to_contain_text("≥ 5000Too low")
    expect(page.get_by_role("row", name="Concentricity")).to_contain_text("≥ 1Passes")
    expect(page.get_by_role("row", name="Pupil dilation")).to_contain_text("20 to 21Too high")


def test_the_score_and_the_warnings_are_shown(visit, scored):
    page = visit(scored)
    pick(page, "eye.png", encode_png(render_eye(2, iris_x=130).grey))
    expect(page.get_by_role("row", name="Score")).to_contain_text("Passes")
    expect(page.get_by_role("row", name="Margin adequacy")).to_contain_text("≥ 80Low")
    expect(page.locator("#warnings")).to_contain_text("Centre the eye")
    expect(page.locator("#issues")).to_be_hidden()


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_a_format_that_browsers_cannot_show_is_dropped_or_pasted(visit, service, eye, gesture):
    page = visit(service)
    tiff = cv2.imencode(".tiff", eye.grey)[1].tobytes()
    page.evaluate(HAND_OVER, [gesture, "eye.tiff", base64.b64encode(tiff).decode()])
    expect(page.get_by_role("heading", name="eye.tiff")).to_be_visible()
    shown = page.locator("#eye-image").get_attribute("href").partition(",")[2]
    assert np.array_equal(decode_image(base64.b64decode(shown)), eye.grey)


def test_a_file_name_stays_text_in_the_page_and_in_the_command(visit, service, eye_png, tmp_path):
    name = "<img src=x onerror=alert(1)> it's $(echo x).png"
    page = visit(service)
    pick(page, name, eye_png)
    expect(page.locator("#name")).to_have_text(name)
    page.get_by_role("button", name="Copy the command").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    (tmp_path / name).write_bytes(eye_png)
    output = subprocess.check_output(["sh", "-c", f"{command} --silent --noproxy '*'"], cwd=tmp_path)
    assert json.loads(output) == service.post("/segment?include=normalized", content=eye_png).json()


def test_the_mask_downloads(visit, service, segmenter):
    page = visit(service)
    try_sample(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the mask").click()
    assert download.value.suggested_filename == "sample-mask.png"
    assert np.array_equal(decode_image(download.value.path().read_bytes()) > 0, segmenter.segment(SAMPLE).mask)


def test_a_refusal_replaces_the_last_result(visit, service, blank_png):
    page = visit(service)
    try_sample(page)
    pick(page, "blank.png", blank_png)
    expect(page.get_by_role("status")).to_have_text(service.post("/segment", content=blank_png).json()["detail"])
    expect(page.locator("#result")).to_be_hidden()


def test_the_key_is_asked_for_and_kept_out_of_the_command(visit, start_service):
    page = visit(start_service(api_keys="sesame"))
    page.get_by_role("button", name="Try the sample").click()
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type("sesame\n")
    expect(page.locator("#curl")).to_contain_text("Bearer $API_KEY")
    assert "sesame" not in page.content()


def test_the_page_fits_a_phone(visit, service, eye_png):
    page = visit(service, width=340, height=700)
    pick(page, "x" * 200 + ".png", eye_png)
    expect(page.locator("#result")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_reference_shows_the_operations(visit, service):
    page = visit(service, "/docs")
    page.get_by_text("Segment one eye").click()
    expect(page.get_by_text(re.compile("`?too_large`?: Past the limit"))).to_be_visible()
