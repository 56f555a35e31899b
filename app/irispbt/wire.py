"""All that goes over the wire or into results.jsonl. Each model is the type, the check and the OpenAPI schema.

A field is filled from the library's attribute of the same name, and read back into it. The client reads with these
models too, so they ignore unknown fields and accept unknown codes.
"""

from collections.abc import Iterable
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, create_model, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from irispbt import errors
from irispbt.formats.kinds import Kind, RecordKind
from irispbt.geometry import Side
from irispbt.matching.thresholds import COMPARISON_RATE
from irispbt.outputs.options import Convention
from irispbt.outputs.table import INCLUDES, MASK, OUTPUTS, Output
from irispbt.quality.thresholds import THRESHOLD_NAMES, Profile, Thresholds
from irispbt.quality.verdict import IssueCode

PROBLEM_MEDIA_TYPE = "application/problem+json"
FAILED = "failed"
"""In a batch, the code of a problem that is not the file's fault, such as a full disk."""

Absent = SkipJsonSchema[None]
ModelName = Annotated[str, Field(description="The model's name and content hash.")]
if TYPE_CHECKING:
    Include = str
else:
    Include = Literal[INCLUDES]


def _means(meaning: str, **schema: Any) -> Any:
    """`schema` is promised in the OpenAPI document, and not demanded of a reply that is read."""
    return Field(description=meaning, json_schema_extra=schema)


def _optional(meaning: str, **schema: Any) -> Any:
    """A field that is left out, and never null."""
    return Field(default_factory=lambda: None, description=meaning, json_schema_extra=schema)


def _percent(meaning: str) -> Any:
    return _means(f"{meaning}, in percent. Null if it cannot be computed.", minimum=0)


