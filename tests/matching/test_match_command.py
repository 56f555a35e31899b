import csv
from pathlib import Path

import pytest
from click.testing import CliRunner

from irispbt import compare
from irispbt.batch import tiles
from irispbt.cli import main
from irispbt.matching.template import EMPTY
from irispbt.training.rendering import render_eye
from tests.batch.commands import FORKS, run, write
from tests.formats.files import record_2011, saved
from tests.matching.eyes import again, stranger

pytestmark = FORKS


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def images():
    shots = (2, 0), (2, 9), (3, 0)
    return [saved(render_eye(seed, (320, 240), iris_radius=70, roll=roll).grey) for seed, roll in shots]


def match(arguments="in --out pairs.csv"):
    return CliRunner().invoke(main, ["match", *arguments.split()], catch_exceptions=False)


def pairs(path="pairs.csv"):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return {(row["first"], row["second"]): float(row["distance"]) for row in csv.DictReader(file)}


def test_it_lists_the_files_of_one_eye_and_names_those_it_could_not_check(images, segmenter):
    write({"in/a.png": images[0], "in/sub/b.png": images[1], "in/c.png": images[2]})
    write({"in/notes.txt": b"notes", "in/shut.template": EMPTY, "in/cut.template": stranger(0)[:-1]})
    done, mates = match("in in/a.png --out pairs.csv"), (segmenter.segment(image).template for image in images[:2])
    assert done.exit_code == 0
    assert pairs() == {("in/a.png", "in/sub/b.png"): compare(*mates).distance}
    assert "Eyes compared: 3. Not checked: 3." in done.stdout
    assert all(name in done.stderr for name in ("notes.txt", "shut.template", "cut.template"))


def test_a_batchs_templates_match_as_their_images_do(images):
    write({f"in/{number}.png": image for number, image in enumerate(images)})
    assert run("in --out out --include template").exit_code == match().exit_code == 0
    match("out/templates --out again.csv")
    distance = pairs()["in/0.png", "in/1.png"]
    assert pairs("again.csv") == {("out/templates/0.template", "out/templates/1.template"): distance}


def test_two_records_are_one_pair_and_a_record_is_not_its_own(images):
    eyes = [(1, image) for image in images]
    write({"in/a.iso": record_2011(eyes), "in/b.iso": record_2011(eyes[1:])})
    match()
    assert Path("pairs.csv").read_text().count("\n") == 2
    assert list(pairs()) == [("in/a.iso", "in/b.iso")]


@pytest.mark.parametrize(("rows", "screened_above"), [(512, 1000), (7, 1000), (7, 0), (1, 0)])
def test_the_pairs_are_the_same_however_the_work_is_cut(rows, screened_above, monkeypatch):
    monkeypatch.setattr(tiles, "BLOCK_ROWS", rows)
    monkeypatch.setattr(tiles, "SCREENED_ABOVE", screened_above)
    for n in range(15):
        write({f"in/{n:02}": stranger(n), f"in/{14 - n:02}b": again(stranger(n), 2 * n - 14)})
    match()
    assert set(pairs()) == {tuple(sorted([f"in/{n:02}", f"in/{14 - n:02}b"])) for n in range(15)}


def test_names_stay_text_and_stay_paths():
    write({"=1+1": stranger(0), 'Zoë, "a"\r\n': stranger(0)})
    match(". --out pairs.csv")
    assert list(pairs()) == [("./=1+1", './Zoë, "a"\r\n')]


def test_it_replaces_only_its_own_file_and_only_when_told():
    write({"in/a": stranger(0), "in/b": stranger(0)})
    assert match("in --out in/pairs.csv").exit_code == 0
    write({"in/c": stranger(0)})
    assert "--overwrite" in match("in --out in/pairs.csv").stderr
    assert len(pairs("in/pairs.csv")) == 1
    assert "Not checked: 0" in match("in --out in/pairs.csv --overwrite").stdout
    assert len(pairs("in/pairs.csv")) == 3
    assert match("in --out in/a --overwrite").exit_code == 1
    assert Path("in/a").read_bytes() == stranger(0)


@pytest.mark.parametrize("options", ["", "--false-match-rate 2", "--model missing.npz"])
def test_a_run_that_compares_nothing_fails_and_writes_nothing(options):
    write({"in/notes.txt": b"notes"})
    assert match(f"in --out pairs.csv {options}").exit_code == 1
    assert [path.name for path in Path().iterdir()] == ["in"]
