"""What the library and the HTTP client both return."""

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, cast

from irispbt.arrays import Grey, Mask
from irispbt.errors import BadRequestError, IrisError
from irispbt.formats.kinds import RECORD_KINDS, Kind, RecordKind
from irispbt.formats.record_writing import RecordEntry, encode_record
from irispbt.formats.records import EYE_CODES
from irispbt.geometry import Boundary, Circle, Eyelids, Side
from irispbt.outputs.iso_crop import crop_box
from irispbt.outputs.options import Convention
from irispbt.outputs.unwrapping import Normalized
from irispbt.quality.verdict import Quality

Outputs = Callable[..., Any]
"""Gives a derived output from its name and arguments: by computing it, or from a service's reply."""


@dataclass(frozen=True)
class Origin:
    """What is known of a capture from elsewhere than its picture."""

    eye: Side = "unknown"
    kind: Kind | None = None
    captured_at: datetime | None = None
    is_mirrored: bool = False


@dataclass(frozen=True, eq=False)
class Result:
    """One segmented eye. Positions are in pixels of the image; derived outputs are made on first use, and kept."""

    width: int
    height: int
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    confidence: float
    """The probability that the result is right."""
    model: str
    _outputs: Outputs = field(repr=False)
    side: Side = "unknown"
    """Which of the subject's eyes this looks like, if the picture is not mirrored."""
    frame: int | None = None
    """Its place among several frames, from 0."""
    origin: Origin = field(default=Origin(), repr=False)
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def mask(self) -> Mask:
        """Usable iris texture: the region less eyelashes, lid shadow and reflections."""
        return cast(Mask, self._output("mask"))

    @property
    def region(self) -> Mask:
        """Everything between the pupil's edge, the limbus and the lids."""
        return cast(Mask, self._output("region"))

    @property
    def quality(self) -> Quality:
        return cast(Quality, self._output("quality"))

    @property
    def image(self) -> Grey:
        """The image as it was read: upright, 8-bit and grey."""
        return cast(Grey, self._output("image"))

    @property
    def overlay(self) -> Grey:
        """The masks, circles and lids drawn over the image, as (H, W, 3) RGB."""
        return cast(Grey, self._output("overlay"))

    def normalized(self, convention: Convention = "usit") -> Normalized:
        """The unwrapped strip and its mask, as the named tool's matcher expects them."""
        return cast(Normalized, self._output("normalized", convention))

    @property
    def cropped(self) -> Grey:
        """ISO 19794-6 kind 3: the iris centred in 3.2 × 2.4 radii."""
        return cast(Grey, self._output("cropped"))

    @property
    def cropped_masked(self) -> Grey:
        """ISO 19794-6 kind 7: the same crop, with the lids and the sclera painted over."""
        return cast(Grey, self._output("cropped_masked"))

    @property
    def template(self) -> bytes:
        """What `compare` and `Gallery` take. It is biometric data, as the image is."""
        return cast(bytes, self._output("template"))

    def record(self, kind: RecordKind = "cropped", eye: Side | None = None, max_bytes: int | None = None) -> bytes:
        """An ISO 19794-6:2011 record, lossless unless `max_bytes` forbids.

        Without `eye`, it has the one that the source record or the pair gave, and never the guessed `side`.
        """
        sent = self._outputs("record", kind, eye, max_bytes)
        return cast(bytes, sent) or encode_record([self._record_entry(kind, eye or self.origin.eye)], max_bytes)

    def _record_entry(self, kind: RecordKind, eye: Side) -> RecordEntry:
        if kind not in RECORD_KINDS or eye not in EYE_CODES:
            raise BadRequestError(
                f"A record's kind is one of {', '.join(RECORD_KINDS)}; its eye, {', '.join(EYE_CODES)}."
            )
        origin, iris = self.origin, self.iris
        if origin.kind in RECORD_KINDS[RECORD_KINDS.index(kind) + 1 :]:
            raise BadRequestError(f"The image is already {origin.kind}, so it cannot be stored as {kind}.")
        left, top = (0, 0) if kind == "uncropped" else crop_box(iris)[:2]
        grey = self._output("image" if kind == "uncropped" else kind)
        placed = Circle(iris.x - left, iris.y - top, iris.radius)
        return RecordEntry(grey, kind, eye, placed, self.quality.score, origin.captured_at, origin.is_mirrored)

    def _output(self, *name_and_arguments: Hashable) -> Any:
        if name_and_arguments not in self._kept:
            self._kept[name_and_arguments] = self._outputs(*name_and_arguments)
        return self._kept[name_and_arguments]


@dataclass(frozen=True)
class EyeResult:
    """One image of a record, eye of a picture or frame of a stream: with a result, or else a problem."""

    eye: Side
    result: Result | None = None
    problem: IrisError | None = None
    eye_is_guess: bool = False
    """Whether `eye` is only the result's `side`, with no record or pair to say so."""
    kind: Kind | None = None
    """As its record states it, like the next two."""
    quality: int | None = None
    captured_at: datetime | None = None


def write_record(eyes: Iterable[EyeResult], kind: RecordKind = "cropped", max_bytes: int | None = None) -> bytes:
    """One record of all the eyes, as `Result.record` makes of one. An eye that has a problem raises it."""
    entries = []
    for one in eyes:
        if one.result is None:
            raise copy(one.problem) if one.problem else BadRequestError("An eye has no result.")
        entries.append(one.result._record_entry(kind, "unknown" if one.eye_is_guess else one.eye))
    if not entries:
        raise BadRequestError("A record needs at least one eye.")
    return encode_record(entries, max_bytes)
