"""One input file to its output files and its lines of results.jsonl. This runs in the worker processes."""

import os
import secrets
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import cv2

from irispbt.batch.planning import InputFile
from irispbt.errors import IrisError
from irispbt.formats.captures import read_file
from irispbt.formats.images import encode_png
from irispbt.formats.kinds import Kind
from irispbt.formats.records import RecordImage, is_record, read_record
from irispbt.ledger import JOURNALS, Line, append_lines, checksum
from irispbt.outputs.options import Convention
from irispbt.outputs.table import chosen
from irispbt.quality.thresholds import Profile, Thresholds
from irispbt.replies import summarize
from irispbt.segmenter import Segmenter
from irispbt.wire import Cause, Options, OptionsUsed


@dataclass(frozen=True)
class BatchOptions:
    out: Path
    model: Path | None
    thresholds: Thresholds
    kind: Kind | None
    include: tuple[str, ...]
    convention: Convention
    profile: Profile = "matching"


@cache
def load_segmenter(options: BatchOptions) -> Segmenter:
    """Once in each process. A forked worker inherits its parent's, kernels and all."""
    cv2.setNumThreads(1)
    segmenter = Segmenter(options.model, profile=options.profile, thresholds=options.thresholds)
    segmenter.warm_up()
    return segmenter


def segment_file(file: InputFile, options: BatchOptions) -> list[Line]:
    """A line for the file, or for each image of a record."""
    about = {"file": str(file.path)}
    try:
        data = read_file(file.path)
        images = read_record(data) if is_record(data) else None
    except IrisError as error:
        return [about | _problem(error)]
    if images is None:
        return [about | _segment_image(data, file.output_name, options)]
    lines = []
    for number, image in enumerate(images, 1):
        name = file.output_name if len(images) == 1 else f"{file.output_name}/{number}-{image.eye}"
        lines.append(about | {"eye": image.eye} | _segment_image(image, name, options))
    return lines


def _segment_image(image: bytes | RecordImage, name: str, options: BatchOptions) -> Line:
    wanted = Options(include=list(options.include), convention=options.convention)
    outputs: dict[str, str] = {}
    checksums: dict[str, str] = {}
    try:
        result = load_segmenter(options).segment(image, options.kind)
        line = summarize(result).as_dict() | OptionsUsed.of(wanted).as_dict()
        for output in chosen(wanted.include):
            path, value = f"{output.folder}/{name}{output.suffix}", output.of(result, wanted)
            data = value if isinstance(value, bytes) else encode_png(value)
            checksums[output.name] = _write_output(options.out, output.name, path, data)
            outputs[output.name] = path
    except Exception as error:  # whatever goes wrong with one image, the rest go on
        return _problem(error) | {"outputs": outputs, "sha256": checksums}
    return {"outputs": outputs, "sha256": checksums} | line


def _problem(error: Exception) -> Line:
    return {"outputs": {}, "sha256": {}, "problem": Cause.of(error).as_dict()}


def _write_output(out: Path, output: str, name: str, data: bytes) -> str:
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
