"""One eye's output files, and its line of results.jsonl."""

import os
import secrets
from functools import cache, lru_cache
from pathlib import Path

from irispbt.batch.options import BatchOptions
from irispbt.formats.images import encode_png
from irispbt.ledger import JOURNALS, Line, append_lines, checksum
from irispbt.outputs.table import chosen
from irispbt.replies import summarize
from irispbt.result import EyeResult
from irispbt.wire import Cause, Options, OptionsUsed


def write_outputs(eye: EyeResult, name: str, options: BatchOptions) -> Line:
    if (result := eye.result) is None:
        assert eye.problem is not None
        return problem_line(eye.problem)
    wanted = Options.model_validate(
        {name: getattr(options, name) for name in ("include", "convention", "record_kind", "max_bytes")}
    )
    outputs: dict[str, str] = {}
    checksums: dict[str, str] = {}
    try:
        line = summarize(result).as_dict() | OptionsUsed.of(wanted).as_dict()
        for output in chosen(wanted.include):
            path, value = f"{output.folder}/{name}{output.suffix}", output.of(result, wanted)
            data = value if isinstance(value, bytes) else encode_png(value)
            checksums[output.name] = _write_file(options.out, output.name, path, data)
            outputs[output.name] = path
    except Exception as error:
        return problem_line(error) | {"outputs": outputs, "sha256": checksums}
    return {"outputs": outputs, "sha256": checksums} | line


def problem_line(error: Exception) -> Line:
    return {"outputs": {}, "sha256": {}, "problem": Cause.of(error).as_dict()}


def _write_file(out: Path, output: str, name: str, data: bytes) -> str:
    """Returns its checksum. The journal comes first, so that no stop leaves a file that nothing lists."""
    worker, path, sha256 = _worker_id(os.getpid()), out / name, checksum(data)
    append_lines(out / JOURNALS / f"{worker}.jsonl", [{"outputs": {output: name}, "sha256": {output: sha256}}])
    _make_folder(path.parent)
    draft = path.with_name(f".{worker}.part")
    try:
        draft.write_bytes(data)
        if os.path.lexists(path):
            raise FileExistsError(f"{path} appeared during the run, and was left as it is.")
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
    return sha256


@lru_cache(maxsize=64)
def _make_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)


@cache
def _worker_id(pid: int) -> str:
    return f"{pid}{secrets.token_hex(4)}"  # machines that share a folder do not share their pids
