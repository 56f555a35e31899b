"""One image with whatever is known about it."""

from dataclasses import dataclass

from irispbt.arrays import Colour, Grey, Mask
from irispbt.geometry import Circle


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    """Names the image in messages: its path, for a file."""
    source: str
    """The data folder's name."""
    subject: str
    """Unique within the source. An image without a subject is its own."""
    grey: Grey
    eye: str | None = None
    has_iris: bool = True
    region: Mask | None = None
    mask: Mask | None = None
    pupil: Circle | None = None
    iris: Circle | None = None
    """A rendered eye that is closed has one too, centred where its lids meet."""
    colour: Colour | None = None
    """None for a grey image."""
