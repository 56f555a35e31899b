"""One input file to its output files and its lines of results.jsonl. This runs in the worker processes."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cv2

from irispbt.batch.planning import Job
from irispbt.errors import IrisError
from irispbt.formats.captures import read_file
from irispbt.formats.images import encode_png
from irispbt.formats.kinds import Kind
from irispbt.formats.records import RecordImage, is_record, read_record
from irispbt.outputs.options import Convention
from irispbt.outputs.table import chosen
from irispbt.quality.verdict import Thresholds
from irispbt.replies import summarize
from irispbt.segmenter import Segmenter
from irispbt.wire import Cause, Options, OptionsUsed

Line = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    out: Path
    model: Path | None
    thresholds: Thresholds
    kind: Kind | None
    include: tuple[str, ...]
    convention: Convention


@cache
def load_segmenter(settings: Settings) -> Segmenter:
    """Once in each process. A forked worker inherits its parent's, kernels and all."""
    cv2.setNumThreads(1)
    segmenter = Segmenter(settings.model, thresholds=settings.thresholds)
    segmenter.warm_up()
    return segmenter


def segment_file(job: Job, settings: Settings) -> list[Line]:
    """A line for the file, or for each image of a record."""
    about = {"file": str(job.file)}
    try:
        data = read_file(job.file)
        images = read_record(data) if is_record(data) else None
    except IrisError as error:
        return [about | _problem(error)]
    if images is None:
        return [about | _segment_image(data, job.name, settings)]
    lines = []
    for number, image in enumerate(images, 1):
        name = job.name if len(images) == 1 else f"{job.name}/{number}-{image.eye}"
        lines.append(about | {"eye": image.eye} | _segment_image(image, name, settings))
    return lines


def _segment_image(image: bytes | RecordImage, name: str, settings: Settings) -> Line:
    options = Options(include=list(settings.include), convention=settings.convention)
    outputs: dict[str, str] = {}
    try:
        result = load_segmenter(settings).segment(image, settings.kind)
        line = summarize(result).as_dict() | OptionsUsed.of(options).as_dict()
        for output in chosen(options.include):
            path, value = f"{output.folder}/{name}{output.suffix}", output.of(result, options)
            _write_whole(settings.out / path, value if isinstance(value, bytes) else encode_png(value))
            outputs[output.name] = path
    except Exception as error:  # whatever goes wrong with one image, the rest go on
        return _problem(error) | {"outputs": outputs}
    return {"outputs": outputs} | line


def _problem(error: Exception) -> Line:
    return {"outputs": {}, "problem": Cause.of(error).as_dict()}


def _write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.part")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise
