"""Iris segmentation with probabilistic boosting trees."""

from irispbt.errors import (
    BadImageError,
    BadRequestError,
    BusyError,
    DataError,
    IrisError,
    ModelError,
    NoIrisError,
    TooLargeError,
    UnauthorizedError,
    UnsupportedFormatError,
    UploadTimeoutError,
)
from irispbt.geometry import Boundary, Circle, Ellipse, Eyelids, Parabola

# So that the client never loads numba, nor `--help` OpenCV.
lazy from irispbt.matching.codes import compare
lazy from irispbt.matching.gallery import Candidate, Gallery
lazy from irispbt.matching.thresholds import Comparison
lazy from irispbt.outputs.unwrapping import Normalized
lazy from irispbt.quality.thresholds import Thresholds
lazy from irispbt.quality.verdict import Issue, Quality
lazy from irispbt.result import EyeResult, Result, write_record
lazy from irispbt.segmenter import Segmenter

__all__ = [
    "BadImageError",
    "BadRequestError",
    "Boundary",
    "BusyError",
    "Candidate",
    "Circle",
    "Comparison",
    "DataError",
    "Ellipse",
    "EyeResult",
    "Eyelids",
    "Gallery",
    "IrisError",
    "Issue",
    "ModelError",
    "NoIrisError",
    "Normalized",
    "Parabola",
    "Quality",
    "Result",
    "Segmenter",
    "Thresholds",
    "TooLargeError",
    "UnauthorizedError",
    "UnsupportedFormatError",
    "UploadTimeoutError",
    "compare",
    "write_record",
]
