"""A file's format, chosen by its first bytes, and its size, read before any pixel is decoded."""

from collections.abc import Callable
from dataclasses import dataclass

from irispbt.errors import BadImageError, IrisError, TooLargeError, UnsupportedFormatError
from irispbt.formats.decoders import bmp, heif, jpeg, jpeg2000, netpbm, png, tiff, webp
from irispbt.formats.image_file import ImageFile, UnreadVariantError, check_size, damaged
from irispbt.formats.limits import MAX_PIXELS, MAX_SIDE
from irispbt.formats.pixels import Samples

# Each format's signatures, and its reader.
_FORMATS: dict[str, tuple[tuple[bytes, ...], Callable[[bytes], ImageFile]]] = {
    "PNG": ((b"\x89PNG\r\n\x1a\n",), png.open_png),
    "JPEG": ((b"\xff\xd8\xff",), jpeg.open_jpeg),
    "JPEG 2000": ((b"\0\0\0\x0cjP  \r\n\x87\n", jpeg2000.CODESTREAM), jpeg2000.open_jpeg2000),
    "BMP": ((b"BM",), bmp.open_bmp),
    "TIFF": ((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), tiff.open_tiff),
    "WebP": ((b"RIFFWEBP",), webp.open_webp),
    "PGM": ((b"P1", b"P2", b"P3", b"P4", b"P5", b"P6"), netpbm.open_netpbm),
    "HEIC": ((b"ftypheic", b"ftypheix"), heif.open_heic),
    "AVIF": ((b"ftypavif", b"ftypavis"), heif.open_avif),
}
_ADVICE = f"Send {', '.join(_FORMATS)} or an ISO 19794-6 record."


@dataclass(frozen=True)
class Header:
    format: str
    width: int
    height: int
    """An EXIF orientation may still swap `width` and `height`."""
    file: ImageFile

    @property
    def load(self) -> int:
        """The pixels' worth of memory that decoding takes."""
        return max(self.width * self.height, self.file.load)

    def decode(self, *, alpha: bool = False) -> Samples:
        """The samples as they are stored. Raises BadImageError or UnsupportedFormatError."""
        samples = _with_named_errors(self.format, lambda: self.file.decode(alpha))
        if samples.shape[:2] != (self.height, self.width):
            raise damaged(self.format)
        return samples


def read_header(data: bytes, max_pixels: int = MAX_PIXELS) -> Header:
    """Raises BadImageError, UnsupportedFormatError or TooLargeError."""
    name = _identify(data)
    file = _with_named_errors(name, lambda: _FORMATS[name][1](data))
    check_size(file.width, file.height, max_pixels)
    if file.load > max_pixels:
        raise TooLargeError(f"This {name} takes more memory than {max_pixels:,} pixels do. Crop it, or send a PNG.")
    if max(file.width, file.height) > MAX_SIDE:
        raise TooLargeError(f"The image is more than {MAX_SIDE:,} pixels across. Crop it to the eye.")
    return Header(name, file.width, file.height, file)


def _identify(data: bytes) -> str:
    if not data:
        raise BadImageError("The image is empty.")
    # Two containers put a length before the name of their content.
    if data.startswith(b"RIFF"):
        start = data[:4] + data[8:12]
    elif data.startswith(b"ftyp", 4):
        start = b"ftyp" + heif.brand(data)
    else:
        start = data[:12]
    for name, (signatures, _) in _FORMATS.items():
        for signature in signatures:
            if signature.startswith(start[: len(signature)]):  # a file may be cut short within its signature
                return name
    raise UnsupportedFormatError(f"The format is not one that is read. {_ADVICE}")


def _with_named_errors[T](name: str, read: Callable[[], T]) -> T:
    """Not a generator's context manager: that leaves a cycle, which keeps the file in memory."""
    try:
        return read()
    except UnreadVariantError as variant:
        raise UnsupportedFormatError(f"{name} with {variant} is not read. {_ADVICE}") from None
    except IrisError, ImportError, MemoryError:
        raise
    # Decoders raise a dozen kinds of error on damaged files, and their text can quote the file.
    except Exception:
        raise damaged(name) from None
