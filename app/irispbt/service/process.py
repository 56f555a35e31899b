"""The operating system's defaults that do not suit a process which holds people's eyes, many at a time."""

import ctypes
import platform
import sys

_OPEN_FILES = 10_240  # macOS may refuse more than its OPEN_MAX
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None

if sys.platform != "win32":
    import resource


def forbid_core_dumps() -> None:
    """One would put every image in memory on disk."""
    if sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def allow_many_connections() -> None:
    """At the usual 1,024 open files, a flood's further connections would be reset rather than answered."""
    if sys.platform != "win32":
        files, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, min(_OPEN_FILES, most_files)), most_files))


def return_free_pages() -> None:
    """glibc keeps freed memory for reuse, which is hundreds of megabytes after a burst of large uploads."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
