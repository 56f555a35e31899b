import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irispbt.errors import BadImageError, TooLargeError, UnsupportedFormatError
from irispbt.formats.images import decode_image
from irispbt.formats.records import is_record, read_record
from tests.formats.files import record_2005, record_2011, record_irex, saved

GREY = np.random.default_rng(0).integers(0, 256, (12, 20), np.uint8)
SIZE = (20, 12)
PNG, JP2, RAW = saved(GREY), saved(GREY, "JPEG2000"), GREY.tobytes()
RIGHT, LEFT = 1, 2
RECORDS = {
    "2011 PNG": record_2011([(LEFT, PNG)], size=SIZE),
    "2011 JPEG 2000": record_2011([(LEFT, JP2)], size=SIZE, encoding=10, quality_blocks=3),
    "2011 raw": record_2011([(LEFT, RAW)], size=SIZE, encoding=2, quality_blocks=0),
    "2011 raw of 12 bits": record_2011(
        [(LEFT, (GREY.astype(int) << 4).astype(">u2").tobytes())], size=SIZE, encoding=2, depth=12
    ),
    "IREX raw": record_irex([(LEFT, RAW)], size=SIZE, encoding=2),
    "IREX JPEG 2000 with boundaries": record_irex([(LEFT, JP2)], chain_code=bytes(range(9))),
    "2005 JPEG 2000": record_2005([(LEFT, [JP2])], size=SIZE),
    "2005 raw": record_2005([(LEFT, [RAW])], size=SIZE, encoding=2),
    "2005 raw RGB": record_2005([(LEFT, [GREY.repeat(3).tobytes()])], size=SIZE, encoding=4),
    "2005 raw RGB, depth 24": record_2005([(LEFT, [GREY.repeat(3).tobytes()])], size=SIZE, encoding=4, depth=24),
}


@pytest.mark.parametrize("name", RECORDS)
def test_every_encoding_gives_the_pixels(name):
    assert is_record(RECORDS[name])
    (image,) = read_record(RECORDS[name])
    assert (image.eye, image.width, image.height) == ("left", *SIZE)
    np.testing.assert_array_equal(image.decode(), GREY, strict=True)


@pytest.mark.parametrize(
    ("properties", "upright"),
    [(0b0101, GREY), (0b0110, GREY[:, ::-1]), (0b1001, GREY[::-1]), (0b1100_1010, GREY[::-1, ::-1])],
)
def test_flips_are_undone(properties, upright):
    for record in (
        record_2011([(LEFT, PNG)], properties=properties),
        record_2005([(LEFT, [RAW])], size=SIZE, encoding=2, properties=properties),
    ):
        grey = read_record(record)[0].decode()
        np.testing.assert_array_equal(grey, upright)
        assert grey.flags.c_contiguous
        assert grey.flags.writeable  # a read-only array would compile every kernel a second time


@pytest.mark.parametrize(("code", "kind"), [(1, "uncropped"), (2, "vga"), (3, "cropped"), (7, "cropped_masked")])
def test_a_2011_record_names_its_kind(code, kind):
    assert read_record(record_2011([(LEFT, PNG)], kind=code))[0].kind == kind


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 9), st.integers(1, 9)), min_size=1, max_size=5))
def test_several_images_come_back_in_order(images):
    files = [(eye, saved(GREY[:height, :width])) for eye, width, height in images]
    expected = [(("unknown", "right", "left")[eye], GREY[:height, :width].tolist()) for eye, width, height in images]
    for record in (record_2011(files), record_2005([(eye, [data]) for eye, data in files])):
        assert [(image.eye, image.decode().tolist()) for image in read_record(record)] == expected


def test_a_2005_eye_may_have_several_images():
    images = read_record(record_2005([(RIGHT, [JP2, JP2]), (LEFT, [JP2])]))
    assert [image.eye for image in images] == ["right", "right", "left"]


def test_the_size_is_the_one_that_will_be_decoded():
    (image,) = read_record(record_2011([(LEFT, PNG)], size=(1, 1)))
    assert (image.width, image.height) == SIZE


