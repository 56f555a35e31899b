import numpy as np
import pytest

from irispbt.training.rendering import render_samples


@pytest.fixture(scope="module")
def samples():
    return render_samples(60, seed=0)


def test_a_shorter_series_is_the_start_of_a_longer(samples):
    for first, again, other in zip(samples, render_samples(3, seed=0), render_samples(3, seed=1), strict=False):
        assert np.array_equal(first.grey, again.grey)
        assert not np.array_equal(first.grey, other.grey)


def test_some_eyes_are_closed_and_carry_no_labels(samples):
    closed = [sample for sample in samples if not sample.has_iris]
    assert 0 < len(closed) < len(samples) / 4
    assert all(sample.region is None and sample.iris is None for sample in closed)


def test_open_eyes_vary_and_have_their_pupil_inside_the_iris(samples):
    eyes = [sample for sample in samples if sample.has_iris]
    for eye in eyes:
        assert np.hypot(eye.pupil.x - eye.iris.x, eye.pupil.y - eye.iris.y) + eye.pupil.radius < eye.iris.radius
        assert eye.mask.any()
    assert np.ptp([eye.iris.radius for eye in eyes]) > 50
    assert np.ptp([eye.pupil.radius / eye.iris.radius for eye in eyes]) > 0.45
    assert len({eye.subject for eye in eyes}) == len(eyes)
