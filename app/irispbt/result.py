"""What the library and the HTTP client both return."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, cast

from irispbt.arrays import Grey, Mask
from irispbt.errors import IrisError
from irispbt.formats.records import Eye
from irispbt.geometry import Boundary, Eyelids, Side
from irispbt.outputs.options import Convention
from irispbt.outputs.unwrapping import Normalized
from irispbt.quality.verdict import Quality

Outputs = Callable[..., Any]
"""Gives a derived output from its name and arguments: by computing it, or from a service's reply."""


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
    mask: Mask = field(repr=False)
    """Usable iris texture: the region less eyelashes, lid shadow and reflections."""
    _outputs: Outputs = field(repr=False)
    side: Side = "unknown"
    """Which of the subject's eyes this looks like, if the picture is not mirrored."""
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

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

    def _output(self, *name_and_arguments: Hashable) -> Any:
        # On Python 3.11, functools.cached_property holds one lock for all instances, so threads would queue on it.
        if name_and_arguments not in self._kept:
            self._kept[name_and_arguments] = self._outputs(*name_and_arguments)
        return self._kept[name_and_arguments]


@dataclass(frozen=True)
class EyeResult:
    """One image of an ISO record. It has either a result, or the problem that kept it from having one."""

    eye: Eye
    result: Result | None = None
    problem: IrisError | None = None
