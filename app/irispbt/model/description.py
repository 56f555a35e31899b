"""What a model's trees were shown, and the thresholds that go with them. This is a model file's header.

The bounds keep the kernels, which check no index, inside their arrays.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import ConfigDict, Field

from irispbt.model import names
from irispbt.pbt.planes import LARGE_PLANES, SMALL_PLANES, Window

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=512)]


class _Part:
    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


@dataclass(frozen=True, eq=False)
class Tones(_Part):
    """A view's tone curve, a blend of three.

    Equalising undoes gamma, stretching keeps strong edges stronger than faint ones, and a little of the raw grey keeps
    a glint brighter than the sclera.
    """

    equalised: Share
    stretched: Share
    raw: Share
    darkest: Share
    """The share of the view that stretching clips to black."""
    brightest: Share
    least_range: Annotated[float, Field(ge=1)]
    """Grey levels. A flatter view is noise, and is not stretched further."""
    colour_mix: tuple[Share, Share, Share] | None = None
    """The weights of red, green and blue in what is toned. None for trees that are shown grey images."""

    def __post_init__(self) -> None:
        _require(self.equalised + self.stretched + self.raw < 1.001, "a tone curve's shares add up to more than 1")


@dataclass(frozen=True, eq=False)
class View(_Part):
    planes: tuple[str, ...]
    """In order: the filters of the picture, any colour planes, and then the context."""
    reach: Annotated[int, Field(ge=4, le=64)]
    """How far a feature may lie from its sample."""
    tones: Tones

    CONTEXT: ClassVar[tuple[Any, ...]] = ()
    NEEDED: ClassVar[tuple[str, ...]] = ()
    """The planes that the stage's own code reads."""

    def __post_init__(self) -> None:
        colour = get_args(names.ColourPlane) if self.tones.colour_mix else ()
        further = self.planes[self.window.first_context :]
        _require(self.planes[: len(SMALL_PLANES)] == SMALL_PLANES, "a view does not begin with the picture's filters")
        for name in further:
            _require(name in colour + self.CONTEXT, f"the plane {name!r} is unknown")
        _require(len(self.index) == len(self.planes), "a plane is named twice")
        _require(set(self.NEEDED) <= set(self.planes), "a plane that its stage needs is missing")

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.planes)}

    @cached_property
    def window(self) -> Window:
        return self._window_of(self.planes)

    def _window_of(self, planes: tuple[str, ...]) -> Window:
        is_large = planes[: len(LARGE_PLANES)] == LARGE_PLANES
        pictures = sum(name in get_args(names.ColourPlane) for name in planes)
        return Window(self.reach, is_large, len(planes) - len(LARGE_PLANES if is_large else SMALL_PLANES), pictures)


@dataclass(frozen=True, eq=False)
class AtlasView(View):
    """The whole image at every scale."""

    iris_radius: Annotated[float, Field(ge=2, le=16)]
    """In samples, at the scale that fits."""
    scales_per_octave: Annotated[int, Field(ge=1, le=8)]


@dataclass(frozen=True, eq=False)
class StripView(View):
    """A polar strip: rows are distances from an origin, and columns are rays."""

    rays: Annotated[int, Field(ge=16, le=512, multiple_of=2)]
    rows_per_radius: Annotated[int, Field(ge=8, le=512)]
    first_row: Annotated[int, Field(ge=1, le=512)]
    last_row: Count
    toned_rows: tuple[Count, Count]
    """The start and stop of the padded strip's rows that the tone curve is fitted to."""

    CONTEXT = get_args(names.StripPlane)
    NEEDED = LARGE_PLANES

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(self.first_row < self.last_row, "a strip has no rows")
        rows = self.last_row - self.first_row + 2 * self.reach
        _require(self.toned_rows[0] < self.toned_rows[1] <= rows, "a strip's toned rows lie outside it")


@dataclass(frozen=True, eq=False)
class FrameView(View):
    """A square about the iris, which the eyelid and region trees share."""

    iris_radius: Annotated[int, Field(ge=16, le=256)]
    """In samples."""
    extent: Annotated[float, Field(ge=1, le=1.5)]
    """Iris radii each way from the centre, before the padding."""
    longest_axis: Annotated[float, Field(ge=1)]
    """Iris radii. The frame shrinks an ellipse that is longer, to hold all of it."""

    CONTEXT = get_args(names.FramePlane) + get_args(names.RegionPlane)
    NEEDED = (
        *LARGE_PLANES,
        *("mid_level", "resolution", "past_pupil", "inside_limbus", "seen_above"),
        *("under_upper_lid", "over_lower_lid", "inside_all"),
    )

    @property
    def side(self) -> int:
        return 2 * (round(self.extent * self.iris_radius) + self.reach)

    @cached_property
    def eyelid_window(self) -> Window:
        """The planes ahead of the first that needs the lids."""
        return self._window_of(self.planes[: min(self.index.get(name, 999) for name in get_args(names.RegionPlane))])


