"""What a batch was asked to do, and the segmenter that does it."""

from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import cv2

from irispbt.errors import ModelError
from irispbt.formats.kinds import Kind, RecordKind
from irispbt.model.file import BUNDLED_MODEL, load_model
from irispbt.outputs.options import Convention
from irispbt.quality.thresholds import NONE_SET, Profile, Thresholds
from irispbt.segmenter import Segmenter


@dataclass(frozen=True)
class SegmenterSpec:
    """Enough for any worker to make the same segmenter."""

    path: Path | None
    model: str
    """Its name and hash."""
    profile: Profile
    thresholds: Thresholds

    @classmethod
    def of(cls, path: Path | None, profile: Profile = "matching", thresholds: Thresholds = NONE_SET) -> Self:
        model = load_model(path or BUNDLED_MODEL).identity
        return cls(path.absolute() if path and path.is_file() else path, model, profile, thresholds)


@lru_cache(maxsize=2)
def load_segmenter(spec: SegmenterSpec) -> Segmenter:
    """Once in each process. A forked worker inherits its parent's, kernels and all."""
    cv2.setNumThreads(1)
    segmenter = Segmenter(spec.path, profile=spec.profile, thresholds=spec.thresholds)
    if segmenter.model_name != spec.model:
        raise ModelError(f"A worker has the model {segmenter.model_name}, and the run is of {spec.model}.")
    segmenter.warm_up()
    return segmenter


@dataclass(frozen=True)
class BatchOptions:
    out: Path
    segmenter: SegmenterSpec
    kind: Kind | None = None
    include: tuple[str, ...] = ()
    convention: Convention = "usit"
    record_kind: RecordKind = "cropped"
    max_bytes: int | None = None
    eyes: bool = False
    """Whether to seek every eye in each picture."""
    best: bool = False
    """Whether a video gets a line only for its best frame: of each eye, with `eyes`."""
    working_folder: Path = field(default_factory=Path.cwd)
    """Where relative paths start. A cluster's workers have their own."""

    def as_recorded(self) -> dict[str, Any]:
        """All that bears on the results."""
        chosen = asdict(self) | asdict(self.segmenter) | {"include": sorted(set(self.include))}
        return {name: chosen[name] for name in chosen if name not in ("out", "segmenter", "path", "working_folder")}
