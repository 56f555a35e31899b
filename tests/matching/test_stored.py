"""Users keep templates and galleries for years. These files, of rendered eyes, and their distances never change."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from irispbt import Boundary, Ellipse, Gallery, compare
from irispbt.matching import gallery
from irispbt.matching.encoding import make_template
from irispbt.matching.template import read_template

STORED = Path(__file__).parents[1] / "fixtures/templates-1"


def stored(name):
    return (STORED / f"{name}.template").read_bytes()


@pytest.mark.parametrize("pair", list(csv.DictReader((STORED / "distances.csv").read_text().splitlines())))
def test_stored_templates_and_galleries_keep_their_distances(pair):
    first, second, distance = pair["first"], pair["second"], pytest.approx(float(pair["distance"]), rel=1e-12)
    comparison = compare(stored(first), stored(second))
    assert (comparison.distance, comparison.rotation) == (distance, float(pair["rotation"]))
    assert comparison.match == (first[0] == second[0])
    found = Gallery.load(STORED / "five.gallery").search(stored(first))
    assert {candidate.key: candidate.distance for candidate in found}[second] == distance


def test_a_stored_gallerys_short_codes_still_screen(monkeypatch):
    monkeypatch.setattr(gallery, "SCREENED_ABOVE", 0)
    found = Gallery.load(STORED / "five.gallery").search(stored("a"), top=3)
    assert [candidate.key for candidate in found] == ["a", "a-rolled", "a-half-shut"]


def test_a_stored_eye_is_encoded_as_it_was():
    grey, mask = (cv2.imread(str(STORED / name), cv2.IMREAD_GRAYSCALE) for name in ("a.png", "a-mask.png"))
    edges = [Boundary(*edge[:3], Ellipse(*edge)) for edge in json.loads((STORED / "a-ellipses.json").read_text())]
    changed = read_template(make_template(grey, mask > 0, *edges)) ^ read_template(stored("a"))
    assert np.bitwise_count(changed).sum() < 0.01 * 64 * changed.size  # OpenCV's rounding varies between versions
