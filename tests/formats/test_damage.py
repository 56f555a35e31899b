"""Files that are whole at both ends but damaged within, and odd ones that are sound."""

import cv2
import numpy as np
import pytest
from PIL import Image

from irispbt.errors import BadImageError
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


@pytest.mark.parametrize("form", JPEGS)
def test_a_jpeg_that_lost_a_part_is_refused(form):
    data = JPEGS[form]
    middle = len(data) // 2
    for damaged in (data[:middle] + END_MARKER, data[:middle] + data[middle + 1460 :]):
        with pytest.raises(BadImageError, match="JPEG data is cut short or corrupt"):
            decode_image(damaged)


@pytest.mark.parametrize("form", JPEGS)
def test_a_jpeg_with_spare_bytes_reads_as_a_clean_one(form):
    data = JPEGS[form]
    tables = data.index(b"\xff\xdb")
    for padded in (data[:-2] + bytes(700) + END_MARKER, data + bytes(700), data[:tables] + b"\0\0" + data[tables:]):
        np.testing.assert_array_equal(decode_image(padded), decode_image(data))


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_a_jpeg_with_damaged_exif_reads_as_one_without():
    np.testing.assert_array_equal(decode_image(turned_jpeg(b"Exif\0\0no tags")), decode_image(JPEGS["grey"]))


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_compressed_tiff_with_a_hole_is_refused(mode):
    data = saved(GREY, "TIFF", mode, compression="tiff_lzw")
    with pytest.raises(BadImageError, match="TIFF data is cut short or corrupt"):
        decode_image(data[:5000] + bytes(512) + data[5512:])
