from dataclasses import replace

import cv2
import numpy as np
import pytest

from irispbt import Circle, Eyelids
from irispbt.outputs import overlay
from irispbt.outputs.iso_crop import crop, paint_surroundings
from irispbt.training.rendering import render_eye
from tests.outputs.labelled import distances, result_of


@pytest.mark.parametrize("centre", [(320, 240), (20, 240), (630, 240), (320, 10), (320, 470), (0, 0)])
def test_the_crop_centres_the_iris_and_pads_with_black(eye, centre):
    x, y = centre
    padded = np.pad(eye.grey, 200)
    expected = padded[200 + y - 120 : 200 + y + 120, 200 + x - 160 : 200 + x + 160]
    np.testing.assert_array_equal(crop(eye.grey, Circle(x - 0.5, y - 0.5, 100)), expected)


def test_paint_covers_lids_and_sclera_and_leaves_the_iris():
    eye = render_eye(2, upper_lid=0.6)
    painted = paint_surroundings(eye.grey, eye.iris, eye.eyelids)
    x, y, radius = round(eye.iris.x), round(eye.iris.y), eye.iris.radius
    assert painted[y - round(0.85 * radius), x] == painted[0, 0] == painted[-1, x] == 128
    assert painted[y, x - round(1.2 * radius)] == painted[y, x + round(1.2 * radius)] == 200
    inner = cv2.erode(eye.region.view(np.uint8), np.ones((15, 15), np.uint8)).view(bool)
    np.testing.assert_array_equal(painted[inner], eye.grey[inner])


def test_the_paints_edges_are_smooth_and_a_missing_lid_is_not_painted():
    black, iris = np.zeros((101, 101), np.uint8), Circle(50, 50, 40)
    painted = paint_surroundings(black, iris, Eyelids(None, None))
    assert (painted[distances(black.shape, iris) > 45] == 200).all()
    assert np.abs(np.diff(painted[50].astype(int))).max() < 70
    assert not black.any()


def test_the_masked_crop_is_the_crop_of_the_painted_image():
    eye = render_eye(2, iris_x=250.3, iris_y=270.8)
    expected = crop(paint_surroundings(eye.grey, eye.iris, eye.eyelids), eye.iris)
    np.testing.assert_array_equal(result_of(eye).cropped_masked[3:-3, 3:-3], expected[3:-3, 3:-3])


def test_the_overlay_shows_each_part_in_its_colour_and_place(eye):
    x, y = round(eye.iris.x), round(eye.iris.y)
    black = replace(eye, grey=0 * eye.grey, mask=eye.mask & (np.arange(640) < x))
    picture = result_of(black).overlay.astype(float)

    def hue_near(x, y):
        colour = picture[round(y) - 1 : round(y) + 2, round(x) - 1 : round(x) + 2].sum(axis=(0, 1))
        return colour / colour.sum()

    lid, lid_x = eye.eyelids.upper, x + 140
    for place, colour in [
        ((x - 80, y), overlay.USABLE),
        ((x + 80, y), overlay.DROPPED),
        ((lid_x, lid.a * (lid_x - lid.b) ** 2 + lid.c), overlay.LID),
        ((x, y - eye.iris.radius), overlay.LIMBUS),
        ((eye.pupil.x - eye.pupil.radius + 1.5, eye.pupil.y), overlay.PUPIL),
    ]:
        assert hue_near(*place) == pytest.approx(np.divide(colour, sum(colour)), abs=0.03)


def test_the_overlay_keeps_the_image_elsewhere_and_needs_no_lids(eye):
    picture = result_of(replace(eye, eyelids=Eyelids(None, None))).overlay
    outside = distances(eye.grey.shape, eye.iris) > eye.iris.radius + 4
    np.testing.assert_array_equal(picture[outside], np.dstack([eye.grey] * 3)[outside])
