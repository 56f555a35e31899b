"""The library's front door."""

import os
from copy import copy
from pathlib import Path

import numpy as np

from irispbt.errors import BadRequestError, IrisError
from irispbt.formats.captures import Capture, File, Source, read_capture, read_file
from irispbt.formats.kinds import KINDS, Kind
from irispbt.formats.limits import MAX_PIXELS, MAX_RECORD_IMAGES
from irispbt.formats.records import RecordImage, read_record
from irispbt.model.file import load_model
from irispbt.outputs.computed import ComputedOutputs
from irispbt.padding import segment_captured
from irispbt.quality.assessment import Assessor
from irispbt.quality.measures import warm_up as warm_up_measures
from irispbt.quality.thresholds import NONE_SET, Profile, Thresholds, blocking_thresholds
from irispbt.result import EyeResult, Result
from irispbt.segmentation import pipeline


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
        if kind is not None and kind not in KINDS:
            raise BadRequestError(f"The kind must be one of {', '.join(KINDS)}.")
        return self._segment(image, kind, self._assessor.asked_for(profile, thresholds))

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
        return [self._segment_eye(image, assessor) for image in read_record(read_file(record), max_images)]

    def _segment(self, image: Source, kind: Kind | None, assessor: Assessor) -> Result:
        capture = read_capture(image, self._max_pixels)
        found = segment_captured(capture.grey, self._model, capture.colour)
        height, width = capture.grey.shape
        outputs = ComputedOutputs(Capture(capture.grey, capture.kind or kind), found, assessor)
        return Result(
            width,
            height,
            found.pupil,
            found.iris,
            found.eyelids,
            found.confidence,
            self.model_name,
            found.mask,
            outputs,
            found.side,
        )

    def _segment_eye(self, image: RecordImage, assessor: Assessor) -> EyeResult:
        try:
            return EyeResult(image.eye, result=self._segment(image, None, assessor))
        except IrisError as problem:
            return EyeResult(image.eye, problem=copy(problem))  # without its traceback, which would keep the image


def _keep_freed_memory() -> None:
    """Spares each image some 300 page faults.

    glibc hands freed memory back to the system once it exceeds twice the largest block freed so far. Until a block
    as large as this one has been freed, that happens to an image's working arrays after every image.
    """
    np.empty(4 * 2**20, np.uint8)
