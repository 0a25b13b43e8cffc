"""The decorators of all Numba code. Numba checks no bounds."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(rb"\nfrom stream_sentiment\.([\w.]+) import ([\w, ]*)")


@cache
def _fingerprint(module: Path) -> bytes:
    """A digest of a module's source and of all the package's modules that it imports."""
    source = module.read_bytes()
    digest = hashlib.sha256(source)
    for origin, names in _OWN_IMPORT.findall(source):
        path = Path(__file__).parent.joinpath(*origin.decode().split("."))
        modules = [path / name for name in names.decode().split(", ")] if path.is_dir() else [path]
        for imported in modules:
            digest.update(_fingerprint(imported.with_suffix(".py")))
    return digest.digest()


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only a kernel's own file, and so would run stale code after an upgrade
        # that changes a step or a table that the kernel takes from another.
        self._cache_file._source_stamp = _fingerprint(Path(function.__code__.co_filename))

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
