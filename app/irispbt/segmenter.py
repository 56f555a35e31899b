"""The library's front door."""

import os
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from irispbt.best_frame import best_result
from irispbt.errors import BadRequestError, IrisError
from irispbt.formats.captures import Capture, File, Source, read_capture, read_file
from irispbt.formats.kinds import KINDS, Kind
from irispbt.formats.limits import MAX_PIXELS, MAX_RECORD_IMAGES
from irispbt.formats.records import RecordImage, read_record
from irispbt.geometry import Side
from irispbt.model.file import load_model
from irispbt.outputs.computed import ComputedOutputs
from irispbt.padding import find_captured_eye, find_captured_eyes
from irispbt.quality.assessment import Assessor
from irispbt.quality.measures import warm_up as warm_up_measures
from irispbt.quality.thresholds import NONE_SET, Profile, Thresholds, blocking_thresholds
from irispbt.result import EyeResult, Origin, Result
from irispbt.segmentation import pipeline
from irispbt.segmentation.pairs import find_pairs
from irispbt.segmentation.result import Segmentation

_OTHER_SIDE: dict[Side, Side] = {"left": "right", "right": "left", "unknown": "unknown"}


class Segmenter:
    """Segments eyes with one model: the bundled one, unless given another's path. One instance serves many threads."""

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        *,
        profile: Profile = "matching",
        thresholds: Thresholds = NONE_SET,
        max_pixels: int = MAX_PIXELS,
    ) -> None:
        self._model = load_model() if model_path is None else load_model(Path(model_path))
        self._assessor = Assessor(self._model.score, profile, thresholds)
        self._max_pixels = max_pixels
        _keep_freed_memory()

    @property
    def model_name(self) -> str:
        """The model's name and content hash."""
        return self._model.identity

    @property
    def profile(self) -> Profile:
        """The one in force: `iso`, whatever was asked for, if the model has no score."""
        return self._assessor.profile if self._model.score else "iso"

    @property
    def thresholds(self) -> Thresholds:
        """All that block: the profile's, and those that were set."""
        return blocking_thresholds(self.profile, self._assessor.thresholds, self._model.score is not None)

    def warm_up(self) -> None:
        """Compile or load the kernels now, so that the first image is as quick as the rest."""
        pipeline.warm_up(self._model)
        warm_up_measures()

    def segment(
        self,
        image: Source,
        kind: Kind | None = None,
        *,
        profile: Profile | None = None,
        thresholds: Thresholds = NONE_SET,
    ) -> Result:
        """Segment an array (uint8 or uint16; grey, RGB or RGBA), a file's bytes or its path.

        `kind` says which ISO kind a bare image is; a record says so itself. `profile`, and the `thresholds` that are
        set, take the place of the segmenter's own.
        Raises NoIrisError when the eye should be captured again, and another IrisError for unusable input.
        """
        capture = self._read(image, kind)
        return self._result(
            capture, find_captured_eye(capture, self._model), self._assessor.asked_for(profile, thresholds)
        )

    def segment_record(
        self,
        record: File,
        max_images: int = MAX_RECORD_IMAGES,
        *,
        profile: Profile | None = None,
        thresholds: Thresholds = NONE_SET,
    ) -> list[EyeResult]:
        """Segment each image of an ISO 19794-6 record. Only a fault in the record as a whole is raised."""
        assessor = self._assessor.asked_for(profile, thresholds)
        return [self._eye_result(image, None, assessor)[0] for image in read_record(read_file(record), max_images)]

    def segment_eyes(
        self,
        image: Source,
        mirrored: bool = False,
        *,
        profile: Profile | None = None,
        thresholds: Thresholds = NONE_SET,
    ) -> list[EyeResult]:
        """Every iris of 20 px or more, from the picture's left. Raises NoIrisError if there is none.

        Unless the picture is `mirrored`, the subject's right eye is on its left.
        """
        capture, assessor = self._read(image), self._assessor.asked_for(profile, thresholds)
        found = find_captured_eyes(capture, self._model)
        if mirrored:
            found = [replace(eye, side=_OTHER_SIDE[eye.side]) for eye in found]
        known: dict[int, Side] = {0: capture.record.eye} if capture.record and len(found) == 1 else {}
        for pair in find_pairs([eye.iris for eye in found]):
            if any(found[index].is_upright for index in pair):
                known |= dict(zip(pair[:: -1 if mirrored else 1], ("right", "left"), strict=True))
        eyes = []
        for index, one in enumerate(found):
            eye = known.get(index, "unknown")
            result = self._result(capture, one, assessor)
            result = replace(result, origin=replace(result.origin, eye=eye, is_mirrored=mirrored))
            eyes.append(EyeResult(one.side, result, eye_is_guess=True) if eye == "unknown" else EyeResult(eye, result))
        return eyes

    def track(
        self,
        frames: Iterable[Source],
        kind: Kind | None = None,
        *,
        profile: Profile | None = None,
        thresholds: Thresholds = NONE_SET,
    ) -> Iterator[EyeResult]:
        """A result or a problem for each frame of one eye, as the frames come. Each search starts from the last eye."""
        if isinstance(frames, str | bytes | os.PathLike):
            raise BadRequestError("Give several frames, as a list or any other iterable.")
        assessor, last = self._assessor.asked_for(profile, thresholds), None
        for index, frame in enumerate(frames):
            eye, last = self._eye_result(frame, kind, assessor, last)
            yield replace(eye, result=replace(eye.result, frame=index)) if eye.result else eye

    def best_of(
        self,
        frames: Iterable[Source],
        kind: Kind | None = None,
        *,
        profile: Profile | None = None,
        thresholds: Thresholds = NONE_SET,
    ) -> Result:
        """The best frame's result, by the verdict and then the score. Raises NoIrisError if no frame has an iris."""
        return best_result(self.track(frames, kind, profile=profile, thresholds=thresholds))

    def _read(self, image: Source, kind: Kind | None = None) -> Capture:
        if kind is not None and kind not in KINDS:
            raise BadRequestError(f"The kind must be one of {', '.join(KINDS)}.")
        capture = read_capture(image, self._max_pixels)
        return capture if capture.kind or not kind else replace(capture, kind=kind)

    def _result(self, capture: Capture, found: Segmentation, assessor: Assessor) -> Result:
        (height, width), record = capture.grey.shape, capture.record
        origin = Origin(record.eye, capture.kind, record.captured_at) if record else Origin(kind=capture.kind)
        outputs = ComputedOutputs(Capture(capture.grey, capture.kind), found, assessor)
        shapes = found.pupil, found.iris, found.eyelids
        return Result(width, height, *shapes, found.confidence, self.model_name, outputs, found.side, origin=origin)

    def _eye_result(
        self, image: Source, kind: Kind | None, assessor: Assessor, last: Segmentation | None = None
    ) -> tuple[EyeResult, Segmentation | None]:
        record, result, problem, found = image if isinstance(image, RecordImage) else None, None, None, None
        try:
            capture = self._read(image, kind)
            record, found = capture.record, find_captured_eye(capture, self._model, last)
            result = self._result(capture, found, assessor)
        except IrisError as error:
            problem = copy(error)  # without its traceback, which would keep the image
        if record is None:
            return EyeResult("unknown", result, problem), found
        return EyeResult(
            record.eye, result, problem, kind=record.kind, quality=record.quality, captured_at=record.captured_at
        ), found


def _keep_freed_memory() -> None:
    """Spares each image some 300 page faults.

    glibc hands freed memory back to the system once it exceeds twice the largest block freed so far. Until a block
    as large as this one has been freed, that happens to an image's working arrays after every image.
    """
    np.empty(4 * 2**20, np.uint8)
