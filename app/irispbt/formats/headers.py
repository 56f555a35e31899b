"""A file's format and size, read before any pixel is decoded."""

import io
import warnings
from contextlib import suppress
from dataclasses import dataclass

from PIL import (
    BmpImagePlugin,
    ExifTags,
    Image,
    Jpeg2KImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)
from PIL.ImageFile import ImageFile

from irispbt.errors import BadImageError, IrisError, TooLargeError, UnsupportedFormatError
from irispbt.formats.limits import MAX_PIXELS

# Each format's first bytes. Pillow's readers are called directly, since `Image.open` cannot tell a damaged
# file from a foreign one, and has a pixel limit of its own.
_FORMATS: dict[str, tuple[tuple[bytes, ...], type[ImageFile]]] = {
    "PNG": ((b"\x89PNG\r\n\x1a\n",), PngImagePlugin.PngImageFile),
    "JPEG": ((b"\xff\xd8\xff",), JpegImagePlugin.JpegImageFile),
    "JPEG 2000": ((b"\0\0\0\x0cjP  \r\n\x87\n", b"\xff\x4f\xff\x51"), Jpeg2KImagePlugin.Jpeg2KImageFile),
    "BMP": ((b"BM",), BmpImagePlugin.BmpImageFile),
    "TIFF": ((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), TiffImagePlugin.TiffImageFile),
    "WebP": ((b"RIFF",), WebPImagePlugin.WebPImageFile),
    "PGM": ((b"P1", b"P2", b"P3", b"P4", b"P5", b"P6"), PpmImagePlugin.PpmImageFile),
}
_JPEG_LS = b"\xff\xd8\xff\xf7"
_ADVICE = f"Send {', '.join(_FORMATS)} or an ISO 19794-6 record."
# How Pillow's messages begin for a valid file of a variant that it does not read.
_UNREAD_VARIANT = ("Unsupported", "cannot handle", "unknown pixel mode")

# Damaged EXIF or TIFF metadata does not harm the pixels.
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")


@dataclass(frozen=True)
class Header:
    """An EXIF orientation may still swap `width` and `height`."""

    format: str
    width: int
    height: int
    has_alpha: bool = False
    orientation: int = 1
    """Read for JPEG alone. The other formats' decoder applies it."""


def read_header(data: bytes, max_pixels: int = MAX_PIXELS) -> Header:
    """Raises BadImageError, UnsupportedFormatError or TooLargeError."""
    name = _identify(data)
    try:
        with _FORMATS[name][1](_ImpatientReader(data)) as image:
            # The JPEG 2000 decoder holds four bytes a sample, so a fourth channel must not add to what colour takes.
            channels = len(image.getbands()) if name == "JPEG 2000" else 1
            check_size(*image.size, max_pixels * 3 // max(3, channels))
            if isinstance(image, TiffImagePlugin.TiffImageFile):
                _check_tiff(image.tag_v2, len(data), max_pixels)
            return Header(name, *image.size, image.has_transparency_data, _orientation(image))
    except IrisError:
        raise
    # Pillow raises a dozen kinds of error on damaged files, and their text can quote the file.
    except Exception as error:
        if str(error).startswith(_UNREAD_VARIANT):
            raise unread_variant(name) from None
        raise damaged(name) from None


def check_size(width: int, height: int, max_pixels: int) -> None:
    if width < 1 or height < 1:
        raise BadImageError("The image has no pixels.")
    if width * height > max_pixels:
        raise TooLargeError(f"The image has more than {max_pixels:,} pixels. Crop it to the eye, or scale it down.")


def damaged(name: str) -> BadImageError:
    return BadImageError(f"The {name} data is cut short or corrupt. Send the whole file again.")


def unread_variant(name: str) -> UnsupportedFormatError:
    return UnsupportedFormatError(f"This variant of {name} is not read. {_ADVICE} Use whole samples of 8 to 16 bits.")


def _identify(data: bytes) -> str:
    if not data:
        raise BadImageError("The image is empty.")
    other_riff = data.startswith(b"RIFF") and not b"WEBP".startswith(data[8:12])
    if not other_riff and not data.startswith(_JPEG_LS):
        for name, (signatures, _) in _FORMATS.items():
            # A file may be cut short within its signature.
            if any(signature.startswith(data[: len(signature)]) for signature in signatures):
                return name
    raise UnsupportedFormatError(f"The format is not one that is read. {_ADVICE}")


def _orientation(image: ImageFile) -> int:
    if isinstance(image, JpegImagePlugin.JpegImageFile) and "exif" in image.info:
        with suppress(Exception):  # damaged EXIF does not harm the pixels
            exif = Image.Exif()  # not `getexif`, which also obeys XMP, as viewers do not
            exif.load(image.info["exif"])
            return int(exif.get(ExifTags.Base.Orientation, 1))
    return 1


def _check_tiff(tags: TiffImagePlugin.ImageFileDirectory_v2, file_size: int, max_pixels: int) -> None:
    """The TIFF decoder fills missing strips with black, and allocates a whole tile whatever the image's size."""
    offsets = tags.get(TiffImagePlugin.STRIPOFFSETS) or tags[TiffImagePlugin.TILEOFFSETS]
    lengths = tags.get(TiffImagePlugin.STRIPBYTECOUNTS) or tags.get(TiffImagePlugin.TILEBYTECOUNTS, ())
    if any(offset + length > file_size for offset, length in zip(offsets, lengths, strict=False)):
        raise damaged("TIFF")
    check_size(tags.get(TiffImagePlugin.TILEWIDTH, 1), tags.get(TiffImagePlugin.TILELENGTH, 1), max_pixels)


class _ImpatientReader(io.BytesIO):
    """Gives up on an endless header: Pillow would walk megabytes of junk a byte at a time."""

    _reads_left = 20_000

    def read(self, size: int | None = -1, /) -> bytes:
        self._reads_left -= 1
        if self._reads_left < 0:
            raise EOFError
        return super().read(size)
