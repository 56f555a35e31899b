import csv
import os
from pathlib import Path

import pytest

from irispbt.formats.spreadsheet import path_cell
from tests.batch.commands import FORKS, lines, run, write

pytestmark = FORKS


def rows(name="results.csv"):
    with Path("out", name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_line_is_a_flat_row(png):
    write({"in/Zoë.png": png, "in/notes.txt": b"notes"})
    run("in --out out --include region --threshold min_iris_radius=500")
    (good, bad), line = rows(), lines()[0]
    assert (good["file"], good["region"], good["issues"]) == ("in/Zoë.png", "regions/Zoë.png", "too_far")
    numbers = [float(good[name]) for name in ("iris_r", "pupil_x", "upper_lid_c", "score", "width")]
    expected = line["iris"]["radius"], line["pupil"]["x"], line["eyelids"]["upper"]["c"], line["quality"]["score"], 640
    assert numbers == list(expected)
    assert {name: cell for name, cell in bad.items() if cell} == {
        "file": "in/notes.txt",
        "problem": "unsupported_format",
    }
    assert Path("out/results.csv").read_bytes().startswith(b'\xef\xbb\xbf"file",')


@pytest.mark.parametrize("name", ["=1+1.png", "+1.png", "-1.png", "@a.png", "\t=1.png", "007", "1.5", "1/2", "TRUE"])
def test_a_name_that_a_spreadsheet_would_change_stays_text_and_stays_the_path(name):
    assert path_cell(name) == f"./{name}"


@pytest.mark.parametrize("name", ["001.png", "eyes/007", "/eyes/=1", "2024/a.jp2"])
def test_other_names_are_left_as_they_are(name):
    assert path_cell(name) == name


def test_awkward_names_reach_the_table_whole(png):
    write(dict.fromkeys(("=1+1.png", 'a;"b",\n.png', os.fsdecode(b"\xff.png")), png))
    assert run(". --out out").exit_code == 0
    assert [row["file"] for row in rows()] == ["./=1+1.png", 'a;"b",\n.png', "\\udcff.png"]


def test_a_table_that_is_not_as_we_wrote_it_is_never_replaced(png):
    write({"eye.png": png, "out/results.csv": b"theirs"})
    assert "results-2.csv" in run("eye.png --out out").stdout
    run("eye.png --out out --overwrite")
    assert len(rows("results-2.csv")) == 1
    write({"out/results-2.csv": b"edited"})
    run("eye.png --out out --resume")
    assert [Path("out", name).read_bytes() for name in ("results.csv", "results-2.csv")] == [b"theirs", b"edited"]
    assert len(rows("results-3.csv")) == 1
