"""Every error that irispbt raises on purpose.

IrisError
├── BadRequestError
├── BadImageError
├── UnsupportedFormatError
├── TooLargeError
├── NoIrisError
├── UnauthorizedError
├── UploadTimeoutError
├── BusyError
├── ModelError
└── DataError
"""

from typing import ClassVar, Literal

Reason = Literal["not_found", "occluded", "too_small", "uncertain", "multiple_eyes"]


class IrisError(Exception):
    """`code` is stable. The message says what to do, and never holds any of an upload."""

    code: ClassVar[str] = "error"


class BadRequestError(IrisError):
    code = "bad_request"


class BadImageError(IrisError):
    code = "bad_image"


class UnsupportedFormatError(IrisError):
    code = "unsupported_format"


class TooLargeError(IrisError):
    code = "too_large"


class NoIrisError(IrisError):
    """A good image without exactly one usable iris: capture again."""

    code = "no_iris"
    _ADVICE: ClassVar[dict[Reason, str]] = {
        "not_found": "No iris was found. Point the camera at one open eye and capture again.",
        "occluded": "The eye is mostly closed. Open it wider and capture again.",
        "too_small": "The iris is too small in the image. Move closer and capture again.",
        "uncertain": "The iris's edges are unclear. Hold still, look at the camera and capture again.",
        "multiple_eyes": "The image shows more than one eye. Capture one eye at a time.",
    }

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason: Reason = reason

    def __str__(self) -> str:
        return self._ADVICE[self.reason]


class UnauthorizedError(IrisError):
    code = "unauthorized"


class UploadTimeoutError(IrisError):
    code = "timeout"


class BusyError(IrisError):
    code = "busy"


class ModelError(IrisError):
    """A model file is missing, damaged or of a newer format."""

    code = "bad_model"


class DataError(IrisError):
    """A data folder cannot be used as it is."""

    code = "bad_data"
