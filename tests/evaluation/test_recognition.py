import numpy as np
import pytest

from irispbt.evaluation.recognition import NO_CODE, can_match, distances, iris_code, recognition
from irispbt.training.rendering import render_eye

CAPTURES = ({}, {"roll": 6, "dilation": 0.5}, {"roll": -5, "iris_radius": 55, "upper_lid": 0.6})
EYES = [seed for seed in range(4) for _ in CAPTURES]


@pytest.fixture(scope="module")
def codes():
    eyes = [render_eye(seed, (200, 160), **{"iris_radius": 70} | capture) for seed in range(4) for capture in CAPTURES]
    return [iris_code(eye.grey, eye.pupil, eye.iris, eye.mask) for eye in eyes]


def test_an_eye_is_known_through_roll_dilation_and_scale(codes):
    matched = recognition(codes, EYES)
    assert matched.eer == 0
    assert matched.d_prime > 5


def test_mixed_up_names_are_not_recognised(codes):
    assert recognition(codes, [0, 1, 2, 3] * 3).eer > 35


def test_a_refusal_is_a_failed_match(codes):
    assert recognition([NO_CODE, *codes[1:]], EYES).eer == pytest.approx(100 * 2 / 12)
    assert recognition([NO_CODE] * 12, EYES).eer == 100


def test_agreeing_on_a_few_bits_is_a_weak_match():
    whole = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), NO_CODE.shape)
    sliver = whole * (np.arange(len(whole)) < 15)[:, None]
    assert distances([whole, whole, sliver])[0] == pytest.approx([0, 0, 0.375])


def test_matching_needs_ten_eyes_seen_three_times():
    assert can_match([*range(10)] * 3)
    assert not can_match([*range(9)] * 5)
    assert not can_match([*range(20)] * 2)
