import csv
import json
import runpy
import shutil

import cv2
import pytest
from click.testing import CliRunner

from irispbt import NoIrisError
from irispbt.cli import main
from irispbt.training.rendering import render_eye
from irispbt.training.rendering.folder import write_rendered_folder


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Thirty hard eyes under ten made-up subjects, so that every figure is reported and none is perfect."""
    folder = tmp_path_factory.mktemp("eyes")
    write_rendered_folder(folder, 30, seed=11, hard=True)
    header, *rows = (folder / "labels.csv").read_text().splitlines()
    rows = [f"{row},{number % 10},L" for number, row in enumerate(rows)]
    (folder / "labels.csv").write_text(
        "\n".join([header.replace("subject", "name").replace("eye", "side") + ",subject,eye", *rows])
    )
    return folder


def test_a_labelled_folder_gets_a_table_and_every_picture(folder, tmp_path):
    result = evaluate(folder, "--out", tmp_path)
    assert result.exit_code == 0, result.output
    header, row = (line.split() for line in result.stdout.splitlines()[:2])
    assert float(row[header.index("f1")]) > 50
    assert "recall at 99% precision is pupil" in result.stdout
    for name in ("precision-recall", "reliability", "det", "turned-away", "worst-cases"):
        assert cv2.imread(str(tmp_path / f"{name}.png")).std() > 10


def test_bare_images_get_only_a_contact_sheet_and_no_stale_plot(tmp_path):
    (tmp_path / "images").mkdir()
    cv2.imwrite(str(tmp_path / "images" / "closed.png"), render_eye(0, (320, 240), openness=0).grey)
    shutil.copy(tmp_path / "images" / "closed.png", tmp_path / "reliability.png")
    result = evaluate(tmp_path, "--json", "--out", tmp_path)
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout).keys() == {"set", "model", "images", "answered", "acceptable", "refusals"}
    assert [path.name for path in tmp_path.glob("*.png")] == ["worst-cases.png"]
    assert (tmp_path / "earlier-run-1/reliability.png").read_bytes() == (tmp_path / "images/closed.png").read_bytes()


@pytest.fixture
def bare(tmp_path, eye):
    (tmp_path / "bare/images").mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "bare/images/eye.png"), eye.grey)
    return tmp_path / "bare"


def test_a_picture_is_replaced_only_while_it_is_as_it_was_written(bare, tmp_path):
    out = tmp_path / "out"
    for _ in range(2):
        assert evaluate(bare, "--out", out).exit_code == 0
    assert list(out.rglob("*.png")) == [out / "worst-cases.png"]
    (out / "worst-cases.png").write_bytes(b"annotated")
    assert "earlier-run-1" in evaluate(bare, "--out", out).stdout
    assert (out / "earlier-run-1/worst-cases.png").read_bytes() == b"annotated"
    assert cv2.imread(str(out / "worst-cases.png")).std() > 10


@pytest.mark.parametrize("out", ["images", "images/pictures"])
def test_pictures_are_not_written_among_the_images(bare, out):
    assert evaluate(bare, "--out", bare / out).exit_code == 2
    assert [path.name for path in (bare / "images").iterdir()] == ["eye.png"]


def test_folders_of_the_same_name_stay_apart(bare, tmp_path):
    other = shutil.copytree(bare, tmp_path / "other/bare")
    shutil.copy(other / "images/eye.png", other / "images/again.png")
    sets = map(json.loads, evaluate(bare, other, "--json", "--no-plots").stdout.splitlines())
    assert [(found["set"], found["images"]) for found in sets] == [(str(bare), 1), (str(other), 2)]


def test_two_models_stand_side_by_side_and_each_image_has_a_row_for_each(folder, released_model, tmp_path):
    models = "--model", released_model, "--model", "rendered"
    old, new = map(json.loads, evaluate(folder, *models, "--json", "--no-plots", "--out", tmp_path).stdout.splitlines())
    assert (old["model"], new["model"], old["f1"] != new["f1"]) == (str(released_model), "rendered", True)
    with (tmp_path / "images.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["file"] for row in rows] == [str(path) for path in sorted((folder / "images").iterdir())] * 2
    for figures, own in ((old, rows[:30]), (new, rows[30:])):
        assert sum(float(row["f1"]) for row in own) / 30 == pytest.approx(figures["f1"], abs=0.01)


def test_without_plots_or_a_folder_for_them_nothing_is_written(bare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "1 of 1 images lack a label" in evaluate(bare, "--no-plots").stderr
    assert list(tmp_path.iterdir()) == [bare]


def test_a_missing_model_is_named(folder, tmp_path):
    result = evaluate(folder, "--model", tmp_path / "absent.npz")
    assert result.exit_code == 1
    assert "absent.npz" in result.output


def test_the_figures_agree_with_the_outside_scorer(folder, shared, segmenter):
    scorer = runpy.run_path(str(shared / "tools" / "score.py"))

    def answer(path):
        try:
            found = segmenter.segment(path)
        except NoIrisError:
            return None
        circles = ((circle.x, circle.y, circle.radius) for circle in (found.pupil, found.iris))
        lids = {name: lid and vars(lid) for name, lid in vars(found.eyelids).items()}
        return scorer["Answer"](*circles, found.mask, found.region, lids, found.quality.acceptable)

    theirs = scorer["score"](folder, answer)
    ours = json.loads(evaluate(folder, "--json", "--no-plots").stdout)
    assert {"eer", "located", "f1_worst5", "region_f1"} <= theirs.keys()
    del theirs["eer"], theirs["d_prime"]  # from a plain matcher of its own
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=0.011)
