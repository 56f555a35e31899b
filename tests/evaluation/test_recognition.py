from itertools import combinations

import pytest

from irispbt import compare
from irispbt.evaluation.recognition import can_match, compare_pairs, recognition
from irispbt.matching.template import EMPTY
from tests.matching.eyes import rendered

CAPTURES = ({}, {"roll": 6, "dilation": 0.5}, {"roll": -5, "iris_radius": 55, "upper_lid": 0.6})
EYES = [seed for seed in range(4) for _ in CAPTURES]


@pytest.fixture(scope="module")
def templates():
    return [rendered(seed, **capture) for seed in range(4) for capture in CAPTURES]


def test_an_eye_is_known_through_roll_dilation_and_scale(templates):
    matched = recognition(templates, EYES)
    assert matched.eer == 0
    assert matched.d_prime > 5


def test_mixed_up_names_are_not_recognised(templates):
    assert recognition(templates, [0, 1, 2, 3] * 3).eer > 35


def test_a_refusal_is_a_failed_match(templates):
    assert recognition([EMPTY, *templates[1:]], EYES).eer == pytest.approx(100 * 2 / 12)
    assert recognition([EMPTY] * 12, EYES).eer == 100


def test_every_pair_is_compared_once_as_compare_does(templates):
    eyes = [0, 1, 2, 3] * 3
    pairs = compare_pairs(templates, eyes)
    found = sorted(zip(map(sorted, pairs.images.T.tolist()), pairs.are_mates, strict=True))
    assert found == [([a, b], eyes[a] == eyes[b]) for a, b in combinations(range(12), 2)]
    assert pairs.distances.tolist() == [compare(templates[a], templates[b]).distance for a, b in pairs.images.T]


def test_past_the_limit_each_kind_of_pair_is_sampled(templates, monkeypatch):
    monkeypatch.setattr("irispbt.evaluation.recognition.MOST_PAIRS", 20)
    pairs = compare_pairs(templates, EYES)
    assert (pairs.are_mates.sum(), len(pairs.distances)) == (12, 32)
    assert [EYES[a] == EYES[b] for a, b in pairs.images.T] == pairs.are_mates.tolist()


def test_matching_needs_ten_eyes_seen_three_times():
    assert can_match([*range(10)] * 3)
    assert not can_match([*range(9)] * 5)
    assert not can_match([*range(20)] * 2)
