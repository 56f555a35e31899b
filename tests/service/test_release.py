"""An upload leaves memory with its reply, however that ends. It must not wait for the garbage collector."""

import gc
import sys
import tracemalloc

import pytest

from benchmarks.speed.processes import family_megabytes

PADDING = bytes(4_000_000)
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="image"\r\n\r\n%b\r\n'


@pytest.fixture
def held_bytes():
    """Gives the bytes allocated since the test began that are still held, with the collector off."""
    gc.disable()
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    gc.enable()


def send(service, path, body, headers):
    wire = service.wire().start(f"Content-Length: {len(body)}", *map(": ".join, headers.items()), path=path)
    wire.socket.sendall(body)
    return wire.reply().status_code


@pytest.mark.parametrize(
    ("case", "status"),
    [
        ("eye", 200),
        ("eye in a form", 200),
        ("record with a blank image", 200),
        ("blank", 422),
        ("cut short", 400),
        ("form cut short", 400),
        ("no image", 415),
    ],
)
def test_no_upload_outlives_its_reply(service, eye_png, blank_png, record_of, case, status, wait_until, request):
    path, body, headers = {
        "eye": ("/segment", eye_png + PADDING, {}),
        "eye in a form": ("/segment", PART % (eye_png + PADDING) + b"--b--\r\n", FORM),
        "record with a blank image": ("/segment/record", record_of(eye_png, blank_png + PADDING), {}),
        "blank": ("/segment", blank_png + PADDING, {}),
        "cut short": ("/segment", eye_png[:500] + PADDING, {}),
        "form cut short": ("/segment", PART % PADDING, FORM),
        "no image": ("/segment", PADDING, {}),
    }[case]
    send(service, path, body, headers)  # fills the caches
    held_bytes = request.getfixturevalue("held_bytes")
    assert send(service, path, body, headers) == status
    wait_until(lambda: held_bytes() < 200_000)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")
def test_nor_does_one_that_a_worker_process_refused(launch, record_of, eye_png, blank_png):
    launched = launch("import gc; gc.disable()\n", workers=2)
    blank = blank_png + bytes(2_000_000)
    uploads = [("/segment", blank, 422), ("/segment/record", record_of(eye_png, blank), 200)]
    resident = []
    with launched.connect() as service:
        for rounds in (10, 60):
            for path, body, status in uploads * rounds:
                assert service.post(path, content=body).status_code == status
            resident.append(family_megabytes(launched.process.pid))
    assert resident[1] - resident[0] < 50
