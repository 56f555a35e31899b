"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the file's place once complete. A new file is its owner's alone; an old one keeps its mode."""
    target = path.resolve()  # so that a link stays a link
    try:
        descriptor, draft = tempfile.mkstemp(".part", ".", target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
