import numpy as np
import pytest

from irispbt.errors import BadImageError, BadRequestError, TooLargeError
from irispbt.formats.captures import read_capture
from irispbt.formats.limits import MAX_FILE_BYTES
from irispbt.formats.listing import list_files
from tests.formats.files import record_2005, record_2011, saved

GREY = np.random.default_rng(0).integers(0, 256, (12, 20), np.uint8)
DEEP = GREY.astype(np.uint16)
ARRAYS = {
    "grey": GREY,
    "one channel": GREY[..., None],
    "RGB": np.dstack([GREY] * 3),
    "RGBA": np.dstack([GREY] * 3 + [0 * GREY]),
    "16 bits": DEEP * 257,
    "10 bits, big-endian": (DEEP << 2).astype(">u2"),
    "12 bits with opaque alpha": np.dstack([DEEP << 4] * 3 + [0 * DEEP + 65535]),
    "Fortran order": np.asfortranarray(GREY),
    "strided": GREY.repeat(2, axis=1)[:, ::2],
    "read-only": np.frombuffer(GREY.tobytes(), np.uint8).reshape(GREY.shape),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_every_array_gives_a_plain_grey_image_of_its_own(form):
    grey = read_capture(ARRAYS[form]).grey
    np.testing.assert_array_equal(grey, GREY, strict=True)
    assert grey.flags.c_contiguous
    assert grey.flags.writeable
    assert not np.shares_memory(grey, ARRAYS[form])


def test_arrays_are_in_rgb_order():
    assert read_capture(np.array([[[255, 0, 0], [0, 0, 255]]], np.uint8)).grey.tolist() == [[76, 29]]


RGB = np.dstack([GREY, GREY // 2, 255 - GREY])
COLOURED = {
    "array": RGB,
    "RGBA array": np.dstack([RGB, GREY]),
    "12-bit array": RGB.astype(np.uint16) << 4,
    "raw record": record_2005([(1, [RGB[::-1].tobytes()])], size=(20, 12), encoding=4, properties=0b1000),
    "PNG record": record_2011([(1, saved(RGB))]),
    **{format: saved(RGB, format, lossless=True) for format in ("PNG", "BMP", "TIFF", "WEBP", "JPEG2000", "PPM")},
}


@pytest.mark.parametrize("form", COLOURED)
def test_colour_is_kept_beside_the_luma(form):
    capture = read_capture(COLOURED[form])
    np.testing.assert_array_equal(capture.colour, RGB, strict=True)
    np.testing.assert_allclose(capture.grey, RGB @ [0.299, 0.587, 0.114], atol=0.51)
    assert capture.colour.flags.c_contiguous
    assert capture.colour.flags.writeable
    assert not np.shares_memory(capture.colour, RGB)


def test_grey_saved_as_rgb_has_no_colour():
    for source in (*ARRAYS.values(), saved(GREY, "PNG", "RGB"), saved(GREY, "JPEG", "RGB")):
        assert read_capture(source).colour is None


@pytest.mark.parametrize("channel", range(3))
def test_one_tinted_pixel_is_colour(channel):
    tinted = np.dstack([GREY] * 3)
    tinted[-1, -1, channel] ^= 1
    np.testing.assert_array_equal(read_capture(tinted).colour, tinted)


def test_bytes_and_paths_are_read_whatever_the_name(tmp_path):
    png, path = saved(GREY), tmp_path / "eye.jpg"
    path.write_bytes(png)
    for source in (png, bytearray(png), memoryview(png), path, str(path)):
        np.testing.assert_array_equal(read_capture(source).grey, GREY)


def test_a_record_of_one_image_is_a_capture_and_one_of_two_is_not():
    assert read_capture(record_2011([(1, saved(GREY))], kind=7)).kind == "cropped_masked"
    with pytest.raises(BadRequestError, match="/segment/record"):
        read_capture(record_2011([(1, saved(GREY)), (2, saved(GREY))]))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "cv2.imread returns None"),
        ([[1, 2]], "not list"),
        (GREY / 255, "not float64"),
        (GREY > 9, "not bool"),
        (GREY.ravel(), "shape"),
        (np.zeros((3, 12, 20), np.uint8), "shape"),
        (np.zeros((0, 20), np.uint16), "no pixels"),
        (b"", "empty"),
        ("no such file.png", "No such file"),
    ],
)
def test_what_is_not_an_image_is_named(source, words):
    with pytest.raises(BadImageError, match=words):
        read_capture(source)


def test_limits_hold_for_arrays_and_files(tmp_path):
    with pytest.raises(TooLargeError):
        read_capture(GREY, max_pixels=100)
    with (tmp_path / "video").open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(TooLargeError):
        read_capture(tmp_path / "video")


def test_listing_passes_over_stray_files_and_looping_links(tmp_path):
    for name in ("b.PNG", "a/c", ".DS_Store", "._b.PNG", "a/Thumbs.db", "Desktop.ini", "__MACOSX/b.PNG", ".git/d"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/up").symlink_to(tmp_path)
    assert list_files(tmp_path) == [tmp_path / "a/c", tmp_path / "b.PNG"]