class _Query(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_options(cls, given: dict[str, object]) -> dict[str, object]:
        """pydantic's own message would quote the name, which is the caller's text."""
        if given.keys() - cls.model_fields.keys():
            raise ValueError(f"The query has an unknown option. The options are {', '.join(cls.model_fields)}.")
        return given


def _threshold_field(name: str) -> Any:
    side, _, measure = name.partition("_")
    meaning = (
        f"The {'least' if side == 'min' else 'most'} `quality.{measure}` that is acceptable, under either profile."
    )
    return Annotated[float, Field(ge=0, allow_inf_nan=False)] | Absent, _optional(meaning)


if TYPE_CHECKING:

    class _ThresholdOptions(_Query): ...
else:
    _ThresholdOptions = create_model(
        "ThresholdOptions", __base__=_Query, **{name: _threshold_field(name) for name in THRESHOLD_NAMES}
    )


class Options(_ThresholdOptions):
    """Which outputs are wanted and how, and what is set in place of the service's own profile and thresholds."""

    include: list[Include] = Field(default=[], description="More outputs. The list may be repeated or comma-separated.")
    convention: Convention = Field(
        default="usit",
        description="Whose layout the strip has. Two of them mirror the other two, so choose your matcher's.",
    )
    profile: Profile | Absent = _optional(
        "Under `iso` each of the standard's thresholds blocks, as well as a low score. The default is the service's."
    )

    record_kind: RecordKind = Field(default="cropped", description="With `include=record`: the ISO kind to write.")
    eye: Side | Absent = _optional(
        "With `include=record`: the eye to state. By default, that of a source record or a pair, or `unknown`."
    )
    max_bytes: Annotated[int, Field(gt=0)] | Absent = _optional(
        "With `include=record`: the most for the whole record. It is lossless if that fits."
    )

    @property
    def thresholds(self) -> Thresholds:
        try:
            return Thresholds(**{name: getattr(self, name) for name in THRESHOLD_NAMES})
        except ValueError as error:
            raise errors.BadRequestError(f"{error}.") from None

    @field_validator("include", mode="before")
    @classmethod
    def _split_at_commas(cls, names: Iterable[str]) -> list[str]:
        return ",".join(names).replace(",", " ").split()


class ImageOptions(Options):
    """A record states its images' kinds itself."""

    kind: Kind | Absent = _optional("The ISO 19794-6 kind of a bare image. A crop is judged as its source was.")


class EyesOptions(Options):
    mirrored: bool = Field(default=False, description="If true, the subject's right eye is on the picture's right.")


class CompareOptions(_Query):
    false_match_rate: float = Field(COMPARISON_RATE, gt=0, lt=1, description="The chance that two strangers match.")


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True, defer_build=True)

    def as_dict(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def as_json(self) -> str:
        return self.model_dump_json(exclude_unset=True)


class ImageSize(Reply):
    """The image's size, after its EXIF orientation is applied."""

    width: int = _means("In pixels.", minimum=1)
    height: int = _means("In pixels.", minimum=1)


class _Centred(Reply):
    x: float = _means("The centre, in pixels right of the centre of the top-left pixel.")
    y: float = _means("The centre, in pixels below the centre of the top-left pixel.")


class Ellipse(_Centred):
    """The ellipse that fits a boundary best."""

    semi_major: float = _means("Half the longer axis, in pixels.")
    semi_minor: float = _means("Half the shorter axis, in pixels.")
    angle: float = _means("From the x axis to the longer axis, in degrees clockwise on screen.")


class Boundary(_Centred):
    """The circle that fits a boundary best."""

    radius: float = _means("In pixels.", exclusiveMinimum=0)
    ellipse: Ellipse


class Parabola(Reply):
    """y = a·(x − b)² + c."""

    a: float = _means("In 1/pixels: positive for the upper lid, negative for the lower.")
    b: float = _means("The vertex's x, in pixels.")
    c: float = _means("The vertex's y, in pixels.")


class Eyelids(Reply):
    """The edges of the lids."""

    upper: Parabola | None = _means("Null if the lid does not touch the iris and was not found.")
    lower: Parabola | None = _means("Null if the lid does not touch the iris and was not found.")


class Issue(Reply):
    """One fault of a capture."""

    code: str = _means("Stable, for programs. A later version may add more.", enum=list(get_args(IssueCode)))
    message: str = _means("What the operator should do.")


class Quality(Reply):
    """The score, measures that follow ISO/IEC 29794-6, and the verdict on them."""

    acceptable: bool = _means("True when `issues` is empty.")
    score: float | None = Field(
        default=None,
        description="How well this capture will match, from 0 to 100. Null if the model has no score.",
        json_schema_extra={"minimum": 0, "maximum": 100},
    )
    usable_iris_area: float | None = _percent("The usable share of the ring between the circles")
    iris_sclera_contrast: float | None = _percent("Contrast across the limbus")
    iris_pupil_contrast: float | None = _percent("Contrast across the pupil's edge")
    pupil_circularity: float | None = _percent("How round the pupil's traced edge is")
    grey_scale_utilisation: float | None = _means("The histogram's entropy, in bits.", minimum=0)
    iris_radius: float | None = _means("In pixels.", minimum=0)
    pupil_dilation: float | None = _percent("The pupil's radius over the iris's")
    concentricity: float | None = _percent("How near the two centres are, relative to the iris's radius")
    margin_adequacy: float | None = _percent("The narrowest margin around the iris, of that required")
    sharpness: float | None = _percent("High-frequency power, of its saturating value")
    issues: list[Issue] = _means("Why to capture again, in the order in which to put them right.")
    warnings: list[Issue] = Field(
        default=[], description="The standard's thresholds that were missed and do not block."
    )


class Summary(Reply):
    """One segmented eye, without its outputs."""

    image: ImageSize
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    confidence: float = _means("The probability that the result is right, from 0 to 1.", minimum=0, maximum=1)
    side: Side = Field("unknown", description="Which of the subject's eyes this looks like, if it is not mirrored.")
    quality: Quality
    model: ModelName


class OptionsUsed(Reply):
    """The options without which an output cannot be read."""

    convention: Convention | Absent = _optional("With `include=normalized`: whose layout the strip has.")

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(convention=options.convention) if "normalized" in options.include else cls()


def _output_field(output: Output) -> Any:
    media_type = "application/octet-stream" if output.form == "bytes" else "image/png"
    schema = {"contentEncoding": "base64", "contentMediaType": media_type}
    if output is MASK:
        return str, _means(output.meaning, **schema)
    return str | Absent, _optional(f"With `include={output.include}`. {output.meaning}", **schema)


if TYPE_CHECKING:

    class _Outputs(Reply): ...
else:
    _Outputs = create_model("Outputs", __base__=Reply, **{output.field: _output_field(output) for output in OUTPUTS})


class Segmentation(OptionsUsed, _Outputs, Summary):
    """One segmented eye. The pupil is always inside the iris, and the mask never empty."""


class BestFrame(Segmentation):
    """The best of several frames."""

    frame: int = _means("Its place among the form's `image` fields, from 0.", minimum=0)


class Cause(Reply):
    """Why there is no result."""

    code: str = _means(
        "Stable, for programs. A later version may add more.", enum=[error.code for error in errors.HTTP_ERRORS]
    )
    detail: str = _means("What to do about it.")
    reason: str | Absent = _optional(
        "With the code `no_iris`: why there is no usable iris.", enum=list(get_args(errors.Reason))
    )

    @classmethod
    def of(cls, error: Exception, **more: object) -> Self:
        code = error.code if isinstance(error, errors.IrisError) else FAILED
        if isinstance(error, errors.NoIrisError):
            more["reason"] = error.reason
        return cls.model_validate({"code": code, "detail": str(error) or repr(error), **more})

    @model_validator(mode="before")
    @classmethod
    def _allow_no_detail(cls, given: object) -> object:
        """We always send one, but RFC 9457 does not ask that of a gateway."""
        return {"detail": ""} | given if isinstance(given, dict) else given

    def as_error(self) -> errors.IrisError:
        if self.code == errors.NoIrisError.code:
            return errors.NoIrisError(self.reason or "unknown", self.detail)
        known = {error.code: error for error in errors.HTTP_ERRORS}
        error = known.get(self.code, errors.IrisError)(self.detail or self.code)
        if error.code != self.code:
            error.code = self.code
        return error


class _Status(Reply):
    type: str = _means("Always `about:blank`: go by `code`.")
    title: str = _means("The status's name.")
    status: int = _means("The HTTP status code.")


class Problem(Cause, _Status):
    """An error, as RFC 9457 defines it. It never holds any of the upload."""

    @classmethod
    def of(cls, error: Exception, **more: object) -> Self:
        status = HTTPStatus(error.status if isinstance(error, errors.IrisError) else errors.IrisError.status)
        return super().of(error, type="about:blank", title=status.phrase, status=status.value, **more)


class EyeResult(Reply):
    """One image of a record, or one eye of a picture. It has either `result` or `problem`."""

    eye: Side = _means("As the record states it, as its place in a pair shows, or else the result's `side`.")
    eye_is_guess: bool | Absent = _optional("True if `eye` is only the result's `side`.")
    kind: Kind | Absent = _optional("As the record states it.")
    quality: int | Absent = _optional("The record's own score, from 0 to 100.")
    captured_at: str | Absent = _optional("As the record states it.", format="date-time")
    result: Segmentation | Absent = _optional("The segmented eye.")
    problem: Problem | Absent = _optional("Why the image has no result.")


class RecordResults(Reply):
    """The images of one record, or the eyes of one picture."""

    results: list[EyeResult] = _means("In the record's order, or from the picture's left.")


class Comparison(Reply):
    """Whether two captures show one eye."""

    match: bool = _means("True when the distance is within the threshold of `false_match_rate`.")
    distance: float = _means("Less is closer, from 0 to 1. It is 1 where too little texture is shared.")
    rotation: float = _means("From the first eye to the second, in degrees clockwise on screen.")


class Health(Reply):
    """The service is ready."""

    status: Literal["ok"] = _means("The model is loaded and warm.")
    version: str = _means("The version of irispbt.")
    model: ModelName


class Range(Reply):
    """The values of a quality measure that pass, in the measure's unit."""

    min: float = _means("The least that passes.")
    max: float | None = _means("The most that passes, or null if there is no such limit.")
    blocks: bool = _means("Whether a value outside the range is an issue, and not only a warning.")


class PublicSettings(Reply):
    """What a user interface needs to know of this service."""

    keys_required: bool = _means("Whether requests need an API key.")
    profile: Profile = _means("Of a request that names none. It is `iso` if the model has no score.")
    quality_ranges: dict[str, Range] = _means("For the score, and by measure. One that is absent always passes.")
