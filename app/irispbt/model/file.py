"""A trained model and its file: a NumPy archive of fixed-width arrays, with a JSON header and no pickle."""

import hashlib
import io
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from irispbt.arrays import Floats
from irispbt.errors import ModelError
from irispbt.pbt.tree import Tree, check_tree
from irispbt.segmentation import detector, eyelids, limbus, occluders, pupil, region
from irispbt.segmentation.confidence import SIGNS
from irispbt.stage_names import EDGE_TREES

FORMAT = 2
BUNDLED_MODEL = Path(str(files("irispbt.models"))) / "iris.npz"
WINDOWS = {
    "detector": detector.WINDOW,
    "pupil": pupil.WINDOW,
    "limbus": limbus.WINDOW,
    "eyelid": eyelids.WINDOW,
    "region": region.WINDOW,
    "occluder": occluders.WINDOW,
}
_ARRAYS = [field.name for field in fields(Tree) if field.name != "carries_margin"]


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    trees: Mapping[str, Tree]
    thresholds: Mapping[str, float]
    """For each edge tree, the probability above which 99% of held-out candidates were true edges."""
    confidence_weights: Floats

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the whole content."""
        return _digest(self)

    @property
    def identity(self) -> str:
        return f"{self.name} {self.digest[:12]}"


def save_model(model: Model, path: Path) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    header = json.dumps(_header(model) | {"sha256": model.digest})
    members: dict[str, Any] = {"header": np.array(header), **_arrays(model)}
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".irispbt-") as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            np.savez_compressed(file, **members)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def load_model(path: str | os.PathLike[str] = BUNDLED_MODEL) -> Model:
    """Read a model and check all of it: the kernels trust its indices."""
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {Path(name).stem: _read_array(archive, name) for name in archive.namelist()}
        header = json.loads(arrays["header"].item())
        if header["format"] != FORMAT:
            raise ModelError(f"The model {path} has format {header['format']!r}, not {FORMAT}. Upgrade irispbt.")
        model = _assemble(header, arrays)
        if _digest(model) != header["sha256"]:
            raise ValueError("its content does not match its checksum")
        _check(model)
    except OSError as error:
        raise ModelError(f"The model {path} cannot be read: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, TypeError) as error:
        raise ModelError(f"The model {path} is damaged, or is not an irispbt model ({error}).") from error
    return model


def _read_array(archive: zipfile.ZipFile, name: str) -> Any:
    # Read whole first, so that the archive's checksum is tested before NumPy parses anything.
    return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)


def _digest(model: Model) -> str:
    content = hashlib.sha256(json.dumps(_header(model), sort_keys=True).encode())
    for name, array in sorted(_arrays(model).items()):
        content.update(name.encode() + array.tobytes())
    return content.hexdigest()


def _header(model: Model) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "name": model.name,
        "thresholds": dict(model.thresholds),
        "confidence_weights": model.confidence_weights.tolist(),
        "carries_margin": {stage: tree.carries_margin for stage, tree in model.trees.items()},
    }


def _arrays(model: Model) -> dict[str, Any]:
    return {f"{stage}_{name}": getattr(tree, name) for stage, tree in model.trees.items() for name in _ARRAYS}


def _assemble(header: dict[str, Any], arrays: dict[str, Any]) -> Model:
    trees = {
        stage: Tree(
            **{name: arrays[f"{stage}_{name}"] for name in _ARRAYS},
            carries_margin=bool(header["carries_margin"][stage]),
        )
        for stage in WINDOWS
    }
    thresholds = {stage: float(header["thresholds"][stage]) for stage in EDGE_TREES}
    return Model(str(header["name"]), trees, thresholds, np.array(header["confidence_weights"], np.float64))


def _check(model: Model) -> None:
    for stage, window in WINDOWS.items():
        check_tree(model.trees[stage], window.plane_count, window.reach)
    if model.confidence_weights.shape != (SIGNS,) or not np.isfinite(model.confidence_weights).all():
        raise ValueError("its confidence weights are not valid")
    if not all(0 <= threshold <= 1 for threshold in model.thresholds.values()):
        raise ValueError("a threshold is not between 0 and 1")
