"""A data folder's annotations/: drafts, and which of the outlines in there a person has seen to."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from irispbt.datasets.coco import read_coco, write_coco
from irispbt.datasets.names import Files, NameIndex
from irispbt.datasets.outlines import Outlines
from irispbt.errors import DataError
from irispbt.formats.atomic import replacing
from irispbt.formats.limits import MAX_FILE_BYTES
from irispbt.formats.listing import list_files

FOLDER = "annotations"
_AS_DRAFTED = ".as-drafted"
"""A copy of each file of drafts, by which a correction is told from a draft that merely went through a tool."""


class Annotations(NamedTuple):
    checked: dict[PurePosixPath, Outlines]
    remarks: list[str]


def save_drafts(folder: Path, drafts: Mapping[str, Outlines]) -> Path:
    """Under a new name, as earlier drafts may have been corrected where they are."""
    (folder / _AS_DRAFTED).mkdir(parents=True, exist_ok=True)
    names = chain(["drafts.json"], (f"drafts-{number}.json" for number in count(2)))
    name = next(name for name in names if not any((up / name).exists() for up in (folder, folder / _AS_DRAFTED)))
    for path in (folder / _AS_DRAFTED / name, folder / name):
        with replacing(path) as file:
            file.write(write_coco(drafts))
    return folder / name


def read_annotations(folder: Path, images: Files) -> Annotations:
    index, drafts = NameIndex(images), defaultdict(list)
    by_stem: dict[str, list[PurePosixPath]] = defaultdict(list)
    for name in images:
        by_stem[name.stem].append(name)

    def image_of(name: str, place: str) -> PurePosixPath:
        """A tool may have dropped the folders, or saved the image under another extension."""
        alike = by_stem.get(PurePosixPath(name.replace("\\", "/")).stem, [])
        return alike[0] if len(alike) == 1 else index.image(name, place)

    for path in folder.glob(f"{_AS_DRAFTED}/*.json"):
        for spelling, outlines in read_coco(path.read_bytes(), str(path)) or ():
            drafts[PurePosixPath(spelling).stem].append(outlines)
    checked, unchecked, remarks = dict[PurePosixPath, Outlines](), set(), []
    for place, data in _documents(folder):
        if (found := read_coco(data, place)) is None:
            remarks.append(f"{place} is passed over, as it is not COCO with a category named iris.")
        for spelling, outlines in found or ():
            if not _is_checked(outlines, drafts[PurePosixPath(spelling.replace("\\", "/")).stem]):
                unchecked.add(PurePosixPath(spelling).stem)
            elif _disagree(earlier := checked.setdefault(image_of(spelling, place), outlines), outlines):
                raise DataError(f"{earlier.place} and {outlines.place} disagree. Remove the older export.")
    if waiting := unchecked - {name.stem for name in checked}:
        remarks.append(
            f"{len(waiting)} drafts are passed over, as nobody has corrected them or labelled their box checked. "
            f"The corrected export goes in {folder}."
        )
    return Annotations(checked, remarks)


def _is_checked(outlines: Outlines, drafts: list[Outlines]) -> bool:
    if outlines.markers - {"draft"}:
        return True
    return all(map(outlines.is_moved_from, drafts)) if drafts else not outlines.markers


def _disagree(first: Outlines, second: Outlines) -> bool:
    is_closed = {"no_iris" in outlines.markers for outlines in (first, second)}
    return first is not second and (len(is_closed) > 1 or (is_closed == {False} and first.is_moved_from(second)))


def _documents(folder: Path) -> Iterator[tuple[str, bytes]]:
    """CVAT exports a zip archive, which may be left as it is."""
    for path in list_files(folder):
        if path.suffix.casefold() == ".json":
            yield str(path), path.read_bytes()
        elif path.suffix.casefold() == ".zip":
            try:
                with zipfile.ZipFile(path) as archive:
                    for member in archive.infolist():
                        if (name := PurePosixPath(member.filename)).suffix == ".json" and name.name[0] != ".":
                            if member.file_size > MAX_FILE_BYTES:
                                raise DataError(f"{path}: {name} has more than {MAX_FILE_BYTES:,} bytes.")
                            yield f"{path}/{name}", archive.read(member)
            except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
                raise DataError(f"{path} is damaged or cut short. Export it again.") from None
