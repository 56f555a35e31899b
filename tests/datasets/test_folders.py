import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from irispbt import Circle, DataError
from irispbt.datasets.folders import read_folders
from irispbt.datasets.labels_csv import read_labels_csv
from irispbt.ledger import append_lines, checksum
from tests.formats.files import record_2011, saved
from tests.outputs.labelled import distances

GREY = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)
RADII = distances(GREY.shape, Circle(32, 24, 0))
RING = (RADII > 6) & (RADII <= 20)
WHITE = RING * np.uint8(255)
CSV = """image,subject,eye,pupil_x,pupil_y,pupil_r,iris_x,iris_y,iris_r,iris
a.png,s1,L,32.5,24,6.25,32,24,20,
b.bmp,,R,,,,,,,
c.png,s2,,,,,,,,none
"""
CLEAN = {
    "images/a.png": saved(GREY),
    "images/b.bmp": saved(GREY, "BMP"),
    "images/c.png": saved(GREY),
    "regions/a.png": saved(WHITE),
    "regions/b.png": saved(WHITE),
    "labels.csv": CSV,
}
EXPECTED = [
    ("s1", "L", True, Circle(32.5, 24, 6.25), Circle(32, 24, 20), RING.tolist()),
    ("b.bmp", "R", True, None, None, RING.tolist()),
    ("s2", None, False, None, None, None),
]


@pytest.fixture
def read(tmp_path):
    def read(changes):
        """Reads the clean folder with these files changed; None removes one."""
        for name, content in (CLEAN | changes).items():
            if content is not None:
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_folders([tmp_path])

    return read


def facts(samples):
    return [
        (s.subject, s.eye, s.has_iris, s.pupil, s.iris, None if s.region is None else s.region.tolist())
        for s in samples
    ]


def painted(inside, outside):
    return np.where(RING[..., None], inside, outside).astype(np.uint8)


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8)).convert("P")
    image.putpalette(np.ravel(colours).tolist())
    return image


def test_a_clean_folder(read, tmp_path):
    samples = read({"masks/a.png": saved(WHITE[::-1]), "masks/b.png": saved(WHITE)})
    assert facts(samples) == EXPECTED
    assert (samples[0].name, samples[0].source) == (str(tmp_path / "images/a.png"), tmp_path.name)
    np.testing.assert_array_equal(samples[0].grey, GREY)
    np.testing.assert_array_equal(samples[0].mask, RING[::-1], strict=True)


def test_images_alone_are_a_folder_and_each_is_its_own_subject(read):
    only_images = dict.fromkeys(["labels.csv", "regions/a.png", "regions/b.png"])
    samples = read(only_images | {"images/s3/a.iso": record_2011([(1, saved(GREY))])})
    assert facts(samples) == [(name, None, True, None, None, None) for name in ("a.png", "b.bmp", "c.png", "s3/a.iso")]


