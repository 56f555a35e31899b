import gc
import io
import struct
import sys
import zlib
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from irispbt.errors import BadImageError, TooLargeError, UnsupportedFormatError
from irispbt.formats.headers import read_header
from irispbt.formats.images import decode_image, encode_png
from tests.formats.files import lossless_forms, saved

GREY = np.random.default_rng(0).integers(0, 256, (40, 56), np.uint8)
LOSSLESS = lossless_forms(GREY)
LOSSY = {
    "JPEG": saved(GREY, "JPEG", quality=98),
    "JPEG colour": saved(GREY, "JPEG", "RGB", quality=98),
    "JPEG CMYK": saved(GREY, "JPEG", "CMYK", quality=98),
    "JPEG progressive": saved(GREY, "JPEG", quality=98, progressive=True),
    "TIFF JPEG": saved(GREY, "TIFF", compression="jpeg", quality=98),
    "WebP": saved(GREY, "WEBP", quality=100),
}
FILES = LOSSLESS | LOSSY
ORIENTATION = 0x0112


@pytest.mark.parametrize("form", LOSSLESS)
def test_every_lossless_form_gives_the_same_pixels(form):
    grey = decode_image(LOSSLESS[form])
    np.testing.assert_array_equal(grey, GREY, strict=True)
    assert grey.flags.c_contiguous


@pytest.mark.parametrize("form", LOSSY)
def test_lossy_forms_give_nearly_the_same_pixels(form):
    assert np.abs(decode_image(LOSSY[form]).astype(int) - GREY).mean() < 2


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "BMP", "JPEG2000"])
def test_colour_becomes_luma(format):
    primaries = np.repeat(np.eye(3, dtype=np.uint8)[None] * 255, 16, axis=1).repeat(16, axis=0)
    assert decode_image(saved(primaries, format))[8, 8::16].tolist() == pytest.approx([76, 150, 29], abs=1)


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("PNG", {}),
        ("JPEG", {"quality": 100}),
        ("TIFF", {}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("WEBP", {"lossless": True}),
    ],
)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(format, options, orientation):
    stored = Image.fromarray(GREY)
    stored.getexif()[ORIENTATION] = orientation
    data = saved(stored, format, exif=stored.getexif(), **options)
    np.testing.assert_allclose(decode_image(data), np.asarray(ImageOps.exif_transpose(stored), int), atol=2)


@pytest.mark.parametrize("form", FILES)
def test_a_file_cut_short_is_never_half_an_image(form):
    data = FILES[form]
    whole = decode_image(data)
    refused = 0
    lengths = [*range(30), *np.linspace(30, len(data) - 1, 30, dtype=int)]
    for length in lengths:
        try:
            np.testing.assert_array_equal(decode_image(data[:length]), whole)  # only a trailer was lost
        except BadImageError:
            refused += 1
    assert refused >= len(lengths) - 2


@pytest.mark.parametrize("form", FILES)
def test_a_file_is_let_go_without_the_garbage_collector(form):
    gc.disable()
    try:
        for data in (FILES[form] + b"\0", FILES[form][:200]):
            references = sys.getrefcount(data)
            with suppress(BadImageError):
                decode_image(data)
            assert sys.getrefcount(data) == references
    finally:
        gc.enable()


def test_a_colour_tiff_cut_within_its_strips_is_refused():
    data = saved(GREY, "TIFF", "RGB")
    with pytest.raises(BadImageError, match="cut short"):
        read_header(data[:-100])


@pytest.mark.parametrize(
    "data",
    [
        saved(GREY, "GIF"),
        saved(GREY.astype(np.float32), "TIFF"),
        b"%PDF-1.7 secret",
        b"RIFF\x10\0\0\0WAVEfmt secret",
        b"\xff\xd8\xff\xf7\0\x0b\x08\0\x10\0\x10\x01",
    ],
    ids=["GIF", "float TIFF", "PDF", "WAV", "JPEG-LS"],
)
def test_other_formats_are_refused_with_the_list_of_those_that_are_read(data):
    with pytest.raises(
        UnsupportedFormatError, match="PNG, JPEG, JPEG 2000, BMP, TIFF, WebP, PGM, HEIC, AVIF"
    ) as refusal:
        decode_image(data)
    assert "secret" not in str(refusal.value)


