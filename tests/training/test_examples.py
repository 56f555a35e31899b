import cv2
import numpy as np
import pytest

from irispbt.datasets.sample import Sample
from irispbt.geometry import circle_gap
from irispbt.training.augmentation import augment
from irispbt.training.corpus import Corpus, Subject
from irispbt.training.example import HIDDEN, OUTSIDE, Example, example_from
from irispbt.training.rendering import render_eye
from irispbt.training.truth import truth_from_region


@pytest.mark.parametrize(
    "scene", [{}, {"dilation": 0.15}, {"dilation": 0.75}, {"upper_lid": 0.25}, {"roll": 25}, {"iris_x": 80}]
)
def test_circles_come_from_the_region_alone(scene):
    eye = render_eye(1, **scene)
    truth = truth_from_region(eye.region)
    assert circle_gap(truth.pupil, eye.pupil) < 0.03 * eye.iris.radius
    assert circle_gap(truth.iris, eye.iris) < 0.05 * eye.iris.radius


def test_lid_edges_come_from_the_region_alone():
    eye = render_eye(1, upper_lid=0.6, lower_lid=1.3)
    x, y = truth_from_region(eye.region).lid_edge.T
    lid = eye.eyelids.upper
    assert np.ptp(x) > eye.iris.radius
    np.testing.assert_allclose(y, lid.a * (x - lid.b) ** 2 + lid.c, atol=2.5)


def test_a_usable_mask_alone_gives_the_region_and_what_hides_it():
    eye = render_eye(1, lamp_offset=0.65, lash_droop=0.8)
    labels = example_from(Sample("eye", "set", "1", eye.grey, mask=eye.mask)).labels
    assert ((labels != OUTSIDE) != eye.region).sum() < 0.04 * eye.region.sum()
    assert (labels[eye.glints & eye.region] == HIDDEN).mean() > 0.8


def test_a_masks_uneven_edge_hides_nothing():
    eye = render_eye(1, (320, 240), pupil_irregularity=0.02, upper_lid=1.2, lower_lid=1.2)
    labels = example_from(Sample("eye", "set", "1", eye.grey, mask=eye.region)).labels
    assert (labels == HIDDEN).sum() < 0.001 * eye.region.sum()


def test_a_label_that_is_no_ring_teaches_nothing(eye):
    square = np.zeros_like(eye.region)
    square[100:200, 100:200] = True
    assert example_from(Sample("eye", "set", "1", eye.grey, region=square)) is None
    assert example_from(Sample("eye", "set", "1", eye.grey)) is None


def test_augmentation_moves_the_labels_with_the_picture(eye):
    example, errors = example_from(Sample("eye", "set", "1", eye.grey, region=eye.region)), []
    for seed in range(60):
        view = augment(example, np.random.default_rng(seed))
        if view.truth is None:  # its lid was slid shut
            continue
        assert view.labels.shape == view.image.shape
        off_edge = ~cv2.morphologyEx((view.labels != OUTSIDE) * np.uint8(255), cv2.MORPH_GRADIENT, np.ones((3, 3)))
        distances = cv2.distanceTransform(off_edge, cv2.DIST_L2, 3)
        points = (
            np.concatenate([view.truth.pupil_edge, view.truth.limbus_edge, view.truth.lid_edge]).round().astype(int)
        )
        x, y = points[((points >= 0) & (points < view.image.shape[::-1])).all(axis=1)].T
        errors.append(np.percentile(distances[y, x], 90))
    assert len(errors) > 55
    assert max(errors) < 1.5


def test_no_subject_is_on_both_sides_of_the_split():
    grey = np.zeros((1, 1), np.uint8)
    entries = [(Subject(source, f"{n % 20}"), Example(grey)) for source in "ab" for n in range(100)]
    fitting, held_out = (
        {origin for origin, _ in part.entries} for part in Corpus(entries).split(np.random.default_rng(0))
    )
    assert (len(fitting), len(held_out), fitting & held_out) == (36, 4, set())