def test_an_image_that_is_costly_to_decode_says_so():
    plain, costly = read_record(record_2011([(LEFT, JP2), (RIGHT, saved(GREY, "JPEG2000", "RGBA"))]))
    assert (plain.load, costly.load) == (GREY.size, GREY.size * 4 // 3)


def test_one_damaged_image_leaves_the_other_readable():
    damaged, whole = read_record(record_2011([(LEFT, PNG[:20]), (RIGHT, PNG)]))
    np.testing.assert_array_equal(whole.decode(), GREY)
    with pytest.raises(BadImageError):
        damaged.decode()


PAIRS = {
    "2011": lambda eyes: record_2011(eyes, size=SIZE, encoding=2),
    "2005": lambda eyes: record_2005([(eye, [data]) for eye, data in eyes], size=SIZE, encoding=2),
    "IREX": lambda eyes: record_irex(eyes, size=SIZE, encoding=2),
}


@pytest.mark.parametrize("edition", PAIRS)
def test_a_record_cut_inside_its_second_eye_keeps_the_first(edition):
    record = PAIRS[edition]([(LEFT, RAW), (RIGHT, RAW)])
    for length in range(record.index(RAW) + len(RAW), len(record)):
        whole, cut = read_record(record[:length])
        np.testing.assert_array_equal(whole.decode(), GREY)
        assert cut.eye in (("right",) if length >= record.rindex(RAW) else ("right", "unknown"))
        with pytest.raises(BadImageError, match="cut short"):
            cut.decode()


@pytest.mark.parametrize("edition", PAIRS)
def test_a_first_eye_that_lost_bytes_is_not_taken_for_a_whole_one(edition):
    record = PAIRS[edition]([(LEFT, RAW * 1280), (RIGHT, RAW * 1280)])  # as long as VGA frames
    hole = record.index(RAW) + 50
    with pytest.raises(BadImageError):
        read_record(record[:hole] + record[hole + 100 :])


@pytest.mark.parametrize(
    ("record", "error", "words"),
    [
        (record_2005([(LEFT, [JP2])], polar=1), UnsupportedFormatError, "polar"),
        (record_irex([(LEFT, JP2)], kind=16), UnsupportedFormatError, "polar"),
        (record_2011([(LEFT, PNG)], kind=16), UnsupportedFormatError, "polar"),
        (record_2005([(LEFT, [RAW])], encoding=10), UnsupportedFormatError, "JPEG-LS"),
        (RECORDS["2011 PNG"].replace(b"020", b"030", 1), UnsupportedFormatError, "edition"),
        (PNG, UnsupportedFormatError, "not an ISO"),
        (record_2011([]), BadImageError, "no image"),
        (record_2011([(LEFT, RAW[:-1])], size=SIZE, encoding=2), BadImageError, "length"),
        (record_2011([(LEFT, b"")], encoding=2), BadImageError, "no pixels"),
        (record_2011([(LEFT, RAW)], size=(65535, 65535), encoding=2), TooLargeError, "pixels"),
        (record_2011([(LEFT, PNG)] * 17), TooLargeError, "16 images"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(record, error, words):
    with pytest.raises(error, match=words):
        read_record(record)[0].decode()


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_cut_anywhere_is_a_bad_image(name):
    for length in range(4, len(RECORDS[name])):
        with pytest.raises(BadImageError):
            read_record(RECORDS[name][:length])


@st.composite
def altered_records(draw):
    record = bytearray(RECORDS[draw(st.sampled_from(sorted(RECORDS)))])
    for position, value in draw(st.dictionaries(st.integers(4, 120), st.integers(0, 255), max_size=6)).items():
        record[position] = value
    return bytes(record)


@settings(max_examples=400)
@given(altered_records() | st.builds(bytes.__add__, st.sampled_from([b"IIR\x0001", b"IIR\x0002"]), st.binary()))
def test_any_bytes_give_pixels_or_a_named_error(record):
    try:
        decoded = [(image, image.decode(max_pixels=100_000)) for image in read_record(record)]
    except BadImageError, TooLargeError, UnsupportedFormatError:
        return
    assert decoded
    for image, grey in decoded:
        assert (grey.dtype, grey.shape[:2]) == (np.uint8, (image.height, image.width))


def test_public_records(shared):
    found = {
        path.name: [(image.eye, image.kind, image.decode().shape) for image in read_record(path.read_bytes())]
        for path in shared.glob("formats/iso19794-*/*")
    }
    assert found == {
        "Sample-2Eyes.raw": [("left", None, (480, 640)), ("right", None, (480, 640))],
        "IREX-Sample.raw": [("left", "uncropped", (480, 640))],
        "Sample_IRIS.iso": [("left", None, (480, 640))],
        "Automatic_Registration_0001Left_Iris.iso": [("left", "cropped", (313, 417))],
        "info_left_auth.iso": [("left", "cropped_masked", (293, 391))],
        "info_right_registration.iso": [("right", "cropped", (284, 380))],
        "iris01.iso2011": [("left", "uncropped", (47, 76))],
    }
    (image,) = read_record((shared / "formats/iso19794-6-2011/info_left_auth.iso").read_bytes())
    bare = (shared / "formats/jpeg2000/info_left_auth.jp2").read_bytes()
    np.testing.assert_array_equal(image.decode(), decode_image(bare))
