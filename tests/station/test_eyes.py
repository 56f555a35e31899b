import tracemalloc

import numpy as np
import pytest

from irispbt import Circle, NoIrisError
from irispbt.geometry import circle_gap
from irispbt.segmentation.pairs import find_pairs
from irispbt.training.rendering import render_eye
from tests.formats.files import record_2011, saved
from tests.station.frames import frame_with, two_eyes


@pytest.mark.parametrize(("mirrored", "sides"), [(False, ["right", "left"]), (True, ["left", "right"])])
def test_a_pairs_sides_come_from_their_places(segmenter, mirrored, sides):
    eyes = segmenter.segment_eyes(two_eyes(), mirrored)
    assert [(eye.eye, eye.eye_is_guess) for eye in eyes] == [(side, False) for side in sides]
    assert [round(eye.result.iris.x, -1) for eye in eyes] == [250, 950]


def test_every_iris_is_found_whatever_its_size_and_wherever_the_tiles_meet(segmenter):
    placed = [(1, 400, 300, 21), (2, 1000, 900, 150), (3, 1600, 400, 45), (4, 2200, 1600, 30)]
    eyes = segmenter.segment_eyes(frame_with((2400, 1800), *placed))
    assert len(eyes) == len(placed)
    for eye, (_, x, y, radius) in zip(eyes, placed, strict=True):
        assert circle_gap(eye.result.iris, Circle(x, y, radius)) < 0.1 * radius
        rows, columns = np.nonzero(eye.result.region)
        assert (columns.mean(), rows.mean()) == pytest.approx((x, y), abs=0.15 * radius)


def test_a_lone_eye_is_as_segment_gives_it_and_its_side_is_only_a_guess(segmenter, eye):
    (found,), alone = segmenter.segment_eyes(eye.grey), segmenter.segment(eye.grey)
    assert circle_gap(found.result.iris, alone.iris) < 0.03 * alone.iris.radius
    assert (found.eye, found.eye_is_guess) == (found.result.side, True)
    (stated,) = segmenter.segment_eyes(record_2011([(2, saved(eye.grey))]))
    assert (stated.eye, stated.eye_is_guess) == ("left", False)


def test_masks_take_no_frame_of_memory_until_they_are_read(segmenter):
    frame = frame_with((3000, 2000), *((seed, 400 + 700 * seed, 300 + 450 * seed, 40) for seed in range(4)))
    segmenter.segment_eyes(frame)
    tracemalloc.start()
    eyes = segmenter.segment_eyes(frame)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(eyes) == 4
    assert held < 1.5 * frame.size  # the picture itself is kept, once
    assert eyes[0].result.mask.shape == frame.shape


@pytest.mark.parametrize(("count", "reason"), [(1, "too_small"), (2, "multiple_eyes")])
def test_segment_says_where_to_send_a_whole_face(segmenter, count, reason):
    with pytest.raises(NoIrisError, match="/segment/eyes") as refusal:
        segmenter.segment(frame_with((2000, 1500), *[(1, 850, 600, 28), (2, 1150, 600, 28)][:count]))
    assert refusal.value.reason == reason


@pytest.mark.parametrize("shape", [(1, 1), (40, 40), (40, 9000), (900, 1200)])
def test_a_picture_without_an_eye_is_refused(segmenter, shape):
    with pytest.raises(NoIrisError):
        segmenter.segment_eyes(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8))


def test_an_eye_that_is_closed_is_left_out(segmenter):
    frame = np.hstack([render_eye(1, (400, 300), openness=openness).grey for openness in (0, 1)])
    assert [round(eye.result.iris.x, -2) for eye in segmenter.segment_eyes(frame)] == [600]


@pytest.mark.parametrize(
    ("irises", "pairs"),
    [
        ([(300, 0, 30), (0, 20, 30)], [(1, 0)]),
        ([(0, 0, 30), (0, 300, 30)], []),
        ([(0, 0, 30), (400, 0, 60)], []),
        ([(0, 0, 30), (2000, 0, 30)], []),
        ([(0, 0, 30), (300, 0, 30), (600, 0, 30)], []),
        ([(0, 0, 30), (300, 0, 30), (1200, 0, 30), (1500, 0, 30)], [(0, 1), (2, 3)]),
    ],
)
def test_only_two_alike_and_side_by_side_are_a_pair(irises, pairs):
    assert find_pairs([Circle(*iris) for iris in irises]) == pairs
