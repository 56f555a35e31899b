import numpy as np
import pytest

from irispbt import BadRequestError, Circle
from irispbt.outputs.unwrapping import unwrap
from irispbt.training.rendering import render_eye
from tests.outputs.labelled import result_of

PUPIL, IRIS = Circle(133.0, 125.0, 30.0), Circle(128.0, 128.0, 110.0)
Y, X = np.indices((256, 256), np.uint8)
EVERYWHERE = np.ones((256, 256), bool)


@pytest.mark.parametrize(
    ("convention", "shape", "first_row", "last_row", "degrees_per_column"),
    [
        ("usit", (64, 512), 0, 63 / 64, 360 / 512),
        ("osiris", (64, 512), 0, 63 / 64, -360 / 512),
        ("open-iris", (128, 512), 0, 1, 360 / 512),
    ],
)
def test_each_convention_samples_where_its_tool_does(convention, shape, first_row, last_row, degrees_per_column):
    # Unwrapping images whose greys are their own coordinates shows where each sample was taken.
    x, y = (unwrap(ramp, EVERYWHERE, PUPIL, IRIS, convention).image for ramp in (X, Y))
    assert x.shape == shape
    depth = np.linspace(first_row, last_row, shape[0])[:, None]
    angle = np.radians(degrees_per_column * np.arange(shape[1]))
    radius = 30 + 80 * depth
    np.testing.assert_allclose(x, 133 - 5 * depth + radius * np.cos(angle), atol=0.55)
    np.testing.assert_allclose(y, 125 + 3 * depth + radius * np.sin(angle), atol=0.55)


def test_masek_casts_rays_from_the_pupils_centre():
    pupil = Circle(148.0, 113.0, 30.0)
    x, y = (unwrap(ramp, EVERYWHERE, pupil, IRIS, "masek").image for ramp in (X, Y))
    assert x.shape == (20, 240)
    rays = np.exp(-2j * np.pi * np.arange(240) / 239)
    steps = np.arange(0, 200, 0.01)[:, None]
    reach = steps[(abs(148 + 113j + steps * rays - (128 + 128j)) < 110).sum(axis=0), 0]
    expected = 148 + 113j + (30 + (reach - 30) * np.arange(1, 21)[:, None] / 21) * rays
    np.testing.assert_allclose(x, expected.real, atol=0.55)
    np.testing.assert_allclose(y, expected.imag, atol=0.55)


@pytest.mark.parametrize(
    ("convention", "top_column", "usable"),
    [("usit", 384, True), ("osiris", 128, True), ("open-iris", 384, True), ("masek", 60, False)],
)
def test_the_mask_shows_the_upper_lid_in_the_conventions_sense(convention, top_column, usable):
    strip = unwrap(X, Y > 110, PUPIL, IRIS, convention)
    assert strip.convention == convention
    assert (strip.mask[:, top_column] != usable).all()
    assert (strip.mask[:, -top_column] == usable).all()


def test_what_is_outside_the_frame_is_not_usable():
    strip = unwrap(X[:, :200], EVERYWHERE[:, :200], PUPIL, IRIS, "usit")
    assert (strip.image[-1, 0], strip.mask[-1, 0], strip.mask[-1, 256]) == (0, False, True)


def test_a_very_wide_image_is_unwrapped():
    wide = np.pad(X, ((0, 0), (40_000, 0)))
    moved = (Circle(circle.x + 40_000, circle.y, circle.radius) for circle in (PUPIL, IRIS))
    expected = unwrap(X, EVERYWHERE, PUPIL, IRIS, "usit").image.astype(int)
    np.testing.assert_allclose(unwrap(wide, wide > 0, *moved, "usit").image, expected, atol=1)


def test_one_iris_gives_one_strip_at_any_size_and_dilation(eye):
    def texture(rendered):
        rows = result_of(rendered).normalized().image[8:32].astype(float)
        return (rows - rows.mean(axis=1, keepdims=True)).ravel()

    assert np.corrcoef(texture(eye), texture(render_eye(2, iris_radius=150, dilation=0.5)))[0, 1] > 0.7
    assert np.corrcoef(texture(eye), texture(render_eye(3)))[0, 1] < 0.4


def test_an_unknown_convention_names_the_known_ones(eye):
    with pytest.raises(BadRequestError, match="usit, osiris, open-iris, masek"):
        result_of(eye).normalized("daugman")
