"""Operations on whole columns of byte strings."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from stream_sentiment.columns import Bytes, Column, Ints, Mask
from stream_sentiment.compiled import copy_bytes, kernel

NEWLINE = ord("\n")
NEVER_IN_UTF8 = 0xFF

# Some rows of a batch, ascending, and a value for each.
Piece = tuple[Ints, Column]


@kernel
def terminated(data: Bytes, starts: Ints, ends: Ints, terminator: int) -> Bytes:
    """The rows of a column end to end, with the byte `terminator` after each."""
    size = len(starts)
    for row in range(len(starts)):
        size += ends[row] - starts[row]
    out = np.empty(size, np.uint8)
    at = 0
    for row in range(len(starts)):
        size = ends[row] - starts[row]
        copy_bytes(out, at, data, starts[row], size)
        out[at + size] = terminator
        at += size + 1
    return out


@kernel
def _append(out: Bytes, places: Ints, data: Bytes, starts: Ints, ends: Ints) -> None:
    """Copy each row of a column to its place in `out`, and move that place past it."""
    for row in range(len(starts)):
        size = ends[row] - starts[row]
        copy_bytes(out, places[row], data, starts[row], size)
        places[row] += size


def joined(*parts: Column | bytes) -> Column:
    """Row by row, the parts one after another. The rows lie end to end in the new buffer."""
    count = next(len(part) for part in parts if isinstance(part, Column))
    columns = [part if isinstance(part, Column) else _repeated(part, count) for part in parts]
    sizes = np.zeros(count, np.int64)
    for column in columns:
        sizes += column.sizes()
    starts = sizes.cumsum() - sizes
    out, ends = np.empty(sizes.sum(), np.uint8), starts.copy()
    for column in columns:
        _append(out, ends, column.data, column.starts, column.ends)
    return Column(out, starts, ends)


def _repeated(value: bytes, count: int) -> Column:
    starts = np.zeros(count, np.int64)
    return Column(np.frombuffer(value, np.uint8), starts, starts + len(value))


def _split(buffer: bytes, terminator: int) -> Column:
    data = np.frombuffer(buffer, np.uint8)
    ends = (data == terminator).nonzero()[0]
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    return Column(data, starts, ends)


def rewritten(texts: Column, rewrite: Callable[[bytes], bytes]) -> Column:
    """Rewrite all rows in one call. `rewrite` must keep each `\\xff`: one follows every row."""
    buffer = terminated(texts.data, texts.starts, texts.ends, NEVER_IN_UTF8).tobytes()
    return _split(rewrite(buffer), NEVER_IN_UTF8)


def spelled(numbers: list[Any]) -> Column:
    """Numbers and booleans as JSON spells them, but 7.0 as `7` and an infinity as nothing."""
    listed = msgspec.json.encode(numbers)[1:-1] + b"," if numbers else b""
    return _split(listed.replace(b".0,", b",").replace(b"null", b""), ord(","))


def overlaid(count: int, pieces: Sequence[Piece]) -> Column:
    """One column of `count` rows. A later piece covers an earlier one, except with its nulls."""
    if len(pieces) == 1 and len(pieces[0][0]) == count:
        return pieces[0][1]
    if not pieces:
        return Column.nulls(count)
    starts, ends = np.full(count, -1), np.full(count, -1)
    buffers: list[Bytes] = []
    shifts: dict[int, int] = {}
    for rows, column in pieces:
        if id(column.data) not in shifts:
            shifts[id(column.data)] = sum(map(len, buffers))
            buffers.append(column.data)
        shift, present = shifts[id(column.data)], column.starts >= 0
        starts[rows[present]] = column.starts[present] + shift
        ends[rows[present]] = column.ends[present] + shift
    return Column(buffers[0] if len(buffers) == 1 else np.concatenate(buffers), starts, ends)


def not_utf8(column: Column) -> Mask:
    if is_utf8(terminated(column.data, column.starts, column.ends, NEWLINE).data):
        return np.zeros(len(column), np.bool_)
    return np.array([not is_utf8(row or b"") for row in column.to_list()])


def is_utf8(data: bytes | memoryview) -> bool:
    try:
        str(data, "utf-8")
    except UnicodeDecodeError:
        return False
    return True


def split_bytes(texts: Column) -> list[bytes]:
    """The rows of a column of UTF-8 as objects, made without a Python loop."""
    buffer = terminated(texts.data, texts.starts, texts.ends, NEVER_IN_UTF8).tobytes()
    return buffer.split(bytes([NEVER_IN_UTF8]))[:-1]
