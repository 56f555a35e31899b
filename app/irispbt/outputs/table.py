"""Every output that a reply or a batch can hold. Service, client, batch and command line all read this table.

Importing it loads nothing heavy.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # a dataclass would resolve lazy imports, as it reads its annotations
    from irispbt.arrays import Grey, Mask
    from irispbt.result import Result
    from irispbt.wire import Options


@dataclass(frozen=True)
class Output:
    name: str
    form: Literal["mask", "grey", "colour", "bytes"]
    """All but bytes travel as PNG."""
    folder: str | None
    """Where a batch writes it, if it does."""
    meaning: str
    part_of: str | None = None
    """The output that brings this one with it."""
    take: Callable[[Result, Options], Grey | Mask | bytes] | None = None
    """Needed only if it is not the result's attribute of the same name."""
    suffix: str = ".png"
    """Of its file in a batch."""

    @property
    def include(self) -> str:
        return self.part_of or self.name

    @property
    def field(self) -> str:
        return self.name if self.form == "bytes" else f"{self.name}_png"

    def of(self, result: Result, options: Options) -> Grey | Mask | bytes:
        return self.take(result, options) if self.take else getattr(result, self.name)


MASK = Output("mask", "mask", "masks", "255 on usable texture: the region less lashes, lid shadow and reflections.")
"""Always given."""

OUTPUTS = (
    MASK,
    Output("region", "mask", "regions", "255 between the pupil, the limbus and the lids."),
    Output("overlay", "colour", "overlays", "The result drawn over the image, in colour."),
    Output(
        "normalized",
        "grey",
        "normalized",
        "The unwrapped iris.",
        take=lambda result, options: result.normalized(options.convention).image,
    ),
    Output(
        "normalized_mask",
        "mask",
        "normalized_masks",
        "The unwrapped iris's mask.",
        part_of="normalized",
        take=lambda result, options: result.normalized(options.convention).mask,
    ),
    Output("cropped", "grey", "cropped", "The image as ISO 19794-6 kind 3."),
    Output("cropped_masked", "grey", "cropped_masked", "The image as ISO 19794-6 kind 7."),
    Output("template", "bytes", "templates", "The iris's code, for `/compare` and a gallery.", suffix=".template"),
    Output(
        "record",
        "bytes",
        "records",
        "An ISO 19794-6:2011 record of this eye, in JPEG 2000.",
        take=lambda result, options: result.record(options.record_kind, options.eye, options.max_bytes),
        suffix=".iso",
    ),
    # For a page to draw on: browsers read no JPEG 2000, TIFF or record.
    Output("image", "grey", None, "The upload as it was read, upright and grey."),
)

_OPTIONAL = [output for output in OUTPUTS if output is not MASK and not output.part_of]
INCLUDES = tuple(output.name for output in _OPTIONAL)
BATCH_INCLUDES = tuple(output.name for output in _OPTIONAL if output.folder)
FOLDERS = {output.name: output.folder for output in OUTPUTS if output.folder}


def chosen(include: Collection[str]) -> list[Output]:
    return [output for output in OUTPUTS if output is MASK or output.include in include]
