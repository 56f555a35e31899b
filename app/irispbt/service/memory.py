"""What the operating system may do with the serving process's memory."""

import ctypes
import platform
import sys

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def forbid_core_dumps() -> None:
    """A core dump would put every image in memory on disk."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def return_free_pages() -> None:
    """glibc keeps freed memory for reuse, which is hundreds of megabytes after a burst of large uploads."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