def test_the_pixel_limit_is_read_from_the_header():
    png = saved(GREY)
    claim = b"IHDR" + struct.pack(">II", 30_000, 30_000) + png[24:29]
    with pytest.raises(TooLargeError):
        read_header(png[:12] + claim + struct.pack(">I", zlib.crc32(claim)) + png[33:])
    header = read_header(png, max_pixels=GREY.size)
    assert (header.format, header.width, header.height) == ("PNG", 56, 40)
    with pytest.raises(TooLargeError):
        read_header(png, max_pixels=GREY.size - 1)


def test_jpeg_2000_with_alpha_has_three_quarters_of_the_pixel_limit():
    colour, with_alpha = (saved(GREY, "JPEG2000", mode) for mode in ("RGB", "RGBA"))
    assert read_header(colour, max_pixels=GREY.size).width == 56
    assert read_header(with_alpha, max_pixels=GREY.size * 4 // 3 + 1).width == 56
    with pytest.raises(TooLargeError):
        read_header(with_alpha, max_pixels=GREY.size * 4 // 3 - 1)


def test_a_header_of_endless_junk_is_given_up_on():
    jpeg = LOSSY["JPEG"]
    with pytest.raises(BadImageError):
        read_header(jpeg[:20] + bytes(100_000) + jpeg[20:])


@given(st.sampled_from(sorted(FILES)), st.dictionaries(st.integers(0, 200), st.integers(0, 255), max_size=4))
def test_an_altered_file_gives_pixels_or_a_named_error(form, changes):
    data = bytearray(FILES[form])
    for position, value in changes.items():
        data[position] = value
    try:
        grey = decode_image(bytes(data), max_pixels=100_000)
    except BadImageError, TooLargeError, UnsupportedFormatError:
        return
    assert (grey.dtype, grey.ndim) == (np.uint8, 2)
    assert 0 < grey.size <= 100_000


@pytest.mark.parametrize("compress", [True, False])
def test_any_reader_gets_back_what_was_encoded(compress):
    rgb = np.dstack([GREY, GREY // 2, 255 - GREY])
    for pixels, expected in ((GREY, GREY), (rgb, rgb), (GREY > 99, np.where(GREY > 99, 255, 0)), (GREY.T, GREY.T)):
        read = np.asarray(Image.open(io.BytesIO(encode_png(pixels, compress=compress))))
        np.testing.assert_array_equal(read, expected)


def test_public_test_files_agree_with_an_independent_decoder(shared):
    files = [
        path for path in shared.glob("formats/*/*") if "iso19794" not in path.parent.name and path.suffix != ".txt"
    ]
    assert len(files) > 200
    for path in files:
        if path.name == "rgb32bf.bmp":
            with pytest.raises(UnsupportedFormatError):
                decode_image(path.read_bytes())
            continue
        grey = decode_image(path.read_bytes())
        # Older Pillow misreads the run-length form of this picture.
        with Image.open(str(path).replace("pal4rle", "pal4")) as image:
            upright = ImageOps.exif_transpose(image)
        expected = np.asarray(upright if upright.mode.startswith("I") else upright.convert("RGBA").convert("L"), float)
        assert grey.shape == expected.shape, path.name
        if upright.mode.startswith("I"):  # more than 8 bits: the same picture, neither black nor white
            assert np.corrcoef(grey.ravel(), expected.ravel())[0, 1] > 0.99, path.name
            assert grey.max() >= 64, path.name
        else:
            assert cv2.absdiff(grey.astype(float), expected).mean() < 4, path.name