@dataclass(frozen=True, eq=False)
class CloseUpView(View):
    """The middle of the frame, enlarged: a lash is too thin for the frame's samples."""

    zoom: Literal[2]
    crop: Count
    """The frame's samples that are left out on each side."""

    CONTEXT = get_args(names.CloseUpPlane)
    NEEDED = ("under_upper_lid",)


@dataclass(frozen=True, eq=False)
class Overview(View):
    """The whole eye, small, for the trees that judge it as one."""

    iris_radius: Annotated[float, Field(ge=2, le=32)]
    """In samples."""

    CONTEXT = get_args(names.OverviewPlane)


@dataclass(frozen=True, eq=False)
class Views(_Part):
    detector: AtlasView
    pupil: StripView
    limbus: StripView
    frame: FrameView
    close_up: CloseUpView
    overview: Overview | None = None
    closed_eye: AtlasView | None = None

    def __post_init__(self) -> None:
        _require(self.frame.side - 2 * self.close_up.crop > self.close_up.reach, "the close-up has no samples")
        kinds = {view.tones.colour_mix is None for view in vars(self).values() if view}
        _require(len(kinds) == 1, "some views are in colour and some are not")

    @property
    def in_colour(self) -> bool:
        return self.detector.tones.colour_mix is not None

    def window(self, stage: names.Stage) -> Window | None:
        """What a stage's tree may read. None if there is no view for it."""
        if stage == "eyelid":
            return self.frame.eyelid_window
        shared = {"region": "frame", "occluder": "close_up"} | dict.fromkeys(
            ("verifier", "upright", "side"), "overview"
        )
        view: View | None = getattr(self, shared.get(stage, stage))
        return view.window if view else None


@dataclass(frozen=True, eq=False)
class Search(_Part):
    """How far the search for an eye goes."""

    least_strengths: Annotated[tuple[float, ...], Field(min_length=1, max_length=8)]
    """Of the best window, the second and so on. A weaker one is not worth the later stages' time."""
    finest_octave_below: Share
    """The confidence below which a plain, large window no longer spares the search for small irises."""
    trial_squash: Annotated[float, Field(ge=0, le=0.5)]
    """Of the ellipses that are tried where a circle fits badly, as (a² − b²) / (a² + b²). With 0, none is."""
    highest_lower_lid: Annotated[float, Field(ge=0, le=1)]
    """Iris radii below the centre."""
    trims_padding: bool = True
    """Whether black lines along the image's edges are cut off first."""


@dataclass(frozen=True, eq=False)
class Limits(_Part):
    """The thresholds for refusing an eye, and for what is said of it."""

    least_confidence: Share
    plausible: Share
    """The confidence below which nothing counts as found."""
    smallest_radius: Annotated[float, Field(ge=1)]
    """In pixels."""
    least_visible: Share
    """Of the ring between the circles."""
    half_hidden: Share
    """Likewise, below which doubt is blamed on the lids."""
    pupil_steadiness: float = 0
    """Of the contrast across the pupil's edge, as the confidence measures it. Below this the pupil is a guess."""
    pupil_contrast: Annotated[float, Field(ge=0)] = 0
    """Likewise, in the image's own grey levels."""
    closed_eye_strength: float = 0
    upright_log_odds: float = 0
    """Below it, an eye is not upright."""
    side_log_odds: float = 0
    """Past it, either way, the side is named."""


@dataclass(frozen=True, eq=False)
class Description(_Part):
    views: Views
    search: Search
    limits: Limits
    edge_thresholds: Annotated[dict[names.EdgeStage, Share], Field(min_length=len(names.EDGE_STAGES))]
    """For each edge tree, the probability above which 99% of held-out candidates were true edges."""
    confidence: Annotated[dict[names.Start, dict[names.ConfidenceFeature, float]], Field(min_length=1)]
    """For each boundary to start from, in the order that they are tried: the weights of a logistic model."""
    confidence_without_pupil: dict[names.ConfidenceFeature, float] = field(default_factory=dict)
