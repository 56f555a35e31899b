"""Iris segmentation with probabilistic boosting trees."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from irispbt.matching.codes import compare
    from irispbt.matching.gallery import Candidate, Gallery
    from irispbt.matching.thresholds import Comparison
    from irispbt.outputs.unwrapping import Normalized
    from irispbt.quality.thresholds import Thresholds
    from irispbt.quality.verdict import Issue, Quality
    from irispbt.result import EyeResult, Result, write_record
    from irispbt.segmenter import Segmenter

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

# Imported on first use, so that the client never loads numba, nor `--help` OpenCV.
_LAZY_MODULES = {
    "Candidate": "matching.gallery",
    "Comparison": "matching.thresholds",
    "EyeResult": "result",
    "Gallery": "matching.gallery",
    "Issue": "quality.verdict",
    "Normalized": "outputs.unwrapping",
    "Quality": "quality.verdict",
    "Result": "result",
    "Segmenter": "segmenter",
    "Thresholds": "quality.thresholds",
    "compare": "matching.codes",
    "write_record": "result",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
