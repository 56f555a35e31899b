"""Data folders to samples. Everything is checked here, so that no fault surfaces minutes into training."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from irispbt import ledger
from irispbt.arrays import Grey, Mask
from irispbt.cpus import available_cpus
from irispbt.datasets.label_images import decode_label
from irispbt.datasets.labels_csv import Row, read_labels_csv
from irispbt.datasets.sample import Sample
from irispbt.errors import DataError, IrisError
from irispbt.formats.captures import read_capture, read_file
from irispbt.formats.listing import fold_name, list_files, real_path


@dataclass(frozen=True)
class _Entry:
    """An image's files, found but not yet decoded."""

    source: str
    name: PurePosixPath
    image: Path
    row: Row
    region: Path | None
    mask: Path | None


def read_folders(paths: Sequence[Path]) -> list[Sample]:
    """Every image of the folders, in order of folder and name. Raises DataError, naming the file or row at fault."""
    try:
        entries = [entry for source, path in name_sources(paths).items() for entry in _list_folder(path, source)]
    except OSError as error:
        raise DataError(f"{error.filename}: {error.strerror}.") from None
    with ThreadPoolExecutor(available_cpus()) as pool:
        return list(pool.map(_load, entries))


def name_sources(paths: Sequence[Path]) -> dict[str, Path]:
    """Each folder once, under its name and as many of its parents' as tell it from the others."""
    spellings: dict[Path, Path] = {}
    for path in map(Path, paths):
        spellings.setdefault(real_path(path), path)

    def name(folder: Path) -> str:
        endings = (Path(*folder.parts[-depth:]) for depth in range(1, len(folder.parts) + 1))
        others = spellings.keys() - {folder}
        return next(
            end for end in endings if all(other.parts[-len(end.parts) :] != end.parts for other in others)
        ).as_posix()

    return {name(folder): path for folder, path in spellings.items()}


def _list_folder(folder: Path, source: str) -> list[_Entry]:
    parts = {path.name.casefold(): path for path in sorted(folder.iterdir())}
    images = _files_by_name(parts["images"]) if "images" in parts else {}
    if not images:
        raise DataError(f"{folder}: no images. A data folder keeps them in images/.")
    rows = _match_rows(read_labels_csv(parts["labels.csv"]), images) if "labels.csv" in parts else {}
    rows = {name: rows.get(name, Row()) for name in images}
    regions, masks = (
        _match_labels(parts[kind], images, rows) if kind in parts else {} for kind in ("regions", "masks")
    )
    _refuse_predictions(folder, {*regions.values(), *masks.values()})
    return [_Entry(source, name, path, rows[name], regions.get(name), masks.get(name)) for name, path in images.items()]


def _refuse_predictions(folder: Path, labels: set[Path]) -> None:
    """A model scored against its own answers would look perfect."""
    for path in ledger.batch_ledgers(folder):
        written: dict[Path, str | None] = {}
        with suppress(DataError):  # some other program's results
            for line in ledger.read_lines(path):
                written |= ledger.listed_files(line, folder)
        for label in sorted(labels & written.keys()):
            if written[label] is None or ledger.is_as_written(label, written[label]):
                raise DataError(
                    f"{label} is a prediction by irispbt segment, not a label. "
                    f"If you have checked all of these files, move {path} out of the folder."
                )


def _files_by_name(folder: Path) -> dict[PurePosixPath, Path]:
    return {PurePosixPath(path.relative_to(folder).as_posix()): path for path in list_files(folder)}


class _NameIndex:
    """Finds files by name: spelt exactly if any is, else in any letter case, else without the extension."""

    def __init__(self, names: Iterable[PurePosixPath]) -> None:
        self._exact: dict[str, list[PurePosixPath]] = defaultdict(list)
        self._folded: dict[str, list[PurePosixPath]] = defaultdict(list)
        for name in names:
            for spelling in {str(name), str(name.with_suffix(""))}:
                self._exact[spelling].append(name)
                self._folded[fold_name(spelling)].append(name)

    def find(self, name: str) -> list[PurePosixPath]:
        return self._exact.get(name) or self._folded.get(fold_name(name), [])


def _match_rows(rows: list[Row], images: dict[PurePosixPath, Path]) -> dict[PurePosixPath, Row]:
    index = _NameIndex(images)
    matched: dict[PurePosixPath, Row] = {}
    for row in rows:
        spelling = row.image.replace("\\", "/")
        names = index.find(spelling) or index.find(spelling.removeprefix("images/"))
        if not names:
            raise DataError(f"{row.place}: images/ has no file named {row.image!r}.")
        if len(names) > 1:
            raise DataError(f"{row.place}: {row.image} could be {names[0]} or {names[1]}. Give the exact name.")
        if earlier := matched.get(names[0]):
            raise DataError(f"{row.place}: {row.image} is listed already, at {earlier.place}.")
        matched[names[0]] = row
    return matched


def _match_labels(
    folder: Path, images: dict[PurePosixPath, Path], rows: dict[PurePosixPath, Row]
) -> dict[PurePosixPath, Path]:
    labels = _files_by_name(folder)
    index = _NameIndex(labels)
    owners: dict[Path, PurePosixPath] = {}
    for name, image in images.items():
        found = index.find(str(name.with_suffix(""))) or index.find(str(name))
        if not found:
            if rows[name].has_iris:
                raise DataError(f"{folder / name.with_suffix('.png')} is missing: it is the label of {image}.")
            continue
        label = labels[found[0]]
        if len(found) > 1:
            raise DataError(f"{image} has two labels, {label} and {labels[found[1]]}. Remove one.")
        if label in owners:
            raise DataError(f"{label} could be the label of {images[owners[label]]} or {image}. Rename one.")
        owners[label] = name
    return {name: label for label, name in owners.items()}


def _load(entry: _Entry) -> Sample:
    row = entry.row
    with _blaming(entry.image):
        capture = read_capture(entry.image)
    grey = capture.grey
    height, width = grey.shape
    for circle in filter(None, (row.pupil, row.iris)):
        if not (
            -circle.radius < circle.x < width + circle.radius and -circle.radius < circle.y < height + circle.radius
        ):
            raise DataError(f"{row.place}: a circle lies outside {entry.image}, which is {width}×{height}.")
    return Sample(
        name=str(entry.image),
        source=entry.source,
        subject=row.subject or str(entry.name),
        grey=grey,
        eye=row.eye,
        has_iris=row.has_iris,
        region=_load_label(entry.region, grey, row) if entry.region else None,
        mask=_load_label(entry.mask, grey, row) if entry.mask else None,
        pupil=row.pupil,
        iris=row.iris,
        colour=capture.colour,
    )


def _load_label(path: Path, grey: Grey, row: Row) -> Mask | None:
    with _blaming(path):
        label = decode_label(read_file(path))
        if label.shape != grey.shape:
            sizes = ("{1}×{0}".format(*array.shape) for array in (label, grey))
            raise DataError("the label is {}, but its image is {}.".format(*sizes))
        if row.has_iris and not label.any():
            raise DataError(
                "the label is empty. If the image has no iris, write none in the iris column of labels.csv."
            )
        if not row.has_iris and label.any():
            raise DataError(f"the label marks an iris, but {row.place} says that there is none.")
    return label if row.has_iris else None


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except IrisError as error:
        raise DataError(f"{path}: {error}") from None
