"""A model's file: a NumPy archive of fixed-width arrays, with a JSON header and no pickle."""

import hashlib
import io
import json
import os
import tempfile
import zipfile
import zlib
from dataclasses import asdict, fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from irispbt.errors import ModelError
from irispbt.model import format_2
from irispbt.model.description import Description
from irispbt.model.forests import Forest, Model, check_model
from irispbt.model.names import ScoreInput
from irispbt.model.score import ScoreTree
from irispbt.pbt.tree import Tree

FORMAT = 3
BUNDLED_MODEL = Path(str(files("irispbt.models"))) / "iris.npz"
RENDERED_MODEL = BUNDLED_MODEL.with_name("rendered.npz")
_BY_NAME = {"default": BUNDLED_MODEL, "rendered": RENDERED_MODEL}
_ARRAYS = [field.name for field in fields(Tree) if field.name != "carries_margin"]
_SCORE_ARRAYS = [field.name for field in fields(ScoreTree) if field.name != "inputs"]
_DESCRIPTION = TypeAdapter(Description)
_SCORE_INPUTS = TypeAdapter(tuple[ScoreInput, ...])


def save_model(model: Model, path: Path) -> Model:
    """Replace the file in one step, so that a failure leaves the old one whole. Returns the model with its digest."""
    header: dict[str, Any] = {"format": FORMAT, "name": model.name, "forests": {}}
    arrays: dict[str, Any] = {}
    for kind, forest in (("grey", model.grey), ("colour", model.colour)):
        if forest:
            margins = {stage: tree.carries_margin for stage, tree in forest.trees.items()}
            description = json.loads(json.dumps(asdict(forest.description)), parse_float=_plainest_number)
            header["forests"][kind] = {"description": description, "carries_margin": margins}
            for stage, tree in forest.trees.items():
                arrays |= {f"{kind}_{stage}_{name}": getattr(tree, name) for name in _ARRAYS}
    if model.score:
        header["score"] = {"inputs": model.score.inputs}
        arrays |= {f"score_{name}": getattr(model.score, name) for name in _SCORE_ARRAYS}
    digest = _digest(header, arrays)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".irispbt-") as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            np.savez_compressed(file, header=np.array(json.dumps(header | {"sha256": digest})), **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return replace(model, digest=digest)


def load_model(path: str | os.PathLike[str] = BUNDLED_MODEL) -> Model:
    """Read a model and check all of it: the kernels trust its indices. The bundled ones may be named by a word."""
    if os.fspath(path) in _BY_NAME and not Path(path).is_file():
        path = _BY_NAME[os.fspath(path)]
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {Path(name).stem: _read_array(archive, name) for name in archive.namelist()}
        header = json.loads(arrays.pop("header").item())
        if header["format"] not in (2, FORMAT):
            raise ModelError(f"The model {path} has format {header['format']!r}, not 2 or {FORMAT}. Upgrade irispbt.")
        if (digest := header.pop("sha256")) != _digest(header, arrays):
            raise ValueError("its content does not match its checksum")
        if header["format"] == 2:
            header, arrays = format_2.as_format_3(header, arrays)
        forests = {kind: _assemble(kind, entry, arrays) for kind, entry in header["forests"].items()}
        score = _assemble_score(header["score"], arrays) if "score" in header else None
        check_model(model := Model(str(header["name"]), **forests, score=score, digest=digest))
    except OSError as error:
        raise ModelError(f"The model {path} cannot be read: {error.strerror or error}.") from error
    except ValidationError as error:  # its checksum was right, so this is how it was written
        fault = error.errors()[0]
        raise ModelError(
            f"The model {path} asks for what this version cannot do ({'.'.join(map(str, fault['loc']))}: "
            f"{fault['msg']}). Upgrade irispbt."
        ) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, TypeError) as error:
        raise ModelError(f"The model {path} is damaged, or is not an irispbt model ({error}).") from error
    return model


def _plainest_number(text: str) -> float:
    """Loading turns 0 into 0.0. Writing both as 0 lets a loaded model be saved as the very same file."""
    return int(number) if (number := float(text)).is_integer() else number


def _read_array(archive: zipfile.ZipFile, name: str) -> Any:
    # Read whole first, so that the archive's checksum is tested before NumPy parses anything.
    return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)


def _digest(header: dict[str, Any], arrays: dict[str, Any]) -> str:
    content = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        content.update(name.encode() + array.tobytes())
    return content.hexdigest()


def _assemble(kind: str, entry: dict[str, Any], arrays: dict[str, Any]) -> Forest:
    trees = {
        stage: Tree(**{name: arrays[f"{kind}_{stage}_{name}"] for name in _ARRAYS}, carries_margin=bool(carries))
        for stage, carries in entry["carries_margin"].items()
    }
    return Forest(_DESCRIPTION.validate_python(entry["description"]), trees)


def _assemble_score(entry: dict[str, Any], arrays: dict[str, Any]) -> ScoreTree:
    inputs = _SCORE_INPUTS.validate_python(entry["inputs"])
    return ScoreTree(inputs, **{name: arrays[f"score_{name}"] for name in _SCORE_ARRAYS})
