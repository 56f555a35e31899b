"""The camera here looks through a mesh, which no bundled model has seen."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.speed.server import serving
from irispbt.cli import main
from irispbt.datasets.coco import read_coco, write_coco
from irispbt.datasets.entries import Entry
from irispbt.datasets.labels_csv import Row
from irispbt.evaluation.figures import Evaluation
from irispbt.evaluation.held_out import losses
from irispbt.evaluation.image_scores import ImageScore
from irispbt.geometry import Ellipse
from irispbt.labelling.guessing import Guess, as_draft
from irispbt.model.file import load_model, save_model
from irispbt.training.adaptation import EFFORTS
from irispbt.training.lessons import gather_lessons
from irispbt.training.rendering import render_eye
from tests.batch.commands import write
from tests.formats.files import saved

GUIDE = Path(__file__).parents[2] / "docs/your-own-camera.md"
MESH = (np.indices((180, 240)) % 22 < 5).any(axis=0)


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


def capture(folder, seeds, labelled=False):
    eyes = {f"{seed}.png": render_eye(seed, (240, 180), iris_radius=42 + seed % 9) for seed in seeds}
    write({f"{folder}/images/{name}": saved(eye.grey * ~MESH) for name, eye in eyes.items()})
    write({f"{folder}/regions/{name}": saved(eye.region) for name, eye in eyes.items() if labelled})
    return eyes


def correct_as_a_person_would(drafts, eyes):
    corrected = {}
    for name, draft in read_coco(drafts.read_bytes(), ""):
        pupil, iris = (Ellipse(one.x, one.y, one.radius, one.radius, 0) for one in (eyes[name].pupil, eyes[name].iris))
        corrected[name] = as_draft(Guess(pupil, iris, eyes[name].eyelids, 1), draft.size)
    drafts.with_name("instances_default.json").write_bytes(write_coco(corrected))


def test_the_guide_from_captures_to_a_served_model(monkeypatch):
    monkeypatch.setitem(EFFORTS, "usual", replace(EFFORTS["usual"], rendered=150, views=400))
    eyes, _ = capture("my-camera", range(48)), capture("new-captures", range(100, 120), labelled=True)
    label, adapt, evaluate, serve = (shlex.split(line) for line in re.findall(r"```sh\n(.*)\n", GUIDE.read_text()))
    assert "40 images" in run(label[1:]).stdout
    correct_as_a_person_would(Path("my-camera/annotations/drafts.json"), eyes)
    adapted = run(adapt[1:])
    assert adapted.exit_code == 0, adapted.output
    assert all(words in adapted.output for words in ("my-camera, before", "rendered, after", "(model-labelled)"))
    assert run(evaluate[1:]).exit_code == 0
    before, after = (json.loads(line) for line in run([*evaluate[1:], "--json", "--no-plots"]).stdout.splitlines())
    assert (before["f1"] < 60, after["f1"] > 85) == (True, True), (before, after)

    old, new = load_model(), load_model("my-camera.npz")
    assert all(np.array_equal(tree.votes, new.colour.trees[stage].votes) for stage, tree in old.colour.trees.items())
    assert serve[1:] == ["irispbt", "serve"]
    with serving(**dict([serve[0].split("=")])) as server:
        reply = server.ask("POST", "/segment", Path("new-captures/images/100.png").read_bytes())
    assert json.loads(reply)["model"] == new.identity


def test_a_worse_model_is_written_only_when_told(monkeypatch):
    def spoil(model, *_):
        region = model.grey.trees["region"]
        trees = {**model.grey.trees, "region": replace(region, votes=-region.votes)}
        return replace(model, grey=replace(model.grey, trees=trees))

    monkeypatch.setattr("irispbt.cli.adapt.adapt_model", spoil)
    capture("d", range(5), labelled=True)
    save_model(load_model(), Path("m.npz"))
    before, refused = Path("m.npz").read_bytes(), run("adapt d --out m.npz --preset tiny")
    assert (refused.exit_code, "on rendered, f1 fell" in refused.stderr) == (1, True)
    assert Path("m.npz").read_bytes() == before
    assert run("adapt d --out m.npz --preset tiny --even-if-worse").exit_code == 0
    assert load_model("m.npz").name == "m"


def test_the_released_model_can_be_adapted_and_the_same_seed_gives_the_same_file(released_model):
    capture("d", range(8), labelled=True)
    for out in "ab":
        assert run(f"adapt d --out {out} --name m --base {released_model} --preset tiny --even-if-worse").exit_code == 0
    assert load_model("a").digest == load_model("b").digest
    assert len(load_model("a").grey.trees["pupil"].votes) > len(load_model(released_model).grey.trees["pupil"].votes)


def test_only_a_model_is_replaced():
    write({"d/images/a.png": b"", "d/labels.csv": b"image\n"})
    assert "is not a model" in run("adapt d --out d/labels.csv").stderr


def test_no_image_of_a_held_out_subject_is_learned_from():
    capture("d", range(15), labelled=True)
    entries = [
        Entry("d", str(n), Path(f"d/images/{n}.png"), Row(subject=str(n % 5)), Path(f"d/regions/{n}.png"))
        for n in range(15)
    ]
    lessons = gather_lessons(entries[:10] + [replace(entry, region=None) for entry in entries[10:]], 0, seed=0)
    [held] = {sample.subject for sample in lessons.held_out}
    assert (len(lessons.labelled), len(lessons.unlabelled)) == (8, 4)
    assert held not in {sample.subject for sample in lessons.labelled + lessons.unlabelled}


@pytest.mark.parametrize(
    ("group", "figure", "after", "is_worse"),
    [
        ("mine", "f1", 49.9, True),
        ("mine", "f1", 50, False),
        ("rendered", "f1", 48.1, False),
        ("rendered", "f1", 47.9, True),
        ("no iris", "answered", 52.9, False),
        ("no iris", "answered", 53.1, True),
    ],
)
def test_what_counts_as_worse(group, figure, after, is_worse):
    scores = [ImageScore(figure == "f1", *[None] * 9)]
    old, new = ({group: Evaluation(scores, {figure: value}, {})} for value in (50, after))
    assert bool(list(losses(old, new, "rendered"))) == is_worse
