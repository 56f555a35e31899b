"""Valid files of less usual kinds: each is read as it looks, or refused as unsupported."""

import io
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from irispbt.datasets.label_images import decode_label
from irispbt.errors import BadImageError, TooLargeError, UnsupportedFormatError
from irispbt.formats.captures import read_capture
from irispbt.formats.headers import read_header
from tests.formats.files import saved, tiff

Y, X = np.indices((70, 90))
RGB = np.dstack([2 * X, 3 * Y, 200 - X - Y]).astype(np.uint8)
GREY = np.ascontiguousarray(RGB[..., 0] + RGB[..., 1] // 4)
DEEP_GREY, DEEP_RGB = GREY * np.uint16(257), RGB * np.uint16(257)
HALF = np.full_like(GREY, 128)
TAGS = Image.Exif()
TAGS[0x0112] = 6
TURNED = TAGS.tobytes()


def heic(samples, mode="RGB", **options):
    file = io.BytesIO()
    pillow_heif.from_bytes(mode, samples.shape[1::-1], samples.tobytes()).save(file, quality=90, **options)
    return file.getvalue()


def planar(samples, **options):
    return tiff(np.moveaxis(samples, 2, 0), photometric="rgb", planarconfig="separate", **options)


def with_alpha(samples, kind, photometric="rgb"):
    return tiff(np.dstack([samples, HALF]), photometric=photometric, extrasamples=[kind])


def with_a_whole_last_strip():
    file = io.BytesIO(tiff(np.vstack([GREY, GREY[:10]]), rowsperstrip=16, compression="zlib"))
    tifffile.TiffFile(file).pages.first.tags["ImageLength"].overwrite(len(GREY))
    return file.getvalue()


EXACT = {
    "a whole last strip": (with_a_whole_last_strip(), GREY),
    "a short last strip": (tiff(GREY, rowsperstrip=16, compression="zlib"), GREY),
    "white is zero": (tiff(~GREY, photometric="miniswhite"), GREY),
    "white is zero, 16 bits": (tiff(~DEEP_GREY, photometric="miniswhite"), GREY),
    "white is zero, 12 of 16 bits": (tiff(~DEEP_GREY >> 4, photometric="miniswhite"), GREY),
    "planar": (planar(RGB), RGB),
    "planar, 16 bits": (planar(DEEP_RGB, compression="lzw"), RGB),
    "alpha": (with_alpha(RGB, "unassalpha"), RGB),
    "grey and alpha": (with_alpha(GREY, "unassalpha", "minisblack"), GREY),
    "premultiplied alpha": (with_alpha(RGB // 4, "assocalpha"), np.rint(RGB // 4 * (255 / 128))),
    "big-endian BigTIFF": (tiff(DEEP_GREY, bigtiff=True, byteorder=">"), GREY),
    "Zstandard": (tiff(DEEP_GREY, compression="zstd"), GREY),
    "tiles with a predictor": (tiff(DEEP_RGB, tile=(32, 48), compression="zlib", predictor=True), RGB),
    "fax": (saved(GREY > 99, "TIFF", compression="group4"), (GREY > 99) * 255),
    "lossless JPEG": (imagecodecs.jpeg8_encode(GREY, lossless=True), GREY),
}
CLOSE = {
    "HEIC": (heic(RGB), RGB),
    "HEIC, turned": (heic(RGB, exif=TURNED), np.rot90(RGB, -1)),
    "HEIC, 10 bits": (heic(DEEP_RGB, "RGB;16"), RGB),
    "HEIC, 10 bits, dark grey": (heic(GREY // 16 * np.uint16(257), "L;16"), GREY // 16),
    "HEIC under a general brand": (heic(RGB).replace(b"ftypheic", b"ftypmif1", 1), RGB),
    "AVIF": (saved(RGB, "AVIF", quality=90), RGB),
    "AVIF, grey": (saved(GREY, "AVIF", quality=90), GREY),
    "AVIF, turned": (saved(RGB, "AVIF", quality=90, exif=TURNED), np.rot90(RGB, -1)),
    "AVIF, 10 bits": (imagecodecs.avif_encode(DEEP_RGB >> 6, 90, bitspersample=10, speed=10), RGB),
    "JPEG": (saved(RGB, "JPEG", quality=95), RGB),
    "JPEG of CMYK": (saved(RGB, "JPEG", "CMYK", quality=95), RGB),
    "TIFF of JPEG tiles": (tiff(RGB, compression="jpeg", tile=(32, 32)), RGB),
    "TIFF of Lab": (saved(RGB, "TIFF", "LAB"), RGB),
    "TIFF of YCbCr": (saved(RGB, "TIFF", "YCbCr"), RGB),
}


def picture(data):
    capture = read_capture(data)
    pixels = capture.grey if capture.colour is None else capture.colour
    assert pixels.flags.c_contiguous
    assert pixels.flags.writeable
    return pixels


@pytest.mark.parametrize("form", EXACT)
def test_lossless_variants_are_read_as_they_look(form):
    np.testing.assert_array_equal(picture(EXACT[form][0]), EXACT[form][1])


@pytest.mark.parametrize("form", CLOSE)
def test_lossy_variants_are_read_as_they_look(form):
    data, expected = CLOSE[form]
    assert np.abs(picture(data) - expected.astype(int)).mean() < 2


@pytest.mark.parametrize("form", CLOSE)
def test_variants_keep_to_the_pixel_limit_and_are_refused_when_cut(form):
    data, _ = CLOSE[form]
    with pytest.raises(TooLargeError):
        read_header(data, GREY.size - 1)
    for length in (40, len(data) // 2, len(data) * 9 // 10):
        with pytest.raises(BadImageError):
            read_capture(data[:length])


@pytest.mark.parametrize("format", ["TIFF", "PNG"])
@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_a_label_drawn_on_a_transparent_layer_is_turned_upright(format, mode):
    layer = np.dstack([0 * RGB, ((X // 20 == 1) & (Y // 30 == 1)) * np.uint8(255)])
    label = decode_label(saved(layer, format, mode, exif=TURNED))
    np.testing.assert_array_equal(label, np.rot90(layer[..., 3] > 0, -1))


def test_threads_read_what_one_thread_does():
    files = [data for data, _ in (EXACT | CLOSE).values()] * 4
    with ThreadPoolExecutor(8) as threads:
        for data, pixels in zip(files, threads.map(picture, files), strict=True):
            np.testing.assert_array_equal(pixels, picture(data))


BMP = saved(RGB, "BMP")
UNREAD = {
    "signed TIFF": tiff(GREY.astype(np.int16)),
    "32-bit TIFF": tiff(GREY.astype(np.uint32)),
    "16-bit Lab TIFF": tiff(DEEP_RGB, photometric="cielab"),
    "CMYK JPEG 2000": saved(RGB, "JPEG2000", "CMYK"),
    "animated AVIF": saved(RGB, "AVIF", save_all=True, append_images=[Image.fromarray(~RGB)]),
    "TIFF of WebP": tiff(RGB, compression="webp"),
    "signed JPEG 2000": saved(GREY, "JPEG2000", signed=True),
    "4-bit JPEG 2000": imagecodecs.jpeg2k_encode(GREY >> 4, bitspersample=4),
    "JPEG 2000 with an offset": saved(GREY, "JPEG2000", offset=(4, 4), tile_size=(128, 128)),
    "12-bit JPEG": imagecodecs.jpeg8_encode(DEEP_GREY >> 4, bitspersample=12),
    "JPEG with chroma finer than luma": saved(RGB, "JPEG").replace(b"\1\x22\0\2\x11", b"\1\x11\0\2\x22", 1),
    "JPEG-LS": imagecodecs.jpegls_encode(GREY),
    "JPEG XL": imagecodecs.jpegxl_encode(GREY),
    "BMP that holds a PNG": BMP[:28] + struct.pack("<H I", 0, 5) + BMP[34:54] + saved(RGB),
    "a video": b"\0\0\0\x18ftypisom\0\0\0\0isommp41" + bytes(99),
}


@pytest.mark.parametrize("form", UNREAD)
def test_a_valid_file_that_is_not_read_is_not_called_corrupt(form):
    with pytest.raises(UnsupportedFormatError):
        read_capture(UNREAD[form])


def test_what_a_tiff_takes_to_decode_counts_against_the_limit():
    for data in (tiff(GREY, tile=(256, 256)), tiff(np.dstack([GREY] * 9), photometric="minisblack", planarconfig=1)):
        assert read_header(data).width == 90
        with pytest.raises(TooLargeError):
            read_header(data, 2 * GREY.size)


def test_a_heic_with_garbled_metadata_does_not_crash_the_process():
    data, expected = CLOSE["HEIC, turned"]
    assert picture(data.replace(b"Exif", b"\xfexif", 1)).shape == expected.shape


def test_an_avif_larger_than_its_container_says_keeps_to_the_limit():
    data = saved(RGB, "AVIF")
    size = data.index(b"ispe") + 8
    understated = data[:size] + struct.pack(">I I", 8, 8) + data[size + 8 :]
    assert read_header(understated, GREY.size).width == 8
    with pytest.raises(TooLargeError):
        read_header(understated, GREY.size - 1)


def test_reading_leaves_the_host_programs_settings_alone(tmp_path):
    for name, (data, _) in CLOSE.items():
        (tmp_path / name).write_bytes(data)
    program = """
import logging, pathlib, warnings, cv2, PIL.Image, PIL.ImageFile
def settings():
    pillow = PIL.Image.MAX_IMAGE_PIXELS, PIL.ImageFile.LOAD_TRUNCATED_IMAGES, "HEIF" in PIL.Image.OPEN
    return cv2.utils.logging.getLogLevel(), cv2.getNumThreads(), pillow, [*warnings.filters], [*logging.root.handlers]
before = settings()
import irispbt.formats.captures
for path in pathlib.Path().iterdir():
    irispbt.formats.captures.read_capture(path)
assert settings() == before
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
