import base64
from itertools import combinations, product

import cv2
import numpy as np
import pytest

from irispbt import BadRequestError, Comparison, UnsupportedFormatError, compare
from irispbt.matching.scoring import redundancy
from irispbt.matching.template import EMPTY, RAYS, RINGS, read_template, write_template
from irispbt.matching.thresholds import search_threshold, threshold
from irispbt.training.rendering import render_eye
from tests.matching.eyes import again, rendered, template_of

NOTHING_SHARED = Comparison(match=False, distance=1, rotation=0)


@pytest.fixture(scope="module")
def template():
    return rendered(1)


@pytest.mark.parametrize(
    "changes",
    [
        {"dilation": 0.55},
        {"upper_lid": 0.4},
        {"iris_radius": 32},
        {"iris_x": 30},
        {"size": (900, 900), "iris_radius": 420},
    ],
    ids=str,
)
def test_an_eye_matches_itself_in_another_capture_and_no_other(template, changes):
    assert compare(template, rendered(1, **changes)).match
    assert not compare(template, rendered(2, **changes)).match


@pytest.mark.parametrize("roll", [-20, -6, 0, 20])
def test_rotation_is_clockwise_from_the_first_to_the_second(template, roll):
    forward, backward = compare(template, rolled := rendered(1, roll=roll)), compare(rolled, template)
    assert forward.match
    assert forward.rotation == pytest.approx(roll, abs=1.5)
    assert backward == Comparison(True, forward.distance, -forward.rotation)


def test_a_results_template_is_small_and_matches(segmenter, eye):
    template = segmenter.segment(eye.grey).template
    assert template.startswith(b"irispbt-template/1\n")
    assert len(template) <= 5000
    assert compare(template, segmenter.segment(render_eye(2, roll=8).grey).template).match


def test_a_small_iris_in_colour_matches(segmenter):
    greys = [render_eye(seed, (224, 160), iris_radius=32, roll=roll).grey for seed, roll in ((2, 0), (2, 8), (3, 0))]
    first, same, other = (segmenter.segment((grey[..., None] * [1, 0.8, 0.7]).astype(np.uint8)) for grey in greys)
    assert compare(first.template, same.template).match
    assert not compare(first.template, other.template).match


def test_too_little_shared_texture_is_no_match(template):
    code, rays = read_template(template), np.arange(RAYS)
    sliver, left, right = (write_template(code * kept) for kept in (rays < 12, rays < 100, abs(rays - 180) < 50))
    assert compare(left, template).match
    for pair in ((sliver, sliver), (sliver, template), (left, right), (EMPTY, EMPTY)):
        assert compare(*pair) == NOTHING_SHARED


def test_an_iris_without_texture_matches_nothing(eye):
    flat = template_of(eye, grey=np.full_like(eye.grey, 90))
    assert compare(flat, flat) == NOTHING_SHARED
    assert template_of(eye, mask=np.zeros_like(eye.mask)) == EMPTY
    constant = write_template(np.full((2, RAYS), 2**64 - 1, np.uint64))
    assert not compare(constant, constant).match


@pytest.mark.parametrize("blur", [0.1, 4])
def test_strangers_match_no_more_often_than_asked_however_blurred(blur):
    eyes = [render_eye(seed, (160, 160), iris_radius=60) for seed in range(30)]
    templates = [template_of(eye, cv2.GaussianBlur(eye.grey, (0, 0), blur)) for eye in eyes]
    assert np.mean([compare(*pair, false_match_rate=0.02).match for pair in combinations(templates, 2)]) <= 0.02


def test_the_threshold_follows_the_rate():
    assert 1 > threshold(0.999) > threshold(1e-3) > threshold(1e-6) > threshold(1e-12) > threshold(5e-324) > 0
    assert search_threshold(1e-3, 10**6) == pytest.approx(threshold(1e-9))
    assert search_threshold(1e-3, 10) == search_threshold(0.5, 0) == threshold(1e-6)
    pair = rendered(1), again(rendered(1))
    assert compare(*pair).match
    assert not compare(*pair, false_match_rate=1e-300).match


@pytest.mark.parametrize("rate", [0, 1, -1e-6, float("nan"), 10_000])
def test_a_rate_that_is_no_chance_is_refused(template, rate):
    with pytest.raises(BadRequestError, match="false match rate"):
        compare(template, template, rate)


def test_a_template_is_checked_when_read(template):
    assert compare(bytearray(template), memoryview(template)).match
    for damaged in (template[:-1], template + b"\n", template[:99] + bytes([template[99] ^ 1]) + template[100:]):
        with pytest.raises(BadRequestError, match="damaged"):
            compare(template, damaged)
    for other in (b"", None, base64.b64encode(template), base64.b64encode(template).decode()):
        with pytest.raises(BadRequestError, match="base64"):
            compare(other, template)
    with pytest.raises(UnsupportedFormatError, match="irispbt-template/27"):
        compare(template, template.replace(b"/1\n", b"/27\n", 1))


def signs_of(template):
    """(rays, rings, filters): +1 or −1, and 0 where not valid."""
    signs, valid = np.unpackbits(read_template(template).view(np.uint8), bitorder="little").reshape(2, RAYS, RINGS, 2)
    return (2 * signs.astype(int) - 1) * valid


def products(first, second, rays, rings):
    inner, other_inner, count = max(rings, 0), max(-rings, 0), RINGS - abs(rings)
    return first[:, inner : inner + count] * np.roll(second, -rays, axis=0)[:, other_inner : other_inner + count]


def plain_redundancy(signs):
    lags = [products(signs, signs, *lag) for lag in product(range(-16, 17), range(-3, 4))]
    return sum(lag.sum() ** 2 / abs(lag).sum() for lag in lags) / abs(signs).sum()


def plain_distance(first, second):
    def best_sectors(roll, most_rings):
        """Each sector's worth and shared bits, at its best move."""
        moves = []
        for rays, rings in product(range(-2, 3), range(-most_rings, most_rings + 1)):
            sectors = products(first, second, roll + rays, rings).reshape(8, -1)
            shared = abs(sectors).sum(axis=1)
            moves.append([sectors.sum(axis=1) - 0.5 * np.sqrt(shared) * (rays**2 + rings**2), shared])
        moves = np.array(moves)
        return moves[moves[:, 0].argmax(axis=0), :, range(8)].sum(axis=0)

    worth, shared = best_sectors(max(range(-15, 16), key=lambda roll: best_sectors(roll, 0)[0]), 2)
    score = worth / np.sqrt(shared) / (plain_redundancy(first) * plain_redundancy(second)) ** 0.25
    return np.exp(-score / 10)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_kernels_agree_with_plain_arithmetic(template, seed):
    pair = sorted([template, rendered(seed, roll=9, dilation=0.5)], key=lambda one: read_template(one).tolist())
    assert redundancy(read_template(template)) == pytest.approx(plain_redundancy(signs_of(template)))
    assert compare(*pair).distance == pytest.approx(plain_distance(*map(signs_of, pair)))