LABELS = {
    "0 and 1": saved(RING.astype(np.uint8)),
    "1 bit": saved(RING),
    "16 bits, 0 and 1": saved(RING.astype(np.uint16)),
    "16 bits, full": saved(RING * np.uint16(65535), "TIFF"),
    "palette": saved(with_palette(RING, [(0, 0, 0), (128, 0, 0)])),
    "palette with white first": saved(with_palette(~RING, [(255, 255, 255), (0, 0, 0)]), "BMP"),
    "RGB": saved(WHITE, "WEBP", lossless=True),
    "RGB, 0 and 1": saved(painted((0, 0, 1), 0)),
    "opaque RGBA": saved(WHITE, mode="RGBA"),
    "white on transparent white": saved(painted(255, (255, 255, 255, 0))),
    "black on transparent": saved(painted((0, 0, 0, 255), 0)),
    "smoothed edges": saved((255 * np.clip(np.minimum(RADII - 6.01, 20.01 - RADII) + 0.5, 0, 1)).astype(np.uint8)),
    "PGM": saved(WHITE, "PPM"),
    "JPEG 2000": saved(WHITE, "JPEG2000"),
}
SHEETS = {
    "byte-order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "semicolons, decimal commas": CSV.replace(",", ";").replace(".5", ",5").replace(".25", ",25"),
    "quoted decimal commas": CSV.replace("32.5", '"32,5"'),
    "tabs": CSV.replace(",", "\t"),
    "capitals": CSV.upper().replace("S1", "s1").replace("S2", "s2"),
    "spaces": CSV.replace(",", " , ").replace("pupil_", "Pupil "),
    "empty rows": "\n,,,\n" + CSV.replace("\n", "\n,,,,,,,,,\n\n"),
    "titles": "Labels, by image; March\nsep=,\nImage\n" + CSV,
    "other columns": CSV.replace("\n", ",note,,\n"),
    "words for eyes": CSV.replace(",L,", ",Left,").replace(",R,", ",right,"),
    "paths and bare names": CSV.replace("a.png", "images\\a.png").replace("b.bmp", "b"),
    "NA for empty cells": CSV.replace(",,R,,,,,,,", ",NA,R" + ",NA" * 7),
    "short rows": CSV.replace("R,,,,,,,", "R"),
}
FORMS = {
    **{f"label: {name}": {"regions/a.png": data} for name, data in LABELS.items()},
    **{f"sheet: {name}": {"labels.csv": text} for name, text in SHEETS.items()},
    "other extensions": {"regions/a.png": None, "regions/A.TIFF": saved(WHITE, "TIFF")},
    "capital extensions": {"images/a.png": None, "images/a.PNG": saved(GREY)},
    "a label named with the image's extension": {"regions/b.png": None, "regions/b.bmp.png": saved(WHITE)},
    "stray files": dict.fromkeys(["images/.DS_Store", "images/Thumbs.db", "images/._a.png", "regions/._a.png"], "x"),
    "an empty label for no iris": {"regions/c.png": saved(0 * WHITE)},
    "a capital sheet": {"labels.csv": None, "Labels.CSV": CSV},
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_one(read, form):
    assert facts(read(FORMS[form])) == EXPECTED


def sheet(old, new):
    return {"labels.csv": CSV.replace(old, new)}


TWO_CLASSES = np.where(RADII <= 6, 2, RING)
FAULTS = [
    ({"regions/b.png": None, "regions/bb.png": saved(WHITE)}, r"regions.bb\.png is the label of no image"),
    ({"regions/b.png": saved(WHITE[:, :60])}, r"b\.png: the label is 60×48, but its image is 64×48"),
    ({"regions/b.png": saved(0 * WHITE)}, r"b\.png: the label is empty"),
    ({"regions/b.png": saved(255 - WHITE)}, r"b\.png: .*background is not black"),
    ({"regions/b.png": saved(painted((253, 231, 36), (68, 1, 84)))}, r"b\.png: .*background is not black"),
    ({"regions/b.png": saved(TWO_CLASSES.astype(np.uint8))}, r"b\.png: .*several values"),
    ({"regions/b.png": saved(with_palette(TWO_CLASSES, [(0, 0, 0), (128, 0, 0), (0, 128, 0)]))}, "several values"),
    ({"regions/b.png": saved(WHITE, "JPEG")}, r"b\.png: JPEG"),
    ({"regions/b.tif": saved(WHITE, "TIFF")}, r"b\.bmp has two labels"),
    ({"regions/c.png": saved(WHITE)}, r"c\.png: the label marks an iris, but .*row 4"),
    ({"images/b.png": saved(GREY)}, r"b\.png could be the label of"),
    ({"images/b.bmp": CLEAN["images/b.bmp"][:-9]}, r"b\.bmp: .*cut short"),
    (dict.fromkeys(["images/a.png", "images/b.bmp", "images/c.png"]), "no images"),
    ({"labels.csv": CSV.encode("utf-16")}, r"labels\.csv: .*CSV UTF-8"),
    (sheet("image,", "file,"), r"labels\.csv: .*named image"),
    (sheet("eye,", "Subject,"), "row 1: two columns are named subject"),
    (sheet("b.bmp", "z.bmp"), r"labels\.csv, row 3: .*z\.bmp"),
    (sheet("b.bmp", "A.png"), "row 3: .* listed already, at .*row 2"),
    (sheet("b.bmp", ""), "row 3: the image cell is empty"),
    (sheet("20,\n", "20,,5\n"), "row 2: more cells"),
    (sheet("32.5", "32,5"), "row 2: "),
    (sheet("32.5", '"1,234"'), "row 2: pupil_x is 1,234, which may be thousands"),
    (sheet("32.5", "#REF!"), "row 2: pupil_x is '#REF!'"),
    (sheet("32.5", "inf"), "row 2: pupil_x is 'inf'"),
    (sheet("32.5", "nan"), "row 2: pupil_x is missing"),
    (sheet("6.25", ""), "row 2: pupil_r is missing"),
    (sheet("6.25", "-1"), "row 2: pupil_r is -1"),
    (sheet("6.25", "25"), "row 2: the pupil is not inside"),
    (sheet(",24,", ",240,"), "row 2: a circle lies outside"),
    (sheet("20,\n", "20,none\n"), "row 2: iris is none, yet"),
    (sheet(",s1,", ',"s1,'), "row 2: a quote is never closed"),
    (sheet(",s1,", ',"s1\nb.bmp,s1",'), "row 2: the subject runs over several lines"),
    (sheet(",R,", ",both,"), "row 3: eye is 'both'"),
    (sheet("none", "closed"), "row 4: iris is 'closed'"),
]


@pytest.mark.parametrize(("changes", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_each_fault_is_named_with_its_place(read, changes, message):
    with pytest.raises(DataError, match=message):
        read(changes)


@pytest.mark.parametrize("cell", ["1032.5", "1,032.5", "1.032,5", "1\u00a0032,5", "1'032.5", "1.0325E+3"])
def test_unambiguous_thousands_are_read(tmp_path, cell):
    (tmp_path / "labels.csv").write_text(f"image;iris_x;iris_y;iris_r\na.png;{cell};1;1", encoding="utf-8")
    assert read_labels_csv(tmp_path / "labels.csv")[0].iris.x == 1032.5


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(DataError, match="nowhere"):
        read_folders([tmp_path / "nowhere"])


def subjects(tmp_path, cells, eye="L"):
    rows = [f"{number}.png,{cell},{eye}" for number, cell in enumerate(cells)]
    (tmp_path / "labels.csv").write_text("\n".join(["image,subject,eye", *rows]), encoding="utf-8")
    return [row.subject for row in read_labels_csv(tmp_path / "labels.csv")]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Nan", "Nan", "Na", "Null"], ["Nan", "Nan", "Na", "Null"]),
        (["NaN", "NaN", "N/A", "N/A", "#N/A", "NA", ""], [None] * 7),
        (["Ann", "ann", "ANN\u200b", "Anne"], ["Ann", "Ann", "Ann", "Anne"]),
        (["Zo\u00eb Li", "zoe\u0308\u00a0 li", "Zoe Li"], ["Zo\u00eb Li", "Zo\u00eb Li", "Zoe Li"]),
        (["007", "007", "70", "1.1", "1.10", "0"], ["007", "007", "70", "1.1", "1.10", "0"]),
    ],
)
def test_each_person_is_one_subject(tmp_path, cells, expected):
    assert subjects(tmp_path, cells) == expected


@pytest.mark.parametrize("blank", ["NA", "nan", "NULL"])
def test_a_word_for_an_empty_cell_is_taken_for_one_only_where_other_columns_use_it(tmp_path, blank):
    assert subjects(tmp_path, [blank, blank], eye=blank) == [None, None]
    with pytest.raises(DataError, match=f"row 2: subject is {blank}, which may be a person"):
        subjects(tmp_path, [blank, blank])


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["007", "7"], "row 3: .*007, of .*row 2"), (["7", "7.0"], "row 3: "), (["1.23E+15"], "row 2: .*rounded")],
)
def test_numbers_that_a_spreadsheet_may_have_changed_are_refused(tmp_path, cells, message):
    with pytest.raises(DataError, match=message):
        subjects(tmp_path, cells)


