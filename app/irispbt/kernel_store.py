"""Compiled kernels on disk: one checksummed file for each key, in a folder that only this user can write.

A file appears whole or not at all, and there is no index, so processes share the folder without locks.
Whatever goes wrong here, the kernel is compiled again.
"""

import hashlib
import logging
import os
import stat
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba

MOST_FILES = 500  # several versions' kernels, so that a rollback or a mixed fleet finds its own
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def read(key: str) -> bytes | None:
    with suppress(OSError):
        if folder := _folder():
            with (folder / f"{key}.nbc").open("rb") as file:
                # Asked of the open file too, as whoever can write the folder's parent can swap the folder.
                if _is_private(os.fstat(file.fileno())):
                    checksum, content = file.read(_CHECKSUM_BYTES), file.read()
                    return content if checksum == _checksum(key, content) else None
    return None


def write(key: str, content: bytes) -> None:
    with suppress(OSError):
        if folder := _folder():
            _drop_least_used(folder)
            descriptor, draft = tempfile.mkstemp(dir=folder)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    file.write(_checksum(key, content) + content)
                Path(draft).replace(folder / f"{key}.nbc")
            finally:
                Path(draft).unlink(missing_ok=True)


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def _drop_least_used(folder: Path) -> None:
    """Make room for one more file. Drafts left by a killed process go the same way."""
    last_used = {}
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            status = path.stat()
            last_used[path] = max(status.st_atime, status.st_mtime)
    for path in sorted(last_used, key=last_used.__getitem__, reverse=True)[MOST_FILES - 1 :]:
        path.unlink(missing_ok=True)


@cache
def _folder() -> Path | None:
    name = "irispbt-kernels" if sys.platform == "win32" else f"irispbt-kernels-{os.geteuid()}"
    user_cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    for parent in filter(None, (numba.config.CACHE_DIR, user_cache, Path(__file__).parent / "__pycache__")):
        with suppress(OSError, RuntimeError):  # the latter for a user with no home
            folder = Path(parent, name).expanduser().absolute()
            folder.mkdir(0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            if stat.S_ISDIR(status.st_mode) and _is_private(status) and os.access(folder, os.W_OK):
                return folder
    logging.getLogger(__name__).warning(
        "Kernels will be compiled at every start. To keep them, set NUMBA_CACHE_DIR to a writable folder."
    )
    return None


def _is_private(status: os.stat_result) -> bool:
    """A kernel's file is code that will be run."""
    if sys.platform == "win32":
        return True  # it reports neither owners nor access lists here
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
