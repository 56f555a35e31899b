import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from irispbt.errors import ModelError
from irispbt.model.file import BUNDLED_MODEL, load_model, save_model
from irispbt.pbt.planes import SMALL_PLANES
from irispbt.segmentation.pipeline import segment

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "released-0.1.0" / "iris.npz"


def rewrite(path, change):
    with np.load(FORMAT_2) as archive:
        arrays = dict(archive)
    change(arrays)
    np.savez(path, **arrays)
    return path


def test_the_bundled_model_is_small():
    assert BUNDLED_MODEL.stat().st_size < 5_000_000


def with_views(model, **views):
    description = replace(model.grey.description, views=replace(model.grey.description.views, **views))
    return replace(model, grey=replace(model.grey, description=description))


def test_format_2_saved_as_format_3_segments_alike(tmp_path, eye):
    model = load_model(FORMAT_2)
    saved = save_model(model, tmp_path / "copy")
    copy = load_model(tmp_path / "copy")
    assert copy.identity == saved.identity != model.identity
    then, now = segment(eye.grey, model), segment(eye.grey, copy)
    assert (now.iris, now.confidence, now.side) == (then.iris, then.confidence, "unknown")
    np.testing.assert_array_equal(now.mask, then.mask)


def test_another_grid_is_another_model(tmp_path, eye):
    model = save_model(load_model(FORMAT_2), tmp_path / "model.npz")
    save_model(
        with_views(model, frame=replace(model.grey.description.views.frame, iris_radius=50)), tmp_path / "finer.npz"
    )
    finer = load_model(tmp_path / "finer.npz")
    assert finer.identity != model.identity
    assert segment(eye.grey, finer).region.sum() != segment(eye.grey, model).region.sum()


def test_planes_are_found_by_name_wherever_a_model_puts_them(eye):
    model = load_model(FORMAT_2)
    view, tree = model.grey.description.views.close_up, model.grey.trees["occluder"]
    shuffled = replace(view, planes=view.planes[:7] + view.planes[:6:-1])
    boxes = tree.boxes.copy()
    boxes[..., 0] = np.array([shuffled.index[name] for name in view.planes])[boxes[..., 0]]
    moved = with_views(model, close_up=shuffled)
    moved = replace(moved, grey=replace(moved.grey, trees={**model.grey.trees, "occluder": replace(tree, boxes=boxes)}))
    np.testing.assert_array_equal(segment(eye.grey, moved).mask, segment(eye.grey, model).mask)


@pytest.mark.parametrize(
    ("view", "field", "value", "words"),
    [
        ("detector", "planes", [*SMALL_PLANES, "ultraviolet"], "'ultraviolet' is unknown"),
        ("detector", "planes", [*SMALL_PLANES, "redness"], "'redness' is unknown"),
        ("close_up", "planes", SMALL_PLANES, "needs is missing"),
        ("close_up", "crop", 64, "no samples"),
        ("pupil", "toned_rows", (10, 90), "lie outside"),
        ("frame", "iris_radius", 10_000, "iris_radius"),
    ],
)
def test_a_well_signed_model_that_asks_for_the_impossible_is_refused(tmp_path, view, field, value, words):
    model = load_model(FORMAT_2)
    vars(getattr(model.grey.description.views, view))[field] = value
    save_model(model, tmp_path / "forged.npz")
    with pytest.raises(ModelError, match=words):
        load_model(tmp_path / "forged.npz")


def test_a_failed_save_leaves_the_old_model_whole(tmp_path, monkeypatch):
    def interrupted(file, **arrays):
        file.write(b"half a model")
        raise KeyboardInterrupt

    path = tmp_path / "model.npz"
    path.write_bytes(FORMAT_2.read_bytes())
    monkeypatch.setattr(np, "savez_compressed", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_model(load_model(path), path)
    assert path.read_bytes() == FORMAT_2.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"absent\.npz cannot be read"):
        load_model(tmp_path / "absent.npz")


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_model_is_named(tmp_path, share):
    data = FORMAT_2.read_bytes()
    (tmp_path / "cut.npz").write_bytes(data[: int(share * len(data))])
    with pytest.raises(ModelError, match=r"cut\.npz"):
        load_model(tmp_path / "cut.npz")


def test_a_changed_byte_is_refused_or_changes_nothing(tmp_path):
    data, identity, outcomes = FORMAT_2.read_bytes(), load_model(FORMAT_2).identity, []
    rng = np.random.default_rng(0)
    for place in [*rng.integers(len(data), size=60), *(len(data) - 1 - rng.integers(2500, size=60))]:
        (tmp_path / "changed.npz").write_bytes(data[:place] + bytes([data[place] ^ 0x15]) + data[place + 1 :])
        try:
            outcomes.append(load_model(tmp_path / "changed.npz").identity)
        except ModelError:
            outcomes.append("refused")
    assert {"refused"} <= set(outcomes) <= {"refused", identity}


def test_an_edited_array_fails_the_checksum(tmp_path):
    path = rewrite(tmp_path / "edited.npz", lambda arrays: arrays.update(pupil_votes=-arrays["pupil_votes"]))
    with pytest.raises(ModelError, match=r"edited\.npz.*checksum"):
        load_model(path)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = rewrite(tmp_path / "new.npz", lambda arrays: arrays.update(header=np.array(json.dumps({"format": 4}))))
    with pytest.raises(ModelError, match=r"new\.npz has format 4.*Upgrade"):
        load_model(path)


def test_a_pickle_is_never_loaded(tmp_path):
    path = rewrite(tmp_path / "pickled.npz", lambda arrays: arrays.update(header=np.array({}, object)))
    with pytest.raises(ModelError, match="allow_pickle"):
        load_model(path)


def test_a_well_signed_model_with_a_bad_index_is_refused(tmp_path):
    model = load_model(FORMAT_2)
    tree = replace(model.grey.trees["region"], boxes=model.grey.trees["region"].boxes * np.int16(3))
    save_model(
        replace(model, grey=replace(model.grey, trees={**model.grey.trees, "region": tree})), tmp_path / "forged.npz"
    )
    with pytest.raises(ModelError, match="outside its window"):
        load_model(tmp_path / "forged.npz")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda tree: {"inputs": ("aura", *tree.inputs[1:])}, "Upgrade irispbt"),
        (lambda tree: {"features": tree.features + len(tree.inputs)}, "does not name"),
        (lambda tree: {"votes": tree.votes[:, 1:]}, "wrong type or shape"),
    ],
)
def test_a_score_that_cannot_be_asked_is_refused(scored_model, tmp_path, change, words):
    model = load_model(scored_model)
    save_model(replace(model, score=replace(model.score, **change(model.score))), tmp_path / "model.npz")
    with pytest.raises(ModelError, match=words):
        load_model(tmp_path / "model.npz")
