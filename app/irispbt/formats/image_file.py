"""What every format's reader returns, and the errors that they share."""

from collections.abc import Callable
from dataclasses import dataclass

from irispbt.errors import BadImageError, TooLargeError
from irispbt.formats.pixels import Samples


@dataclass(frozen=True)
class ImageFile:
    """A file whose header has been read. Its orientation may still swap `width` and `height`."""

    width: int
    height: int
    decode: Callable[[bool], Samples]
    """The samples as they are stored. The argument asks for alpha, which a decoder may otherwise spare itself."""
    white: int | None = None
    """The sample value of white, if the file states one other than its type's largest."""
    orientation: int = 1
    """As EXIF numbers it."""
    load: int = 0
    """The pixels that count against the limit, if decoding takes more memory than the size suggests."""


class UnreadVariantError(Exception):
    """The file may be valid, but its decoder cannot read it. The text says what is special about it."""


class DamageError(Exception):
    """The file contradicts itself."""


def check_size(width: int, height: int, max_pixels: int) -> None:
    if width < 1 or height < 1:
        raise BadImageError("The image has no pixels.")
    if width * height > max_pixels:
        raise TooLargeError(f"The image has more than {max_pixels:,} pixels. Crop it to the eye, or scale it down.")


def damaged(name: str) -> BadImageError:
    return BadImageError(f"The {name} data is cut short or corrupt. Send the whole file again.")
