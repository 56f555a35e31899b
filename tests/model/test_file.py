import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from irispbt.errors import ModelError
from irispbt.model.file import BUNDLED_MODEL, load_model, save_model

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "released-0.1.0" / "iris.npz"


def rewrite(path, change):
    with np.load(FORMAT_2) as archive:
        arrays = dict(archive)
    change(arrays)
    np.savez(path, **arrays)
    return path


def test_the_bundled_model_is_small():
    assert BUNDLED_MODEL.stat().st_size < 5_000_000


def test_saving_keeps_the_content(tmp_path):
    model = load_model(FORMAT_2)
    save_model(model, tmp_path / "copy")
    assert load_model(tmp_path / "copy").identity == model.identity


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
    path = rewrite(tmp_path / "new.npz", lambda arrays: arrays.update(header=np.array(json.dumps({"format": 3}))))
    with pytest.raises(ModelError, match=r"new\.npz has format 3.*Upgrade"):
        load_model(path)


def test_a_pickle_is_never_loaded(tmp_path):
    path = rewrite(tmp_path / "pickled.npz", lambda arrays: arrays.update(header=np.array({}, object)))
    with pytest.raises(ModelError, match="allow_pickle"):
        load_model(path)


def test_a_well_signed_model_with_a_bad_index_is_refused(tmp_path):
    model = load_model(FORMAT_2)
    tree = replace(model.trees["region"], boxes=model.trees["region"].boxes * np.int16(3))
    save_model(replace(model, trees={**model.trees, "region": tree}), tmp_path / "forged.npz")
    with pytest.raises(ModelError, match="outside its window"):
        load_model(tmp_path / "forged.npz")
