"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, without the GIL, and cache on disk.

    numpy's error model drops the zero check from each division, which would stop loops vectorising.
    The cache misses edits to a callee in another file, so `make` clears it when a source changes.
    """
    compile_function = numba.njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(Callable[P, R], compile_function(function))
