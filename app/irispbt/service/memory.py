"""Gives freed memory back to the operating system."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def return_free_pages() -> None:
    """glibc keeps freed memory for reuse, which is hundreds of megabytes after a burst of large uploads."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
