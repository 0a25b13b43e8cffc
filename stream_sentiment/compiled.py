"""The decorators of all Numba code.

Numba checks no bounds, and its cache notices a change only in a kernel's own file. A kernel
therefore calls only kernels of its own module and of this one.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler and SciPy, which is half of our start-up.
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Other threads run while a kernel does."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Where no folder is writable, every start compiles.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A step of a kernel's inner loop, pasted into its caller to save the call."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


@inlined
def copy_bytes(target: Any, at: int, source: Any, start: int, size: int) -> None:
    """`target[at:at + size] = source[start:start + size]`, without making the two views."""
    # Unsigned indexes need no test for a negative one, which lets the loop be vectorised.
    for index in range(size):
        target[numba.uint64(at + index)] = source[numba.uint64(start + index)]


@inlined
def byte_at(data: Any, at: int) -> int:
    """`data[at]` as a signed word: Numba turns a mix of signed and unsigned words into floats."""
    value: int = numba.int64(data[numba.uint64(at)])
    return value
