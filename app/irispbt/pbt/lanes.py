"""Weak learners asked of a run of adjacent pixels at once, one pixel to a SIMD lane.

numba's vectoriser leaves a table look-up scalar, and that is most of a learner's cost. So this one
loop is spelt out in LLVM's portable vector operations, which become byte shuffles where the CPU has them.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from irispbt.pbt.tree import LANES, SPLITS

_SHUFFLE_BITS = 4  # a byte shuffle reads a table of 16
_BYTE, _INDEX = ir.IntType(8), ir.IntType(64)
_BYTES, _SUMS = ir.VectorType(_BYTE, LANES), ir.VectorType(ir.IntType(16), LANES)


def _load(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(data, [index]), kind.as_pointer()), align=1)


def _spread(builder: Any, byte: Any) -> Any:
    first = builder.insert_element(_BYTES(ir.Undefined), byte, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))


def _look_up(builder: Any, table: Any, indices: Any) -> Any:
    found = _BYTES(ir.Undefined)
    for lane in map(_INDEX, range(LANES)):
        entry = builder.extract_element(table, builder.extract_element(indices, lane))
        found = builder.insert_element(found, entry, lane)
    return found


def _vote(builder: Any, answers: list[Any], votes: Any, start: Any) -> Any:
    """votes[start + the answers read as a binary number, lowest bit first], in each lane."""
    if len(answers) > _SHUFFLE_BITS:
        upper_half = builder.add(start, _INDEX(1 << (len(answers) - 1)))
        halves = [_vote(builder, answers[:-1], votes, half) for half in (upper_half, start)]
        return builder.select(answers[-1], *halves)
    leaf = _BYTES([0] * LANES)
    for bit, answer in enumerate(answers):
        leaf = builder.or_(leaf, builder.select(answer, _BYTES([1 << bit] * LANES), _BYTES([0] * LANES)))
    return _look_up(builder, _load(builder, votes, start, ir.VectorType(_BYTE, 1 << _SHUFFLE_BITS)), leaf)


def _emit_sum_votes(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    position, first, last = arguments[:3]
    planes, offsets, thresholds, votes, sums = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args[3:], arguments[3:], strict=True)
    )

    def read_box(slot: Any) -> Any:
        offset = builder.sext(builder.load(builder.gep(offsets.data, [slot])), _INDEX)
        if context.enable_boundscheck:
            for lane in (0, LANES - 1):
                index = builder.add(builder.add(position, offset), _INDEX(lane))
                cgutils.do_boundscheck(context, builder, index, planes.nitems)
        return _load(builder, builder.gep(planes.data, [position]), offset, _BYTES)

    total = cgutils.alloca_once_value(builder, _SUMS([0] * LANES))
    with cgutils.for_range(builder, last, start=first) as learner:
        answers = []
        for depth in range(SPLITS):
            split = builder.add(builder.mul(learner.index, _INDEX(SPLITS)), _INDEX(depth))
            slot = builder.add(split, split)
            feature = builder.sub(read_box(slot), read_box(builder.add(slot, _INDEX(1))))
            threshold = _spread(builder, _load(builder, thresholds.data, split, _BYTE))
            answers.append(builder.icmp_signed(">", feature, threshold))
        vote = _vote(builder, answers, votes.data, builder.mul(learner.index, _INDEX(1 << SPLITS)))
        builder.store(builder.add(builder.load(total), builder.sext(vote, _SUMS)), total)
    builder.store(builder.load(total), builder.bitcast(sums.data, _SUMS.as_pointer()), align=2)


@intrinsic  # type: ignore[untyped-decorator]
def sum_votes(
    typing: Any, position: Any, first: Any, last: Any, planes: Any, offsets: Any, thresholds: Any, votes: Any, sums: Any
) -> Any:
    """Set sums[i] to the votes of learners first..last-1 on the pixel at flat index position + i.

    Callable from kernels only. Arrays are C-contiguous: offsets int32, sums int16, the others int8.
    """
    whole = types.int64
    return types.void(whole, whole, whole, planes, offsets, thresholds, votes, sums), _emit_sum_votes
