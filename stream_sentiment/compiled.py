"""The decorators of all Numba code. Numba checks no bounds."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(rb"\nfrom stream_sentiment\.([\w.]+) import (\([^)]*|.*)")


@cache
def _fingerprint(module: Path) -> bytes:
    """A digest of a module's source and of all the package's modules that it imports."""
    source = module.read_bytes()
    digest = hashlib.sha256(source)
    for origin, names in _OWN_IMPORT.findall(source):
        path = Path(__file__).parent.joinpath(*origin.decode().split("."))
        modules = [path / name for name in re.findall(r"\w+", names.decode())]
        for imported in modules if path.is_dir() else [path]:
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


def _prefetch(_: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        address = builder.bitcast(builder.gep(array.data, [arguments[1]]), cgutils.voidptr_t)
        # For reading, into every level of the cache, as data.
        values = [address, *map(cgutils.int32_t, (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values
        )
        return context.get_dummy_value()

    return numba.void(data, numba.uint64), generate


# Has the processor load `data[at]` while the kernel goes on.
prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
