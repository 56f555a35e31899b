"""Files that are whole at both ends but damaged within, and odd ones that are sound."""

import re

import cv2
import numpy as np
import pytest
from PIL import Image

from irispbt.errors import BadImageError, UnsupportedFormatError
from irispbt.formats.images import decode_image
from tests.formats.files import saved

GREY = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (240, 320), np.uint8), (0, 0), 1)
END_MARKER = b"\xff\xd9"


def turned_jpeg(exif=None):
    tags = Image.Exif()
    tags[0x0112] = 6
    return saved(GREY, "JPEG", exif=exif or tags)


JPEGS = {
    "grey": saved(GREY, "JPEG"),
    "colour": saved(GREY, "JPEG", "RGB"),
    "CMYK": saved(GREY, "JPEG", "CMYK"),
    "restart markers": saved(GREY, "JPEG", restart_marker_rows=1),
    "turned": turned_jpeg(),
}


ODDITIES = {
    "none": lambda data: data,
    "spare bytes between segments": lambda data: data.replace(b"\xff\xdb", b"\0\7\xff\xdb", 1),
    "bytes after the end": lambda data: data + bytes(700),
    "an unknown JFIF version": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\2", 1),
    "zeros before the end": lambda data: data[:-2] + bytes(700) + END_MARKER,
    "a webcam's padding": lambda data: re.sub(rb"(?=\xff[\xd0-\xd7])", b"\xff\0" * 5, data),
    "a phone's scan header": lambda data: data.replace(b"\0\x3f\0", b"\0\0\0", 1),
    "no end marker": lambda data: data[:-2],
}
ODD_JPEGS = {f"{form}, {name}": (data, odd(data)) for form, data in JPEGS.items() for name, odd in ODDITIES.items()}
PROGRESSIVE = saved(GREY, "JPEG", progressive=True)
ODD_JPEGS |= {f"progressive, {name}": (PROGRESSIVE, ODDITIES[name](PROGRESSIVE)) for name in list(ODDITIES)[:4]}


@pytest.mark.parametrize("form", ODD_JPEGS)
def test_an_odd_jpeg_reads_as_a_clean_one(form):
    clean, odd = ODD_JPEGS[form]
    np.testing.assert_array_equal(decode_image(odd), decode_image(clean))


@pytest.mark.parametrize("form", ODD_JPEGS)
def test_no_oddity_hides_that_a_jpeg_lost_a_part(form):
    clean, data = ODD_JPEGS[form]
    for start in range(1000, len(clean) - 2000, 1500):
        for rest in (END_MARKER, data[start + 1460 :], bytes(1460) + data[start + 1460 :]):
            with pytest.raises(BadImageError, match="JPEG data is cut short or corrupt"):
                decode_image(data[:start] + rest)


def test_a_progressive_jpeg_cut_between_its_scans_is_refused():
    with pytest.raises(BadImageError):
        decode_image(PROGRESSIVE[: PROGRESSIVE.rindex(b"\xff\xc4")])


def test_a_jpeg_with_damaged_exif_reads_as_one_without():
    np.testing.assert_array_equal(decode_image(turned_jpeg(b"Exif\0\0no tags")), decode_image(JPEGS["grey"]))


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate", "jpeg"])
def test_a_compressed_tiff_with_a_hole_is_refused(mode, compression):
    data = saved(GREY, "TIFF", mode, compression=compression)
    with pytest.raises(BadImageError, match="TIFF data is cut short or corrupt"):
        decode_image(data[:5000] + bytes(512) + data[5512:])


@pytest.mark.parametrize("format", ["PNG", "WEBP", "JPEG2000", "AVIF", "BMP", "PPM", "TIFF"])
def test_any_other_file_that_lost_a_part_is_refused(format):
    data = saved(GREY, format)
    for start in range(500, len(data) - 512, len(data) // 5):
        with pytest.raises(BadImageError):
            decode_image(data[:start] + data[start + 512 :])


def test_a_jpeg_of_endless_scans_is_refused_before_it_is_decoded():
    last_scan = PROGRESSIVE[PROGRESSIVE.rindex(b"\xff\xda") :][:20]
    with pytest.raises(UnsupportedFormatError, match="so many scans"):
        decode_image(PROGRESSIVE[:-2] + last_scan * 1000 + END_MARKER)
