from dataclasses import replace

import cv2
import numpy as np
import pytest

from irispbt import Segmenter
from irispbt.datasets.sample import Sample
from irispbt.model.file import load_model
from irispbt.model.names import SCORE_INPUTS
from irispbt.quality.score import rate, score_inputs
from irispbt.quality.texture import survey_texture
from irispbt.training.rendering import render_eye
from irispbt.training.score.trials import group_by_eye
from tests.outputs.labelled import distances, result_of, segmentation_of


@pytest.fixture(scope="module")
def scored(scored_model):
    return Segmenter(scored_model)


def inputs_of(eye):
    return score_inputs(eye.grey, segmentation_of(eye), result_of(eye).quality)


def noisy(grey, deviation):
    return np.clip(grey + np.random.default_rng(0).normal(0, deviation, grey.shape), 0, 255).round().astype(np.uint8)


def smeared(grey, path):
    return cv2.filter2D(grey, -1, path / path.sum())


def interlaced(grey):
    return np.where(np.arange(len(grey))[:, None] % 2, np.roll(grey, 14, axis=1), grey)


FAULTS = {
    "defocus under noise": lambda grey: noisy(cv2.GaussianBlur(grey, (0, 0), 6), 5),
    "defocus beside a bar": lambda grey: np.pad(cv2.GaussianBlur(grey, (0, 0), 6), ((0, 0), (9, 9))),
    "motion across": lambda grey: smeared(grey, np.ones((1, 35))),
    "motion aslant": lambda grey: smeared(grey, np.eye(25)),
    "interlacing": interlaced,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_ruins_a_match_is_turned_away_as_blurred(scored, eye, fault):
    assert [issue.code for issue in scored.segment(FAULTS[fault](eye.grey)).quality.issues] == ["blurred"]


def test_the_score_ranks_frames(scored):
    scores = [scored.segment(render_eye(2, blur=blur).grey).quality.score for blur in (0.6, 3, 6)]
    assert 100 >= scores[0] > scores[1] > scores[2] >= 0


def test_fields_of_unequal_brightness_and_doubled_rows_are_not_interlacing(scored, eye):
    flickering = cv2.add(eye.grey, np.tile(np.array([[0], [8]], np.uint8), (240, 640)))
    assert scored.segment(flickering).quality.acceptable
    assert scored.segment(eye.grey[::2].repeat(2, axis=0)).quality.acceptable


@pytest.mark.parametrize(
    ("faulty", "is_cut", "cause"),
    [
        ({}, False, "low_score"),
        ({"usable_area": 20}, False, "eye_not_open"),
        ({"usable_area": 20}, True, "off_centre"),
        ({"iris_radius": 19}, False, "too_far"),
        ({"iris_elongation": 1.6}, False, "off_axis"),
        ({"iris_grey": 3}, False, "poor_exposure"),
        ({"dilation": 0.85}, False, "pupil_too_large"),
    ],
)
def test_a_low_score_is_blamed_on_what_is_most_unusual(scored_model, faulty, is_cut, cause):
    tree = load_model(scored_model).score
    usual = dict(zip(tree.inputs, tree.usual[:, 1], strict=True))
    assert rate(replace(tree, votes=0 * tree.votes - 1), usual | faulty, is_cut).cause == cause


def test_inputs_are_found_by_name_wherever_a_model_puts_them(scored_model, eye):
    tree, inputs = load_model(scored_model).score, inputs_of(eye)
    assert tuple(inputs) == SCORE_INPUTS
    reversed_tree = replace(tree, inputs=tree.inputs[::-1], features=len(tree.inputs) - 1 - tree.features)
    assert reversed_tree.score(inputs) == tree.score(inputs)


def test_nothing_outside_the_iris_is_read(eye):
    outside = distances(eye.grey.shape, eye.iris) > eye.iris.radius + 2
    assert inputs_of(replace(eye, grey=np.where(outside, 255, eye.grey))) == pytest.approx(inputs_of(eye), rel=0.01)


def test_the_texture_of_known_stripes_and_known_noise(eye):
    wave, found = 2 * np.pi / (0.4 * eye.iris.radius), segmentation_of(eye)
    stripes = np.tile(np.rint(120 + 50 * np.sin(wave * np.arange(640))).astype(np.uint8), (480, 1))
    texture = survey_texture(stripes, found)
    lags = np.array([1, 2, 4]) * eye.iris.radius / 40
    across = 50 * np.sqrt(np.sin(np.linspace(0, np.pi, 999))).mean() ** 2 * 2 * (1 - np.cos(wave * lags))
    assert texture.detail == pytest.approx(np.outer(across, [1, 1, 0, 1]), rel=0.07, abs=0.01)
    assert (texture.noise, texture.next_row, texture.grey) == (0, 0, pytest.approx(120, abs=4))
    assert survey_texture(noisy(stripes, 5), found).noise == pytest.approx(5 * np.sqrt(2 / np.pi), rel=0.1)


@pytest.mark.parametrize(
    "scene", [{"iris_x": -20}, {"iris_y": 500}, {"iris_radius": 19}, {"iris_radius": 330}, {"openness": 0}]
)
def test_every_input_is_finite_at_the_extremes(scene):
    assert np.isfinite(list(inputs_of(render_eye(1, **scene)).values())).all()


def test_only_captures_of_one_eye_are_mates_and_lone_ones_are_a_last_resort():
    def samples(subjects):
        names = [
            (source, str(subject), eye) for source in "ab" for subject in range(subjects) for eye in ("L", "R", None)
        ]
        return [Sample("", source, subject, None, eye) for source, subject, eye in 2 * names]

    assert [len(eye) for eye in group_by_eye(samples(25))] == [2] * 100
    assert sorted(len(eye) for eye in group_by_eye(samples(1))) == [1] * 4 + [2] * 4
