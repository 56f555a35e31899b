import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from irispbt import BadRequestError, Candidate, DataError, Gallery, compare
from irispbt.matching import gallery_file
from irispbt.matching.codes import Codes
from irispbt.matching.screening import PASS_MARK, SCREENED_ABOVE
from irispbt.matching.template import EMPTY, read_template, write_template
from irispbt.matching.thresholds import search_threshold, threshold
from tests.matching.eyes import again, rendered, stranger


def gallery_of(count):
    gallery = Gallery()
    for number in range(count):
        gallery.add(str(number), stranger(number))
    return gallery


def matches(gallery, template, **options):
    return [candidate.key for candidate in gallery.search(template, **options) if candidate.match]


@pytest.fixture(scope="module")
def large():
    return gallery_of(2 * SCREENED_ABOVE)


@pytest.fixture(params=["read", "mapped"])
def path(request, tmp_path, monkeypatch):
    if request.param == "mapped":
        monkeypatch.setattr(gallery_file, "_MAPPED_ABOVE", 0)
    return tmp_path / "eyes.gallery"


def test_a_search_of_everything_gives_each_comparison_closest_first(large):
    probe = again(stranger(7))
    distances = sorted((compare(probe, stranger(number)).distance, str(number)) for number in range(len(large)))
    assert large.search(probe, top=len(large)) == [Candidate(key, distance, key == "7") for distance, key in distances]


@pytest.mark.parametrize("rays", [-15, -4, 0, 1, 15])
def test_screening_keeps_the_mate_at_any_roll(large, rays):
    mate = rendered(1)
    large.add("mate", mate)
    found = large.search(again(mate, rays))
    large.remove("mate")
    assert [candidate.match for candidate in found] == [True] + 9 * [False]
    assert found[0].key == "mate"


def test_screening_passes_mates_and_few_strangers():
    enrolled, probes = (Codes.of([rendered(seed, roll=roll) for seed in range(12)]) for roll in (-4, 9))
    passed = probes.screen(enrolled) >= PASS_MARK
    assert passed.diagonal().all()
    assert passed[~np.eye(12, dtype=bool)].mean() < 0.2


def test_the_threshold_tightens_as_the_gallery_grows(large):
    code = read_template(again(stranger(0)))
    weaker = (write_template(code * (np.arange(256) < rays)) for rays in range(256))
    limit = search_threshold(1e-60, len(large))
    probe = next(probe for probe in weaker if limit < compare(probe, stranger(0)).distance <= threshold(1e-60))
    assert matches(gallery_of(1), probe, false_match_rate=1e-60) == ["0"]
    assert matches(large, probe, false_match_rate=1e-60) == []


def test_keys_are_added_and_removed_once():
    gallery = gallery_of(3)
    for key, template in (("1", stranger(9)), (4, stranger(9)), ("new", b"not a template")):
        with pytest.raises(BadRequestError):
            gallery.add(key, template)
    gallery.remove("1")
    with pytest.raises(BadRequestError, match="no key '1'"):
        gallery.remove("1")
    assert (len(gallery), "1" in gallery, "2" in gallery) == (2, False, True)
    assert sorted(candidate.key for candidate in gallery.search(stranger(1))) == ["0", "2"]
    gallery.add("1", stranger(9))
    assert (matches(gallery, stranger(9)), matches(gallery, stranger(1))) == (["1"], [])


def test_searches_that_find_nothing(large):
    assert Gallery().search(stranger(0)) == large.search(stranger(0), top=0) == []
    assert matches(large, EMPTY) == []
    with pytest.raises(BadRequestError, match="top"):
        large.search(stranger(0), top=-1)


def test_threads_share_a_gallery():
    gallery = Gallery()

    def enroll(number):
        gallery.add(str(number), stranger(number))
        found = matches(gallery, stranger(number))
        if number % 2:
            gallery.remove(str(number))
        return found

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(enroll, range(200))) == [[str(number)] for number in range(200)]
    assert len(gallery) == 100


def test_a_loaded_gallery_is_changed_and_saved_over_its_own_file(path):
    gallery_of(70).save(path)
    gallery, before = Gallery.load(path), path.read_bytes()
    assert gallery.search(stranger(3), top=70) == gallery_of(70).search(stranger(3), top=70)
    added = {"": 100, 'Zoë, "left"\n': 101, "\0\udcff": 102}
    gallery.remove("3")
    for key, number in added.items():
        gallery.add(key, stranger(number))
    assert path.read_bytes() == before
    gallery.save(path)
    for same in (gallery, Gallery.load(path)):
        assert (len(same), matches(same, stranger(3))) == (72, [])
        assert all(matches(same, stranger(number)) == [key] for key, number in (added | {"69": 69}).items())
    assert read_template(stranger(3)).tobytes() in before
    assert read_template(stranger(3)).tobytes() not in path.read_bytes()


def test_an_empty_gallery_is_saved(path):
    gallery = gallery_of(1)
    gallery.remove("0")
    gallery.save(path)
    assert Gallery.load(path).search(stranger(0)) == []


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    gallery_of(2).save(path)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="space"):
        gallery_of(3).save(path)
    assert len(Gallery.load(path)) == 2
    assert list(path.parent.iterdir()) == [path]


def test_a_new_file_is_private_and_an_old_one_keeps_its_mode_and_links(path):
    gallery_of(1).save(path)
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o640)
    (link := path.with_name("link")).symlink_to(path)
    gallery_of(2).save(link)
    assert (path.stat().st_mode & 0o777, len(Gallery.load(path))) == (0o640, 2)


def test_a_damaged_or_foreign_file_is_refused(path):
    gallery_of(2).save(path)
    whole = path.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (48, 55, 100, 8300, -15, -3)]
    refusals = dict.fromkeys([whole[:30], whole[:5000], whole[:-1], *flipped], "damaged")
    refusals |= {stranger(0): "not an", whole.replace(b"/1\n", b"/2\n", 1): "irispbt-gallery/2"}
    for data, message in refusals.items():
        path.write_bytes(data)
        with pytest.raises(DataError, match=f"gallery (is|is of the format) {message}"):
            Gallery.load(path, verify=True)
