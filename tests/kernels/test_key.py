import os
import subprocess
import sys
from types import ModuleType

import llvmlite
import numba
import numpy as np
import pytest

from irispbt.kernel_key import kernel_key

PARTS = """
from typing import NamedTuple
import numpy as np
from numba.extending import intrinsic
from irispbt.compiled import subroutine

GAIN, OFFSET, UNUSED = 2, np.float32(0.25), 0
TABLE = np.zeros(5000)
TABLE[2500] = 1

class Range(NamedTuple):
    low: float
    high: float

def emit(context, builder, signature, arguments):
    return builder.icmp_signed(">", *arguments)

@intrinsic
def exceeds(typing, a, b):
    return None, emit

@subroutine
def scale(x, bias=7):
    return scale(-x) if x < 0 else x * GAIN + bias
"""
KERNEL = """
from irispbt.compiled import kernel
scale, exceeds = parts.scale, parts.exceeds

@kernel
def answer(x, bounds):
    return exceeds(scale(x), bounds.low) + parts.OFFSET + sum([parts.TABLE[i] for i in range(x)])
"""


def key(old="", new="", cpu="cpu", first=numba.int64):
    assert old in PARTS + KERNEL
    parts, main = ModuleType("parts"), ModuleType("main")
    main.parts = parts
    exec(PARTS.replace(old, new), vars(parts))
    exec(KERNEL.replace(old, new), vars(main))
    return kernel_key(main.answer, (first, numba.typeof(parts.Range(0.0, 1.0))), cpu)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("bounds.low", "bounds.high"),
        ("x * GAIN", "x / GAIN"),
        ("= 2,", "= 3,"),
        ("= 2,", "= 2.0,"),
        ("0.25", "0.26"),
        ("float32", "float64"),
        ("[2500]", "[2501]"),
        ("bias=7", "bias=8"),
        ('">"', '"<"'),
        ("low: float\n    high: float", "high: float\n    low: float"),
        ("@subroutine", "import numba\n@numba.njit(fastmath=True)"),
    ],
)
def test_an_edit_that_the_kernel_can_reach_changes_its_key(old, new):
    assert key(old, new) != key()


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.25), 0", "0.25), 1"), ("@subroutine", "def other(): ...\n# why\n@subroutine"), ("@kernel", "\n\n@kernel")],
)
def test_any_other_edit_does_not(old, new):
    assert key(old, new) == key()


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (numba.config, "BOUNDSCHECK", 2),
        (numba.config, "LOOP_VECTORIZE", 0),
        (numba, "__version__", "0.1"),
        (llvmlite, "__version__", "0.1"),
        (np, "__version__", "0.1"),
    ],
)
def test_the_compiler_and_its_settings_are_in_the_key(monkeypatch, owner, name, value):
    before = key()
    monkeypatch.setattr(owner, name, value)
    assert key() != before


def test_the_cpu_and_the_argument_types_are_in_the_key():
    assert len({key(), key(cpu="another"), key(first=numba.int32)}) == 3


def test_our_own_kernels_have_the_same_keys_in_every_process():
    """A global that is described by its address would have its kernel compiled at every start."""
    code = """
import sys, numba.extending, irispbt.segmenter, irispbt.training.trainer
from irispbt.kernel_key import kernel_key
for name in sorted(name for name in sys.modules if name.startswith("irispbt.")):
    for value in filter(numba.extending.is_jitted, vars(sys.modules[name]).values()):
        print(value.__name__, kernel_key(value, (), ""))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}).splitlines()
        for seed in "12"
    )
    assert len(first) > 10
    assert first == second
