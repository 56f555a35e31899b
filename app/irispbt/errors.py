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
├── NotFoundError
├── MethodNotAllowedError
├── InternalError
├── ModelError
└── DataError
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Literal, Self, cast

Reason = Literal["not_found", "occluded", "too_small", "uncertain", "multiple_eyes"]


class IrisError(Exception):
    """`code` is stable. The message says what to do, and never holds any of an upload."""

    code: str = "error"
    status: ClassVar[int] = 500
    """The HTTP status that the service answers it with."""

    def __copy__(self) -> Self:
        """Without the traceback, whose frames hold the image. The default keeps it once Dask is imported."""
        bare = type(self)(*self.args)
        vars(bare).update(vars(self))
        return bare


class BadRequestError(IrisError):
    code = "bad_request"
    status = 400


class BadImageError(IrisError):
    code = "bad_image"
    status = 400


class UnsupportedFormatError(IrisError):
    code = "unsupported_format"
    status = 415


class TooLargeError(IrisError):
    code = "too_large"
    status = 413


class NoIrisError(IrisError):
    """A good image without exactly one usable iris: capture again."""

    code = "no_iris"
    status = 422
    _ADVICE: ClassVar[dict[str, str]] = {
        "not_found": "No iris was found. Point the camera at one open eye and capture again.",
        "occluded": "The eye is mostly closed. Open it wider and capture again.",
        "too_small": "The iris is too small in the image. Move closer, or use /segment/eyes (segment_eyes).",
        "uncertain": "The iris's edges are unclear. Hold still, look at the camera and capture again.",
        "multiple_eyes": "The image has several eyes. Capture one at a time, or use /segment/eyes (segment_eyes).",
    }

    def __init__(self, reason: Reason | str, advice: str | None = None) -> None:
        """A newer service may send a reason that this version does not know, with its advice."""
        super().__init__(reason)
        self.reason = cast(Reason, reason)
        self._advice = advice or self._ADVICE.get(reason, "Capture again.")

    def __str__(self) -> str:
        return self._advice


class UnauthorizedError(IrisError):
    code = "unauthorized"
    status = 401


class UploadTimeoutError(IrisError):
    code = "timeout"
    status = 408


class BusyError(IrisError):
    code = "busy"
    status = 503


class NotFoundError(IrisError):
    code = "not_found"
    status = 404


class MethodNotAllowedError(IrisError):
    code = "method_not_allowed"
    status = 405


class InternalError(IrisError):
    code = "internal_error"


class ModelError(IrisError):
    """A model file is missing, damaged or of a newer format."""

    code = "bad_model"


class DataError(IrisError):
    """A data folder cannot be used as it is."""

    code = "bad_data"


HTTP_ERRORS = [error for error in IrisError.__subclasses__() if error not in (ModelError, DataError)]
"""Those that the service answers with."""


@contextmanager
def naming(field: str) -> Iterator[None]:
    """Where there are several inputs, an error's message starts with the one that is at fault."""
    try:
        yield
    except NoIrisError as error:
        raise NoIrisError(error.reason, f"{field}: {error}") from None
    except IrisError as error:
        raise type(error)(f"{field}: {error}") from None
