"""How every numba kernel is compiled."""

import pickle
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from irispbt import kernel_store
from irispbt.kernel_key import kernel_key

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, without the GIL, and cache on disk.

    numpy's error model drops the zero check from each division, which would stop loops vectorising.
    """
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    dispatcher._cache = _KernelCache(dispatcher)
    return cast(Callable[P, R], dispatcher)


def subroutine[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A step that only kernels call, and that allocates nothing.

    It counts no references to arrays, which costs an atomic operation each, and is compiled into its caller.
    """
    return cast(Callable[P, R], numba.njit(function, _nrt=False, no_cpython_wrapper=True, **_OPTIONS))


class _KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for numba's `cache=True`, which misses a change in any other file, and runs a damaged entry.

    numba has no public way to replace that, so this class is the one place that uses its cache's internals.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        stored = kernel_store.read(self._key(signature, context))
        return CompileResult._rebuild(context, *pickle.loads(stored)) if stored else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses, which hold in this process only
            kernel_store.write(self._key(signature, compiled.target_context), serialize.dumps(compiled._reduce()))

    def _key(self, signature: Any, context: Any) -> str:
        return kernel_key(self._dispatcher, signature, context.codegen().magic_tuple())
