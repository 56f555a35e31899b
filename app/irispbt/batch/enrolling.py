"""An archive's files to templates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from irispbt.batch.options import SegmenterSpec, load_segmenter
from irispbt.batch.workers import Workers
from irispbt.errors import IrisError, NoIrisError
from irispbt.formats.captures import read_file
from irispbt.formats.records import RecordImage, is_record, read_record
from irispbt.matching.scoring import LEAST_SHARED_BITS
from irispbt.matching.template import is_template, read_template
from irispbt.segmenter import Segmenter
from irispbt.wire import Cause


@dataclass(frozen=True)
class Enrolled:
    """What one file gave: for each of its eyes, a template or a problem."""

    file: str
    templates: list[bytes]
    problems: list[Cause]


def enroll_files(files: Sequence[str], spec: SegmenterSpec, workers: Workers) -> Iterator[Enrolled]:
    """In order."""
    tasks = (files[share] for share in workers.shares(len(files)))
    return chain.from_iterable(workers.in_order(partial(_enroll_share, spec, Path.cwd()), tasks))


def _enroll_share(spec: SegmenterSpec, working_folder: Path, files: Sequence[str]) -> list[Enrolled]:
    return [_enroll_file(file, working_folder, load_segmenter(spec)) for file in files]


def _enroll_file(file: str, working_folder: Path, segmenter: Segmenter) -> Enrolled:
    """An image, a record or a template."""
    enrolled = Enrolled(file, [], [])
    try:
        data = read_file(working_folder / file)
        eyes: Sequence[bytes | RecordImage] = read_record(data) if is_record(data) else [data]
    except IrisError as error:
        return Enrolled(file, [], [Cause.of(error)])
    for eye in eyes:
        try:
            enrolled.templates.append(_usable_template(eye, segmenter))
        except Exception as error:  # whatever goes wrong with one image, the rest go on
            enrolled.problems.append(Cause.of(error))
    return enrolled


def _usable_template(eye: bytes | RecordImage, segmenter: Segmenter) -> bytes:
    template = eye if isinstance(eye, bytes) and is_template(eye) else segmenter.segment(eye).template
    # It would match nothing, and so pass for an eye that was checked and has no duplicate.
    if np.bitwise_count(read_template(template)[1]).sum() < LEAST_SHARED_BITS:
        raise NoIrisError("occluded", "Too little of the iris's texture shows for it to match.")
    return template
