"""A digest of all that a kernel is compiled from.

It is taken from the objects in memory and not from their files, so it stays true when an upgrade lands under
a running process, and an edit recompiles only the kernels that can reach it. It follows names, so it would
not see an implementation registered with numba's `@overload`; write a subroutine or an intrinsic instead.
"""

import hashlib
import sys
from collections.abc import Iterator, Mapping
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

_KNOWN_BY_VERSION = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}


def kernel_key(kernel: Any, signature: Any, cpu: object) -> str:
    versions = sys.version, llvmlite.__version__, numba.__version__, np.__version__
    settings = {
        name: repr(value)
        for name, value in sorted(vars(numba.config).items())
        if name.isupper() and "CACHE" not in name and "THREAD" not in name
    }
    words = _describe((kernel, signature, cpu, versions, repr(settings)), [])
    return hashlib.sha256("\0".join(words).encode()).hexdigest()


def _describe(value: Any, seen: list[FunctionType]) -> Iterator[str]:
    yield type(value).__name__
    for part in _parts(value, seen):
        if isinstance(part, str):
            yield part
        else:
            yield from _describe(part, seen)
    yield "end"


def _parts(value: Any, seen: list[FunctionType]) -> list[Any]:
    """What tells a value from others of its type: words, and further values."""
    match value:
        case np.ndarray():
            return [repr((value.dtype, value.shape, value.strides)), hashlib.sha256(value.tobytes()).hexdigest()]
        case np.generic():
            return [value.tobytes().hex()]  # its repr depends on the program's print options
        case tuple() | list():
            return [getattr(value, "_fields", None), *value]
        case dict():
            return list(value.items())
        case ModuleType():
            return [value.__name__]
        case CodeType():
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_varnames
            return [value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, arguments]
        case numba.types.Type():
            # The name of a named tuple's type leaves out the order of its fields.
            return [str(value), getattr(value, "instance_class", None), getattr(value, "types", None)]
        case type() | FunctionType() if _is_library(value.__module__):
            return [value.__module__, value.__qualname__]
        case EnumType():
            return [value.__module__, value.__qualname__, repr(value.__members__)]
        case type():
            layout = getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
            return [value.__module__, value.__qualname__, layout]
        case FunctionType():
            return [value.__module__, value.__qualname__, *_function_parts(value, seen)]
        case object(__wrapped__=function):
            return [getattr(value, "targetoptions", None), function]
        case _:
            return [repr(value)]


def _function_parts(function: FunctionType, seen: list[FunctionType]) -> list[Any]:
    if function in seen:
        return [seen.index(function)]
    seen.append(function)
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    named = _named_values(function.__globals__, sorted(_names(function.__code__)), ())
    return [function.__code__, function.__defaults__, function.__kwdefaults__, cells, list(named)]


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _named_values(scope: Mapping[str, Any], names: list[str], within: tuple[ModuleType, ...]) -> Iterator[Any]:
    """The globals that the names may mean, and the attributes of any that are modules."""
    for name in names:
        if name in scope:
            value = scope[name]
            yield name, value
            if isinstance(value, ModuleType) and not _is_library(value.__name__) and value not in within:
                yield from _named_values(vars(value), names, (*within, value))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _KNOWN_BY_VERSION
