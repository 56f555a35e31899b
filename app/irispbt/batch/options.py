"""What a batch was asked to do, and the segmenter that does it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2

from irispbt.formats.kinds import Kind, RecordKind
from irispbt.outputs.options import Convention
from irispbt.quality.thresholds import Profile, Thresholds
from irispbt.segmenter import Segmenter


@dataclass(frozen=True)
class BatchOptions:
    out: Path
    model: Path | None
    thresholds: Thresholds
    kind: Kind | None
    include: tuple[str, ...]
    convention: Convention
    profile: Profile = "matching"
    record_kind: RecordKind = "cropped"
    max_bytes: int | None = None
    eyes: bool = False
    """Whether to seek every eye in each picture."""
    best: bool = False
    """Whether a video gets a line only for its best frame: of each eye, with `eyes`."""


@cache
def load_segmenter(options: BatchOptions) -> Segmenter:
    """Once in each process. A forked worker inherits its parent's, kernels and all."""
    cv2.setNumThreads(1)
    segmenter = Segmenter(options.model, profile=options.profile, thresholds=options.thresholds)
    segmenter.warm_up()
    return segmenter
