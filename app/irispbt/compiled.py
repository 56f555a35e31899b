"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, without the GIL, and cache on disk.

    numpy's error model drops the zero check from each division, which would stop loops vectorising.
    The cache misses edits to a callee in another file, so `make` clears it when a source changes.
    """
    return cast(Callable[P, R], numba.njit(function, nogil=True, cache=True, **_OPTIONS))


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """A step that only kernels call, and that allocates nothing.

    It counts no references to arrays, which costs an atomic operation each, and is compiled into its caller.
    """
    return cast(Callable[P, R], numba.njit(function, _nrt=False, no_cpython_wrapper=True, **_OPTIONS))
