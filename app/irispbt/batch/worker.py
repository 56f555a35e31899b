"""One input file to its eyes, and their lines of results.jsonl. This runs in the workers."""

import secrets
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path

from irispbt.arrays import Colour
from irispbt.batch.options import BatchOptions, load_segmenter
from irispbt.batch.writing import problem_line, write_outputs
from irispbt.best_frame import merit
from irispbt.errors import IrisError
from irispbt.formats.captures import Source, read_file
from irispbt.formats.limits import MAX_PIXELS
from irispbt.formats.records import is_record, read_record
from irispbt.formats.video import is_video, read_frames
from irispbt.geometry import Side
from irispbt.ledger import JOURNALS, Line, append_lines
from irispbt.result import EyeResult
from irispbt.segmenter import Segmenter


def segment_files(files: list[tuple[str, str]], options: BatchOptions) -> list[list[Line] | Path]:
    """Each is a path, and the name for its outputs."""
    load_segmenter(options.segmenter)  # a bad model is no file's fault
    return [_segment_file(file, name, options) for file, name in files]


def _segment_file(file: str, name: str, options: BatchOptions) -> list[Line] | Path:
    """A line for the file, or for each image of a record or each eye. A video's many lines are left in a file."""
    about, path = {"file": file}, options.working_folder / file
    if is_video(path):
        spool = options.working_folder / options.out / JOURNALS / f"{secrets.token_hex(8)}.frames"
        for line in _video_lines(path, name, options):
            append_lines(spool, [about | line])
        return spool
    try:
        eyes = _eyes_in(read_file(path), options)
    except Exception as error:  # whatever goes wrong with one file, the rest go on
        return [about | problem_line(error)]
    return [about | line for line in _eye_lines(eyes, name, options)]


def _eyes_in(data: bytes, options: BatchOptions) -> list[tuple[Line, EyeResult]]:
    """Each with what its line says of it."""
    segmenter = load_segmenter(options.segmenter)
    images: Sequence[Source] = read_record(data) if is_record(data) else [data]
    if options.eyes:
        return [(_which_eye(eye), eye) for image in images for eye in _every_eye(image, segmenter)]
    eyes = [next(segmenter.track([image], options.kind)) for image in images]
    return [(_which_eye(eye) if is_record(data) else {}, eye) for eye in eyes]


def _every_eye(image: Source, segmenter: Segmenter) -> list[EyeResult]:
    try:
        return segmenter.segment_eyes(image)
    except IrisError as problem:
        return [EyeResult("unknown", problem=copy(problem))]


def _which_eye(eye: EyeResult) -> Line:
    return {"eye": eye.eye, "eye_is_guess": True} if eye.eye_is_guess else {"eye": eye.eye}


def _video_lines(path: Path, name: str, options: BatchOptions) -> Iterator[Line]:
    best: dict[Side, tuple[Line, EyeResult]] = {}
    fault = None
    try:
        for index, eyes in enumerate(_video_frames(path, options)):
            if not options.best:
                yield from _eye_lines(eyes, f"{name}/{index:06d}", options)
            for about, eye in eyes if options.best else ():
                key = "unknown" if eye.eye_is_guess else eye.eye
                if key not in best or _rank(eye) > _rank(best[key][1]):
                    best[key] = about, eye
    except Exception as error:
        fault = problem_line(error)
    answered = [entry for entry in best.values() if entry[1].result]
    yield from _eye_lines(answered or list(best.values()), name, options)
    if fault:
        yield fault


def _video_frames(path: Path, options: BatchOptions) -> Iterator[list[tuple[Line, EyeResult]]]:
    segmenter, frames = load_segmenter(options.segmenter), read_frames(path, MAX_PIXELS)
    when: Line = {}

    def pictures() -> Iterator[Colour]:
        for index, (seconds, picture) in enumerate(frames):
            when.update(frame=index, time=round(seconds, 4))
            yield picture

    if options.eyes:
        for picture in pictures():
            yield [(when | _which_eye(eye), eye) for eye in _every_eye(picture, segmenter)]
    else:
        for eye in segmenter.track(pictures(), options.kind):
            yield [(dict(when), eye)]


def _rank(eye: EyeResult) -> tuple[bool, float]:
    return merit(eye.result) if eye.result else (False, -1)


def _eye_lines(eyes: list[tuple[Line, EyeResult]], name: str, options: BatchOptions) -> Iterator[Line]:
    for number, (about, eye) in enumerate(eyes, 1):
        yield about | write_outputs(eye, name if len(eyes) == 1 else f"{name}/{number}-{eye.eye}", options)
