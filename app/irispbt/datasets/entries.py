"""Images and labels that have been found, and are decoded only when asked for."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from irispbt.arrays import Grey, Mask
from irispbt.cpus import available_cpus
from irispbt.datasets.label_images import IrisValue, decode_label
from irispbt.datasets.labels_csv import Row
from irispbt.datasets.outlines import Outlines
from irispbt.datasets.sample import Sample
from irispbt.errors import DataError, IrisError
from irispbt.formats.captures import read_capture, read_file


@dataclass(frozen=True)
class Entry:
    source: str
    name: str
    """The image's path among the others."""
    image: Path
    row: Row
    region: Path | Outlines | None = None
    mask: Path | None = None
    iris_value: IrisValue | None = None

    @property
    def subject(self) -> str:
        return self.row.subject or self.name

    @property
    def eye(self) -> str | None:
        return self.row.eye

    @property
    def has_iris(self) -> bool:
        return self.row.has_iris

    @property
    def is_labelled(self) -> bool:
        return bool(self.region or self.mask or self.row.iris or not self.row.has_iris)

    def load(self) -> Sample:
        """Raises DataError, naming the file or row at fault."""
        row = self.row
        with _blaming(self.image):
            capture = read_capture(self.image)
        height, width = capture.grey.shape
        for circle in filter(None, (row.pupil, row.iris)):
            if not (
                -circle.radius < circle.x < width + circle.radius and -circle.radius < circle.y < height + circle.radius
            ):
                raise DataError(f"{row.place}: a circle lies outside {self.image}, which is {width}×{height}.")
        region, mask = (self._load_label(label, capture.grey) if label else None for label in (self.region, self.mask))
        return Sample(
            name=str(self.image),
            source=self.source,
            subject=self.subject,
            grey=capture.grey,
            eye=row.eye,
            has_iris=row.has_iris,
            region=region,
            mask=mask,
            pupil=row.pupil,
            iris=row.iris,
            colour=capture.colour,
        )

    def _load_label(self, source: Path | Outlines, grey: Grey) -> Mask | None:
        row = self.row
        with _blaming(source if isinstance(source, Path) else source.place):
            label = decode_label(read_file(source), self.iris_value) if isinstance(source, Path) else source.region()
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


@dataclass(frozen=True)
class DataSet:
    path: Path
    entries: list[Entry]
    remarks: list[str] = field(default_factory=list)

    def notes(self) -> list[str]:
        """What a user should know of it."""
        bare = sum(not entry.is_labelled for entry in self.entries)
        counts = [f"{bare} of {len(self.entries)} images lack a label."] if bare else []
        return [f"{self.path}: {note}" for note in (*counts, *self.remarks)]


def load_all(entries: Sequence[Entry]) -> list[Sample]:
    with ThreadPoolExecutor(available_cpus()) as pool:
        return list(pool.map(Entry.load, entries))


def evenly_spread[T](items: Sequence[T], most: int) -> Sequence[T]:
    return items[:: -(-len(items) // most) or 1]


@contextmanager
def _blaming(place: Path | str) -> Iterator[None]:
    try:
        yield
    except IrisError as error:
        raise DataError(f"{place}: {error}") from None
