"""Data folders, and trees of images and labels, to lists of what is in them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from irispbt import ledger
from irispbt.datasets import annotations
from irispbt.datasets.entries import DataSet, Entry, load_all
from irispbt.datasets.label_images import IrisValue
from irispbt.datasets.labels_csv import Row, read_labels_csv
from irispbt.datasets.name_patterns import named_rows
from irispbt.datasets.names import Files, NameIndex, files_by_name
from irispbt.datasets.sample import Sample
from irispbt.datasets.trees import match_tree
from irispbt.errors import DataError

_NOT_PICTURES = {".txt", ".md", ".pdf", ".doc", ".docx", ".htm", ".html", ".csv", ".json", ".xml", ".zip", ".rar"}
"""What comes with a download."""


@dataclass(frozen=True)
class DataChoice:
    """What a command was told to read, and how."""

    folders: Sequence[Path] = ()
    images: Path | None = None
    """A tree of any layout, as are the next two."""
    regions: Path | None = None
    masks: Path | None = None
    iris_value: IrisValue | None = None
    names: str | None = None


def read_folders(paths: Sequence[Path]) -> list[Sample]:
    """Every image of the folders, in order of folder and name. Raises DataError, naming the file or row at fault."""
    return load_all([entry for found in list_data(DataChoice(paths)).values() for entry in found.entries])


def list_data(choice: DataChoice) -> dict[str, DataSet]:
    """By source. No image is decoded."""
    sets = {}
    with _naming_the_file():
        for source, path in name_sources([*choice.folders, *filter(None, [choice.images])]).items():
            found = _list_tree(choice, path, source) if path == choice.images else _list_folder(path, source)
            rows = {entry.image: entry.row for entry in found.entries}
            named = zip(found.entries, named_rows(rows, choice.names) if choice.names else rows.values(), strict=True)
            entries = [replace(entry, row=row, iris_value=choice.iris_value) for entry, row in named]
            sets[source] = replace(found, entries=entries)
    return sets


def name_sources(paths: Sequence[Path]) -> dict[str, Path]:
    """Each folder once, under its name and as many of its parents' as tell it from the others."""
    spellings: dict[Path, Path] = {}
    for path in map(Path, paths):
        spellings.setdefault(path.resolve(), path)

    def name(folder: Path) -> str:
        endings = (Path(*folder.parts[-depth:]) for depth in range(1, len(folder.parts) + 1))
        others = spellings.keys() - {folder}
        return next(
            end for end in endings if all(other.parts[-len(end.parts) :] != end.parts for other in others)
        ).as_posix()

    return {name(folder): path for folder, path in spellings.items()}


def folder_parts(folder: Path) -> dict[str, Path]:
    """By their names in lower case."""
    return {path.name.casefold(): path for path in sorted(folder.iterdir())}


def _list_folder(folder: Path, source: str) -> DataSet:
    parts = folder_parts(folder)
    images = files_by_name(parts["images"]) if "images" in parts else {}
    if not images:
        raise DataError(f"{folder}: no images. A data folder keeps them in images/.")
    rows = _match_rows(read_labels_csv(parts["labels.csv"]), images) if "labels.csv" in parts else {}
    rows = {name: rows.get(name, Row()) for name in images}
    found = [files_by_name(parts[kind]) if kind in parts else {} for kind in ("regions", "masks")]
    regions, masks = (_match_labels(labels, images) for labels in found)
    _refuse_predictions(folder, {*regions.values(), *masks.values()})
    eyes = [name for name, row in rows.items() if row.has_iris]
    remarks = _check_strays(found[0], regions, eyes) + _check_strays(found[1], masks, eyes)
    drawn, more = (
        annotations.read_annotations(parts[annotations.FOLDER], images) if annotations.FOLDER in parts else ({}, [])
    )
    entries = []
    for name, path in images.items():
        entry = Entry(source, str(name), path, rows[name], regions.get(name), masks.get(name))
        if (outlines := drawn.get(name)) and not (entry.region or entry.mask):
            is_closed = "no_iris" in outlines.markers
            entry = (
                replace(entry, row=replace(entry.row, has_iris=False)) if is_closed else replace(entry, region=outlines)
            )
        entries.append(entry)
    return DataSet(folder, entries, remarks + more)


def _list_tree(choice: DataChoice, folder: Path, source: str) -> DataSet:
    trees = [choice.regions, choice.masks]
    inner = [tree.resolve() for tree in trees if tree and tree.resolve().is_relative_to(folder.resolve())]
    images = {
        name: path
        for name, path in _pictures(folder).items()
        if not any(path.resolve().is_relative_to(tree) for tree in inner)
    }
    if not images:
        raise DataError(f"{folder}: no images. Keep them and their labels in two folders.")
    labels, remarks = list[Files](), []
    for tree in trees:
        found = _pictures(tree) if tree else {}
        if tree and not found:
            raise DataError(f"{tree}: no labels.")
        labels.append(match_tree(found, images) if found else {})
        remarks += _check_strays(found, labels[-1], list(images))
        for above in tree.resolve().parents if tree else ():
            _refuse_predictions(above, set(map(Path.resolve, found.values())))
    entries = [
        Entry(source, str(name), path, Row(), labels[0].get(name), labels[1].get(name)) for name, path in images.items()
    ]
    return DataSet(folder, entries, remarks)


def _pictures(tree: Path) -> Files:
    return {name: path for name, path in files_by_name(tree).items() if name.suffix.casefold() not in _NOT_PICTURES}


def _check_strays(labels: Files, matched: Files, eyes: list[PurePosixPath]) -> list[str]:
    """Where every eye has its label, one to spare is no misspelt name."""
    if not (strays := set(labels.values()) - set(matched.values())):
        return []
    if all(name in matched for name in eyes):
        return [f"{len(strays)} labels fit no image and are passed over, such as {min(strays)}."]
    raise DataError(f"{min(strays)} is the label of no image. Rename it or remove it.")


def _refuse_predictions(folder: Path, labels: set[Path]) -> None:
    """A model scored against its own answers would look perfect."""
    for path in ledger.batch_ledgers(folder):
        written: dict[Path, str | None] = {}
        with suppress(DataError):  # some other program's results
            for line in ledger.read_lines(path):
                written |= {folder / name: sha256 for name, sha256 in ledger.listed_files(line)}
        for label in sorted(labels & written.keys()):
            if written[label] is None or ledger.is_as_written(label, written[label]):
                raise DataError(
                    f"{label} is a prediction by irispbt segment, not a label. "
                    f"If you have checked all of these files, move {path} out of the folder."
                )


def _match_rows(rows: list[Row], images: Files) -> dict[PurePosixPath, Row]:
    index = NameIndex(images)
    matched: dict[PurePosixPath, Row] = {}
    for row in rows:
        if (earlier := matched.setdefault(index.image(row.image, row.place), row)) is not row:
            raise DataError(f"{row.place}: {row.image} is listed already, at {earlier.place}.")
    return matched


def _match_labels(labels: Files, images: Files) -> Files:
    index = NameIndex(labels)
    owners: dict[Path, PurePosixPath] = {}
    for name, image in images.items():
        if not (found := index.find(str(name.with_suffix(""))) or index.find(str(name))):
            continue
        label = labels[found[0]]
        if len(found) > 1:
            raise DataError(f"{image} has two labels, {label} and {labels[found[1]]}. Remove one.")
        if label in owners:
            raise DataError(f"{label} could be the label of {images[owners[label]]} or {image}. Rename one.")
        owners[label] = name
    return {name: label for label, name in owners.items()}


@contextmanager
def _naming_the_file() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"{error.filename}: {error.strerror}.") from None
