"""The replies' shapes, for the OpenAPI document. The tests hold real replies against them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from irispbt.errors import Reason
from irispbt.formats.records import Eye
from irispbt.outputs.options import Convention
from irispbt.quality.verdict import IssueCode
from irispbt.service.problems import STATUSES


class _Schema(BaseModel):
    # Built when the document is first asked for, not at start-up.
    model_config = ConfigDict(defer_build=True)


def _number(meaning: str, example: float, **bounds: Any) -> Any:
    return Field(description=meaning, examples=[example], **bounds)


def _percent(meaning: str, example: float) -> Any:
    return _number(f"{meaning}, in percent. Null if it cannot be computed.", example, ge=0)


def _optional(meaning: str) -> Any:
    """A field that is left out, and never null."""
    return Field(default_factory=lambda: None, description=meaning)


Png = Annotated[str, Field(json_schema_extra={"contentEncoding": "base64", "contentMediaType": "image/png"})]
Absent = SkipJsonSchema[None]
ModelName = Annotated[str, Field(description="The model's name and content hash.")]


class ImageSize(_Schema):
    """The image's size, after its EXIF orientation is applied."""

    width: int = _number("In pixels.", 640, ge=1)
    height: int = _number("In pixels.", 480, ge=1)


class _Centred(_Schema):
    x: float = _number("The centre, in pixels right of the centre of the top-left pixel.", 319.8)
    y: float = _number("The centre, in pixels below the centre of the top-left pixel.", 237.5)


class Ellipse(_Centred):
    """The ellipse that fits a boundary best."""

    semi_major: float = _number("Half the longer axis, in pixels.", 111.0)
    semi_minor: float = _number("Half the shorter axis, in pixels.", 108.2)
    angle: float = _number("From the x axis to the longer axis, in degrees clockwise on screen.", 12.5)


class Boundary(_Centred):
    """The circle that fits a boundary best."""

    radius: float = _number("In pixels.", 109.6, gt=0)
    ellipse: Ellipse


class Parabola(_Schema):
    """y = a·(x − b)² + c."""

    a: float = _number("In 1/pixels: positive for the upper lid, negative for the lower.", 0.0031)
    b: float = _number("The vertex's x, in pixels.", 318.0)
    c: float = _number("The vertex's y, in pixels.", 151.2)


class Eyelids(_Schema):
    """The edges of the lids."""

    upper: Parabola | None = Field(description="Null if the lid does not touch the iris and was not found.")
    lower: Parabola | None = Field(description="Null if the lid does not touch the iris and was not found.")


class Issue(_Schema):
    """One reason to capture again."""

    code: IssueCode = Field(description="Stable, for programs.")
    message: str = Field(description="What the operator should do.", examples=["Open the eye wider."])


class Quality(_Schema):
    """Measures that follow ISO/IEC 29794-6, and the verdict on them."""

    acceptable: bool = Field(description="True when `issues` is empty.")
    issues: list[Issue] = Field(description="In the order in which to put them right.")
    usable_iris_area: float | None = _percent("The usable share of the ring between the circles", 84.0)
    iris_sclera_contrast: float | None = _percent("Contrast across the limbus", 24.1)
    iris_pupil_contrast: float | None = _percent("Contrast across the pupil's edge", 68.3)
    pupil_circularity: float | None = _percent("How round the pupil's traced edge is", 97.2)
    grey_scale_utilisation: float | None = _number("The histogram's entropy, in bits.", 7.1, ge=0)
    iris_radius: float | None = _number("In pixels.", 109.6, ge=0)
    pupil_dilation: float | None = _percent("The pupil's radius over the iris's", 37.6)
    concentricity: float | None = _percent("How near the two centres are, relative to the iris's radius", 98.1)
    margin_adequacy: float | None = _percent("The narrowest margin around the iris, of that required", 100.0)
    sharpness: float | None = _percent("High-frequency power, of its saturating value", 41.7)


class Segmentation(_Schema):
    """One segmented eye. The pupil is always inside the iris, and the mask never empty."""

    image: ImageSize
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    confidence: float = _number("The probability that the result is right, from 0 to 1.", 0.993, ge=0, le=1)
    quality: Quality
    model: ModelName
    mask_png: Png = Field(description="255 on usable texture: the region less lashes, lid shadow and reflections.")
    region_png: Png | Absent = _optional("With `include=region`: 255 between the pupil, the limbus and the lids.")
    overlay_png: Png | Absent = _optional("With `include=overlay`: the result drawn over the image, in colour.")
    normalized_png: Png | Absent = _optional("With `include=normalized`: the unwrapped iris.")
    normalized_mask_png: Png | Absent = _optional("With `include=normalized`: the unwrapped iris's mask.")
    convention: Convention | Absent = _optional("With `include=normalized`: whose layout the strip has.")
    cropped_png: Png | Absent = _optional("With `include=cropped`: the image as ISO 19794-6 kind 3.")
    cropped_masked_png: Png | Absent = _optional("With `include=cropped_masked`: the image as ISO 19794-6 kind 7.")
    image_png: Png | Absent = _optional("With `include=image`: the upload as it was read, upright and grey.")


class Problem(_Schema):
    """An error, as RFC 9457 defines it. It never holds any of the upload."""

    type: str = Field(description="Always `about:blank`: go by `code`.")
    title: str = Field(description="The status's name.")
    status: int = Field(description="The HTTP status code.")
    code: str = Field(description="Stable, for programs.", json_schema_extra={"enum": [e.code for e in STATUSES]})
    detail: str = Field(description="What to do about it.")
    reason: Reason | Absent = _optional("With the code `no_iris`: why there is no usable iris.")


class EyeResult(_Schema):
    """One image of a record. It has either `result` or `problem`."""

    eye: Eye = Field(description="As the record states it.")
    result: Segmentation | Absent = _optional("The segmented eye.")
    problem: Problem | Absent = _optional("Why the image has no result.")


class RecordResults(_Schema):
    """The images of one record."""

    results: list[EyeResult] = Field(description="In the record's order.")


class Health(_Schema):
    """The service is ready."""

    status: Literal["ok"] = Field(description="The model is loaded and warm.")
    version: str = Field(description="The version of irispbt.", examples=["0.1.0"])
    model: ModelName


class Range(_Schema):
    """The values of a quality measure that pass, in the measure's unit."""

    min: float = _number("The least that passes.", 20)
    max: float | None = _number("The most that passes, or null if there is no such limit.", 70)


class PublicSettings(_Schema):
    """What a user interface needs to know of this service."""

    keys_required: bool = Field(description="Whether requests need an API key.")
    quality_ranges: dict[str, Range] = Field(description="By measure. One that is absent always passes.")
