"""An archive's files to templates."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from irispbt.batch.running import start_worker
from irispbt.errors import IrisError, NoIrisError
from irispbt.formats.captures import read_file
from irispbt.formats.records import RecordImage, is_record, read_record
from irispbt.matching.scoring import LEAST_SHARED_BITS
from irispbt.matching.template import is_template, read_template
from irispbt.segmenter import Segmenter
from irispbt.wire import Cause

_FILES_PER_TASK = 8  # few enough that Ctrl-C is obeyed at once


@dataclass(frozen=True)
class Enrolled:
    """What one file gave: for each of its eyes, a template or a problem."""

    file: Path
    templates: list[bytes]
    problems: list[Cause]


@cache
def load_segmenter(model: Path | None) -> Segmenter:
    """Once in each process. A forked worker inherits its parent's."""
    cv2.setNumThreads(1)
    segmenter = Segmenter(model)
    segmenter.warm_up()
    return segmenter


def enroll_files(files: Sequence[Path], model: Path | None, workers: int) -> Iterator[Enrolled]:
    """In order, from worker processes."""
    load_segmenter(model)
    pool = ProcessPoolExecutor(min(workers, math.ceil(len(files) / _FILES_PER_TASK)), initializer=start_worker)
    try:
        yield from pool.map(partial(enroll_file, model=model), files, chunksize=_FILES_PER_TASK)
    except BrokenProcessPool:
        raise IrisError("A worker was killed. If memory ran out, lower --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def enroll_file(file: Path, model: Path | None) -> Enrolled:
    """An image, a record or a template."""
    enrolled = Enrolled(file, [], [])
    try:
        data = read_file(file)
        eyes: Sequence[bytes | RecordImage] = read_record(data) if is_record(data) else [data]
    except IrisError as error:
        return Enrolled(file, [], [Cause.of(error)])
    for eye in eyes:
        try:
            enrolled.templates.append(_usable_template(eye, model))
        except Exception as error:  # whatever goes wrong with one image, the rest go on
            enrolled.problems.append(Cause.of(error))
    return enrolled


def _usable_template(eye: bytes | RecordImage, model: Path | None) -> bytes:
    template = eye if isinstance(eye, bytes) and is_template(eye) else load_segmenter(model).segment(eye).template
    # It would match nothing, and so pass for an eye that was checked and has no duplicate.
    if np.bitwise_count(read_template(template)[1]).sum() < LEAST_SHARED_BITS:
        raise NoIrisError("occluded", "Too little of the iris's texture shows for it to match.")
    return template
