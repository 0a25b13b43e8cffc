"""Eight bytes at a time, as the lanes of one little-endian 64-bit integer."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from stream_sentiment.columns import Bytes
from stream_sentiment.compiled import inlined

ONES = np.uint64(0x0101010101010101)
TOPS = np.uint64(0x8080808080808080)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    first = arguments[1]
    if context.enable_boundscheck:
        for index in (first, builder.add(first, first.type(7))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [first]), ir.IntType(64).as_pointer())


def _load(_: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return types.uint64(data, types.int64), generate


def _store(_: Any, data: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)
        return context.get_dummy_value()

    return types.void(data, types.int64, types.uint64), generate


def _first_marked(_: Any, marks: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = builder.cttz(arguments[0], ir.IntType(1)(0))
        return builder.lshr(zeros, zeros.type(3))

    return types.int64(types.uint64), generate


load = cast(Callable[[Bytes, int], np.uint64], intrinsic(_load))
store = cast(Callable[[Bytes, int, np.uint64], None], intrinsic(_store))
# The index of the first lane that is not zero, or 8.
first_marked = cast(Callable[[np.uint64], int], intrinsic(_first_marked))


@inlined
def within(lanes: np.uint64, low: int, high: int) -> np.uint64:
    """The top bit of each lane that holds an ASCII code from `low` to `high`."""
    seven = lanes & ~TOPS
    from_low = seven + ONES * np.uint64(128 - low)
    past_high = seven + ONES * np.uint64(127 - high)
    return from_low & ~(past_high | lanes) & TOPS


@inlined
def head(lanes: np.uint64, count: int) -> np.uint64:
    """The first `count` lanes, of at least one; the rest are zero."""
    return lanes & (~np.uint64(0) >> np.uint64(64 - 8 * min(count, 8)))


def packed(word: str) -> int:
    """The first eight bytes of `word`, as `head(load(...))` gives them."""
    return int.from_bytes(word.encode()[:8], "little")
