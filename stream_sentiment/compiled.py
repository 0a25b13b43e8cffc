"""The decorators of all Numba code.

Numba checks no bounds, and its cache notices a change only in a kernel's own file. A kernel
therefore calls only kernels of its own module.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Other threads run while it does."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A step of a kernel's inner loop, pasted into its caller to save the call."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