def test_an_image_may_be_named_like_an_empty_cell(read):
    samples = read({"images/c.png": None, "images/nan.png": saved(GREY)} | sheet("c.png", "nan"))
    assert facts(samples) == EXPECTED


def test_a_colour_image_keeps_its_colour(read):
    colour = np.dstack([GREY, GREY[::-1], 255 - GREY])
    first, second, _ = read({"images/a.png": saved(colour)})
    np.testing.assert_array_equal(first.colour, colour)
    assert second.colour is None


def test_each_folder_is_one_source_with_a_name_of_its_own(tmp_path):
    names = ["a/x/eyes", "b/x/eyes", "y/eyes", "other"]
    for name in names:
        (tmp_path / name / "images").mkdir(parents=True)
        (tmp_path / name / "images/a.png").write_bytes(saved(GREY))
    assert [sample.source for sample in read_folders([tmp_path / name for name in [*names, "y/../other"]])] == names


def test_a_link_to_itself_is_named(read, tmp_path):
    read({})
    (tmp_path / "images/c.png").unlink()
    (tmp_path / "images/c.png").symlink_to("c.png")
    with pytest.raises(DataError, match=r"c\.png: .*cannot be read"):
        read_folders([tmp_path])


def test_a_prediction_is_a_label_only_once_it_is_corrected(read, tmp_path):
    line = {"outputs": {"region": "regions/a.png"}, "sha256": {"region": checksum(saved(WHITE[::-1]))}}
    append_lines(tmp_path / "results.jsonl", [line])
    with pytest.raises(DataError, match=r"a\.png is a prediction"):
        read({"regions/a.png": saved(WHITE[::-1])})
    assert facts(read({})) == EXPECTED
    assert facts(read({"results.jsonl": '{"loss": 1}\n'})) == EXPECTED


def test_predictions_that_the_released_version_wrote_into_a_data_folder_are_refused(tmp_path):
    released = Path(__file__).parents[1] / "fixtures/released-0.1.0"
    shutil.copytree(released / "segmented", tmp_path, dirs_exist_ok=True)
    shutil.copytree(released / "eyes/images", tmp_path / "images")
    with pytest.raises(DataError, match="is a prediction"):
        read_folders([tmp_path])
    (tmp_path / "results.jsonl").unlink()
    assert len(read_folders([tmp_path])) == 5
