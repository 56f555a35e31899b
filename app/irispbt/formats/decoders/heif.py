"""HEIC and AVIF, which share the HEIF container. Their libraries are loaded with the first such file."""

import io

import numpy as np

from irispbt.formats.decoders.av1 import coded_pixels
from irispbt.formats.decoders.boxes import boxes
from irispbt.formats.image_file import ImageFile, UnreadVariantError
from irispbt.formats.orientation import exif_orientation

_CODEC_BRANDS = (b"heic", b"heix", b"avif", b"avis")
_LONGEST_BRAND_LIST = 256


def brand(data: bytes) -> bytes:
    """The brand that names the codec. Some phones list it after a general one."""
    end = min(int.from_bytes(data[:4]), _LONGEST_BRAND_LIST)
    brands = (data[start : start + 4] for start in range(8, end, 4))
    return next((brand for brand in brands if brand in _CODEC_BRANDS), data[8:12])


def open_heic(data: bytes) -> ImageFile:
    import pillow_heif

    # libheif turns the image as the container says. The EXIF orientation only repeats that.
    file = pillow_heif.open_heif(data)
    width, height = file.size
    return ImageFile(width, height, lambda _: np.array(file), white=2**16 - 1)  # deep grey comes at full scale


def open_avif(data: bytes) -> ImageFile:
    from PIL.AvifImagePlugin import AvifImageFile

    if any(name == b"moov" for name, _ in boxes(data)):
        raise UnreadVariantError("an animation")
    file = AvifImageFile(io.BytesIO(data))
    orientation = exif_orientation(file.info.get("exif", b""))  # Pillow gives the container's as EXIF
    streams = coded_pixels(data)
    load = max(*streams, sum(streams) // 3)  # with room for alpha, and for tiles that overhang
    return ImageFile(*file.size, lambda _: np.array(file), orientation=orientation, load=load)
