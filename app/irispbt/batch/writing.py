"""One eye's output files, and its line of results.jsonl."""

import os
import secrets
import threading
from collections import deque
from functools import cache
from pathlib import Path

from irispbt.batch.options import BatchOptions
from irispbt.formats.images import encode_png
from irispbt.ledger import JOURNALS, Line, append_lines, checksum, is_as_written, listed_files, read_lines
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
            checksums[output.name] = _write_file(options.working_folder / options.out, output.name, path, data)
            outputs[output.name] = path
    except Exception as error:
        return problem_line(error) | {"outputs": outputs, "sha256": checksums}
    return {"outputs": outputs, "sha256": checksums} | line


def problem_line(error: Exception) -> Line:
    return {"outputs": {}, "sha256": {}, "problem": Cause.of(error).as_dict()}


def _write_file(out: Path, output: str, name: str, data: bytes) -> str:
    """Returns its checksum. The journal comes first, so that no stop leaves a file that nothing lists."""
    worker, path, sha256 = _worker_id(os.getpid(), threading.get_ident()), out / name, checksum(data)
    append_lines(out / JOURNALS / f"{worker}.jsonl", [{"outputs": {output: name}, "sha256": {output: sha256}}])
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft(path, worker)
    try:
        draft.write_bytes(data)
        # The same file is there if a cluster's worker died after writing it, and its task is being done again.
        if os.path.lexists(path) and not is_as_written(path, sha256):
            raise FileExistsError(f"{name} appeared during the run, and was left as it is.")
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
    return sha256


def remove_drafts(out: Path) -> None:
    """A worker that died may have left one, of the last file in its journal."""
    for journal in (out / JOURNALS).glob("*.jsonl"):
        for line in deque(read_lines(journal), 1):
            for name, _ in listed_files(line):
                if os.path.lexists(draft := _draft(out / name, journal.stem)):
                    draft.unlink()


def _draft(path: Path, worker: str) -> Path:
    return path.with_name(f".{worker}.part")


@cache
def _worker_id(pid: int, thread: int) -> str:
    return secrets.token_hex(8)  # machines that share a folder do not share their pids
