import pytest

from irispbt import BadRequestError, write_record
from irispbt.formats.records import read_record
from tests.formats.files import saved
from tests.station.frames import clip, two_eyes


@pytest.mark.parametrize("mirrored", [False, True])
def test_both_eyes_come_back_as_the_library_gives_them(call, service, segmenter, mirrored):
    remote = call(str(service.base_url))("segment_eyes", two_eyes(), mirrored, include=["cropped"])
    local = segmenter.segment_eyes(two_eyes(), mirrored)
    assert [(eye.eye, eye.result.iris) for eye in remote] == [(eye.eye, eye.result.iris) for eye in local]
    assert write_record(remote, max_bytes=9000) == write_record(local, max_bytes=9000)


def test_a_lone_eyes_guessed_side_stays_out_of_its_record(call, service, eye):
    (lone,) = call(str(service.base_url))("segment_eyes", eye.grey, include=["record"])
    assert (lone.eye_is_guess, read_record(lone.result.record())[0].eye) == (True, "unknown")


def test_the_best_frame_comes_with_its_index_and_the_record_that_was_asked_for(call, service, segmenter):
    asked = {"record_kind": "cropped_masked", "eye": "left", "max_bytes": 3500}
    remote, local = (
        call(str(service.base_url))("best_of", clip(), include=["record"], **asked),
        segmenter.best_of(clip()),
    )
    assert (remote.frame, remote.iris) == (local.frame, local.iris)
    assert remote.record(*asked.values()) == local.record(*asked.values())
    with pytest.raises(BadRequestError, match="include"):
        remote.record("cropped")


def test_a_record_that_is_read_shows_its_kind_and_quality(service, segmenter, eye):
    result = segmenter.segment(eye.grey)
    (read,) = service.post("/segment/record", content=result.record(eye="right")).json()["results"]
    assert (read["eye"], read["kind"], read["quality"]) == ("right", "cropped", round(result.quality.score))


def test_frames_and_eyes_have_limits(start_service):
    pair = saved(two_eyes())
    small = start_service(max_form_parts=2, max_pixels=700_000)
    for reply in (
        small.post("/segment/best", files=[("image", saved(frame)) for frame in clip()[:3]]),
        small.post("/segment/eyes?include=overlay", content=pair),
        start_service(max_record_images=1).post("/segment/eyes", content=pair),
    ):
        assert (reply.status_code, reply.json()["code"]) == (413, "too_large")
    assert small.post("/segment/eyes", content=pair).status_code == 200
    assert small.post("/segment/best", files={"frame": pair}).status_code == 400
