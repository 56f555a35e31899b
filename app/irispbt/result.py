"""What the library and the HTTP client both return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, cast

from irispbt.arrays import Grey, Mask
from irispbt.errors import IrisError
from irispbt.formats.records import Eye
from irispbt.geometry import Boundary, Eyelids
from irispbt.outputs.options import Convention
from irispbt.outputs.unwrapping import Normalized
from irispbt.quality.verdict import Quality

T = TypeVar("T")


class Outputs(Protocol):
    """Where a result gets its derived outputs: from the image, or from a service's reply."""

    def region(self) -> Mask: ...
    def quality(self) -> Quality: ...
    def overlay(self) -> Grey: ...
    def normalized(self, convention: Convention) -> Normalized: ...
    def cropped(self) -> Grey: ...
    def cropped_masked(self) -> Grey: ...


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
    _kept: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def region(self) -> Mask:
        """Everything between the pupil's edge, the limbus and the lids."""
        return self._once("region", self._outputs.region)

    @property
    def quality(self) -> Quality:
        return self._once("quality", self._outputs.quality)

    @property
    def overlay(self) -> Grey:
        """The masks, circles and lids drawn over the image, as (H, W, 3) RGB."""
        return self._once("overlay", self._outputs.overlay)

    def normalized(self, convention: Convention = "usit") -> Normalized:
        """The unwrapped strip and its mask, as the named tool's matcher expects them."""
        return self._once(f"normalized {convention}", lambda: self._outputs.normalized(convention))

    @property
    def cropped(self) -> Grey:
        """ISO 19794-6 kind 3: the iris centred in 3.2 × 2.4 radii."""
        return self._once("cropped", self._outputs.cropped)

    @property
    def cropped_masked(self) -> Grey:
        """ISO 19794-6 kind 7: the same crop, with the lids and the sclera painted over."""
        return self._once("cropped_masked", self._outputs.cropped_masked)

    def _once(self, name: str, make: Callable[[], T]) -> T:
        # On Python 3.11, functools.cached_property holds one lock for all instances, so threads would queue on it.
        if name not in self._kept:
            self._kept[name] = make()
        return cast(T, self._kept[name])


@dataclass(frozen=True)
class EyeResult:
    """One image of an ISO record. It has either a result, or the problem that kept it from having one."""

    eye: Eye
    result: Result | None = None
    problem: IrisError | None = None
