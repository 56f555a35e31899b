import numpy as np
import pytest

from irispbt.geometry import Circle, Eyelids, Parabola
from irispbt.training.rendering import paste_occluders

NO_LIDS = Eyelids(None, None)


@pytest.mark.parametrize("eyelids", [NO_LIDS, Eyelids(Parabola(0.003, 150, 60), None)])
def test_the_covered_pixels_are_the_ones_that_changed(eyelids):
    grey = np.full((240, 320), 120, np.uint8)
    darker = brighter = 0
    for seed in range(8):
        pasted, covered = paste_occluders(grey, Circle(160, 120, 80), eyelids, np.random.default_rng(seed))
        change = pasted.astype(int) - 120
        assert np.mean(np.abs(change[covered]) > 15) > 0.95
        assert np.abs(change[~covered]).max() < 45
        darker, brighter = darker + (change < -40).sum(), brighter + (change > 80).sum()
    assert darker > 500
    assert brighter > 200
    assert (grey == 120).all()


@pytest.mark.parametrize("x", [-500, 900])
def test_an_iris_outside_the_frame_gets_nothing(x):
    grey = np.full((60, 80), 120, np.uint8)
    pasted, covered = paste_occluders(grey, Circle(x, 30, 40), NO_LIDS, np.random.default_rng(0))
    assert np.array_equal(pasted, grey)
    assert not covered.any()
