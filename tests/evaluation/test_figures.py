"""The figures, for answers whose faults are known."""

from dataclasses import replace

import numpy as np
import pytest

from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.evaluation.contact_sheet import worst_cases
from irispbt.evaluation.curves import Curve, ReliabilityBin, det_curve, mask_errors_left, non_matches_left, reliability
from irispbt.evaluation.figures import evaluate_samples
from irispbt.evaluation.image_scores import score_image
from irispbt.evaluation.recognition import Pairs
from irispbt.evaluation.table import figures_table
from irispbt.geometry import Circle, Eyelids, Parabola
from irispbt.segmentation.result import Segmentation

PUPIL, IRIS = Circle(60, 49.5, 15), Circle(60, 49.5, 40)
Y, X = np.indices((100, 120))
RING = (np.hypot(X - 60, Y - 49.5) > 15) & (np.hypot(X - 60, Y - 49.5) <= 40)
LOWER_HALF = RING & (Y >= 50)
LABELLED = Sample("eye.png", "set", "a", np.zeros(RING.shape, np.uint8), region=RING, pupil=PUPIL, iris=IRIS)
UNLABELLED = Sample("bare.png", "set", "b", LABELLED.grey)
NO_IRIS = replace(UNLABELLED, has_iris=False)
RIGHT = Segmentation(PUPIL, IRIS, Eyelids(None, None), 0.995, RING, RING, np.full(8, 15.0))
HALF = replace(RIGHT, region=LOWER_HALF, mask=LOWER_HALF, confidence=0.7)
REFUSAL = NoIrisError("occluded")


def test_a_perfect_answer():
    scored = score_image(LABELLED, RIGHT)
    assert (scored.f1, scored.e1, scored.geometry_f1, scored.located, scored.wrong) == (1, 0, 1, True, False)


def test_half_the_region_is_wrong_though_the_circles_are_located():
    scored = score_image(LABELLED, HALF)
    assert (scored.f1, scored.e1) == pytest.approx((2 / 3, RING.mean() / 2))
    assert (scored.located, scored.wrong) == (True, True)


def test_geometry_is_cut_by_the_lids():
    lidded = replace(RIGHT, eyelids=Eyelids(Parabola(1e-9, 60, 49.5), None))
    assert score_image(LABELLED, lidded).geometry_f1 == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("circle", "shift", "located", "wrong"),
    [
        ("pupil", 3.9, True, False),
        ("pupil", 4.1, False, False),
        ("pupil", 8.1, False, True),
        ("iris", 7.9, True, False),
        ("iris", 15.9, False, False),
        ("iris", 16.1, False, True),
    ],
)
def test_a_circles_error_is_its_shift_plus_its_growth(circle, shift, located, wrong):
    true = getattr(RIGHT, circle)
    scored = score_image(
        LABELLED, replace(RIGHT, **{circle: Circle(true.x + shift / 2, true.y, true.radius - shift / 2)})
    )
    assert (scored.located, scored.wrong) == (located, wrong)


def test_a_refusal_scores_nothing_but_is_not_wrong():
    scored = score_image(LABELLED, REFUSAL)
    assert (scored.f1, scored.e1, scored.located, scored.wrong) == (0, RING.mean(), False, False)


def test_with_both_labels_f1_is_the_masks():
    scored = score_image(replace(LABELLED, mask=LOWER_HALF), RIGHT)
    assert (scored.f1, scored.region_f1) == pytest.approx((2 / 3, 1))


def evaluate(sample, answers):
    """Each image's grey level picks its answer."""

    def segment(grey, colour):
        if isinstance(answer := answers[grey[0, 0]], NoIrisError):
            raise answer
        return answer

    return evaluate_samples(
        [replace(sample, grey=sample.grey + n, subject=str(n)) for n in range(len(answers))], segment
    )


def test_a_folders_figures():
    found = evaluate(LABELLED, [RIGHT] * 38 + [HALF, REFUSAL])
    expected = {"images": 40, "answered": 97.5, "located": 97.5, "wrong": 2.5, "f1": 96.67, "f1_worst5": 33.33}
    assert expected.items() <= found.figures.items()
    assert found.refusals == {"occluded": 1}


def test_figures_that_the_labels_do_not_allow_are_absent():
    bare = evaluate(UNLABELLED, [RIGHT, REFUSAL])
    assert bare.figures == {"images": 2, "answered": 50}
    header, _, row = figures_table({"labelled": evaluate(LABELLED, [RIGHT]), "bare": bare}).splitlines()
    assert header.split() == [
        "folder",
        "images",
        "answered",
        "located",
        "iris_located",
        "wrong",
        "f1",
        "geometry_f1",
        "e1",
        "refusals",
    ]
    assert row.split() == ["bare", "2", "50.00", "-", "-", "-", "-", "-", "-", "1", "occluded"]


def test_wrong_answers_are_shown_first_and_right_refusals_never():
    pairs = (NO_IRIS, REFUSAL), (LABELLED, RIGHT), (LABELLED, REFUSAL), (NO_IRIS, RIGHT), (LABELLED, HALF)
    image_scores = [score_image(*pair) for pair in pairs]
    assert worst_cases(image_scores) == [4, 3, 2, 1]


def test_reliability_counts_only_answers_that_can_be_judged():
    pairs = (LABELLED, RIGHT), (NO_IRIS, RIGHT), (LABELLED, HALF), (UNLABELLED, RIGHT), (LABELLED, REFUSAL)
    assert reliability([score_image(*pair) for pair in pairs]) == [
        ReliabilityBin(1, 0.7, 0),
        ReliabilityBin(2, 0.995, 0.5),
    ]
    assert ReliabilityBin(10, 0.9, 0.8).interval == pytest.approx((0.490, 0.943), abs=0.001)


def test_recall_at_99_percent_precision():
    assert Curve(np.array([1, 0.98, 0.99, 0.7]), np.array([0.2, 0.5, 0.6, 1])).precise_recall == 0.6
    assert Curve(np.array([0.9]), np.array([1.0])).precise_recall == 0


def test_the_det_curve_counts_the_mates_beyond_each_stranger():
    distances = np.array([0.1, 0.2, 0.55, 0.65, 0.5, 0.6, 0.7])
    false_matches, misses = det_curve(Pairs(np.zeros((2, 7), int), distances, np.arange(7) < 4))
    assert (false_matches.tolist(), misses.tolist()) == (pytest.approx([1 / 3, 2 / 3, 1]), [0.5, 0.25, 0])


def test_errors_fall_as_the_refused_and_then_the_doubtful_are_turned_away():
    image_scores = [score_image(LABELLED, answer) for answer in (RIGHT, HALF, REFUSAL, RIGHT)]
    shares, errors = mask_errors_left(image_scores)
    assert np.interp([0, 0.25, 0.5], shares, errors) == pytest.approx([1 / 3, 1 / 9, 0])
    pairs = Pairs(np.array([[0, 0, 0], [1, 2, 3]]), np.array([0.9, 1, 0.1]), np.ones(3, bool))
    shares, errors = non_matches_left(image_scores, pairs)
    assert np.interp([0, 0.25, 0.5], shares, errors) == pytest.approx([2 / 3, 1 / 2, 0])
