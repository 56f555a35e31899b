from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from irispbt import BadRequestError, Circle, EyeResult, NoIrisError, compare, write_record
from irispbt.formats.record_writing import RecordEntry, encode_record
from irispbt.formats.records import read_record
from tests.formats.files import record_2011, saved
from tests.station.frames import two_eyes

LEFT = 2


@pytest.fixture(scope="module")
def result(segmenter, eye):
    return segmenter.segment(eye.grey)


@pytest.mark.parametrize(("kind", "output"), [("uncropped", "image"), ("cropped",) * 2, ("cropped_masked",) * 2])
def test_each_kind_is_lossless_and_holds_the_score(segmenter, result, kind, output):
    record = result.record(kind, "left")
    np.testing.assert_array_equal(read_record(record)[0].decode(), getattr(result, output))
    (read,) = segmenter.segment_record(record)
    assert (read.eye, read.kind, read.quality, read.captured_at) == ("left", kind, round(result.quality.score), None)
    assert result.record(kind, "left", max_bytes=len(record)) == record


@pytest.mark.parametrize("max_bytes", [500, 1200, 3500, 20_000])
def test_a_record_fills_its_limit_and_never_passes_it(result, max_bytes):
    assert 0.85 * max_bytes < len(result.record("cropped_masked", max_bytes=max_bytes)) <= max_bytes


def test_a_small_record_still_matches(segmenter, result):
    small = segmenter.segment(result.record("cropped_masked", max_bytes=3500))
    assert compare(small.template, result.template).match


def test_a_record_states_only_an_eye_that_is_known(segmenter, eye, result):
    def stated(record):
        return [image.eye for image in read_record(record)]

    guessed, pair = replace(result, side="left"), segmenter.segment_eyes(two_eyes())
    assert (
        stated(guessed.record()) == stated(write_record([EyeResult("left", guessed, eye_is_guess=True)])) == ["unknown"]
    )
    assert stated(segmenter.segment(record_2011([(LEFT, saved(eye.grey))])).record()) == ["left"]
    assert stated(pair[0].result.record()) == ["right"]
    both = write_record(pair, "cropped_masked", max_bytes=7000)
    assert (stated(both), both[15], 6000 < len(both) <= 7000) == (["right", "left"], 2, True)


def test_a_mirrored_frames_record_reads_back_the_right_way_round(segmenter):
    first = segmenter.segment_eyes(two_eyes(), mirrored=True)[0].result
    np.testing.assert_array_equal(read_record(first.record())[0].decode(), first.cropped[:, ::-1])


def test_a_source_records_time_is_kept(segmenter, eye):
    moment = datetime(2026, 3, 4, 5, 6, 7, 89_000, UTC)
    source = encode_record([RecordEntry(eye.grey, "uncropped", "right", eye.iris, captured_at=moment)])
    (first,) = segmenter.segment_record(source)
    assert (first.quality, first.captured_at) == (None, moment)
    assert read_record(first.result.record())[0].captured_at == moment


def test_what_cannot_be_written_says_why(segmenter, result):
    for write, words in (
        (lambda: result.record("polar"), "cropped_masked"),
        (lambda: result.record(eye="L"), "left"),
        (lambda: result.record(max_bytes=100), "at least"),
        (lambda: segmenter.segment(result.record("cropped_masked")).record("cropped"), "already cropped_masked"),
        (lambda: write_record([]), "at least one"),
    ):
        with pytest.raises(BadRequestError, match=words):
            write()
    with pytest.raises(NoIrisError):
        write_record([EyeResult("left", result), EyeResult("right", problem=NoIrisError("occluded"))])


@pytest.mark.parametrize("name", ["info_left_auth.iso", "info_right_registration.iso"])
def test_each_field_lies_where_it_does_in_a_public_record(shared, name):
    theirs = (shared / "formats/iso19794-6-2011" / name).read_bytes()
    (image,) = read_record(theirs)
    entry = RecordEntry(image.decode(), image.kind, image.eye, Circle(9, 9, 9), image.quality, image.captured_at)
    ours = encode_record([entry], max_bytes=len(theirs) if image.kind == "cropped_masked" else None)
    assert ours[45] >> 6 == theirs[45] >> 6  # lossless or lossy
    # All but the three lengths, the orientation and the hints of the iris's place; then the JPEG 2000 signature.
    for start, stop in ((0, 8), (12, 16), (20, 45), (46, 57), (73, 85)):
        assert ours[start:stop] == theirs[start:stop]
    for record in (ours, theirs):
        lengths = [int.from_bytes(record[start : start + 4]) for start in (8, 16, 69)]
        assert lengths == [len(record), len(record) - 16, len(record) - 73]
