"""Kernels that find their way through MessagePack that msgspec has just written.

Each takes the buffer and `places`, the offsets of some values in it. Offset 0 holds `NOTHING`,
the one byte that the format never uses, and stands for a value that is absent.
"""

import numpy as np
from numba import uint64

from stream_sentiment.columns import Bytes, Ints, Mask
from stream_sentiment.compiled import inlined, kernel

# DIGITS is an integer too big for the format, kept as a binary value.
ABSENT, NULL, BOOLEAN, NUMBER, DIGITS, STRING, ARRAY, OBJECT = range(8)
NOTHING = b"\xc1"
NIL = b"\xc0"
TRUE = 0xC3

# By a value's first byte: its kind, its size if that byte implies it, else the size's width.
KINDS, _SIZES, _WIDTHS = (np.zeros(256, np.uint8) for _ in range(3))
KINDS[:0x80] = KINDS[0xCA:0xD4] = KINDS[0xE0:] = NUMBER
KINDS[0x80:0x90] = KINDS[0xDE:0xE0] = OBJECT
KINDS[0x90:0xA0] = KINDS[0xDC:0xDE] = ARRAY
KINDS[0xA0:0xC0] = KINDS[0xD9:0xDC] = STRING
KINDS[0xC0], KINDS[0xC2:0xC4], KINDS[0xC4:0xC7] = NULL, BOOLEAN, DIGITS
_SIZES[0x80:0xC0] = [*range(16), *range(16), *range(32)]
_SIZES[0xCA:0xD4] = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8]
_WIDTHS[0xC4:0xC7] = [1, 2, 4]
_WIDTHS[0xD9:0xE0] = [1, 2, 4, 2, 4, 2, 4]


def array_header(count: int) -> bytes:
    return b"\xdd" + count.to_bytes(4, "big")


@inlined
def _head(data: Bytes, place: int) -> tuple[int, int, int]:
    """A value's kind, where its content starts, and its size in bytes, items or pairs."""
    first = data[uint64(place)]
    size, start = np.int64(_SIZES[first]), place + 1
    for _ in range(_WIDTHS[first]):
        size = size * 256 + data[uint64(start)]
        start += 1
    return KINDS[first], start, size  # type: ignore[return-value]


@inlined
def _after(data: Bytes, place: int) -> int:
    pending = 1
    while pending:
        kind, place, size = _head(data, place)
        pending -= 1
        if kind < ARRAY:
            place += size
        else:
            pending += size if kind == ARRAY else 2 * size
    return place


@inlined
def _same(data: Bytes, place: int, other: Bytes, other_place: int, size: int) -> bool:
    index = 0
    while index < size and data[uint64(place + index)] == other[uint64(other_place + index)]:
        index += 1
    return index == size


@kernel
def split_objects(data: Bytes, places: Ints, table: Ints, keys: Ints) -> int:
    """Give each distinct key a row of `table`, holding the place of its value in each object.

    `keys` gets the keys' places. Returns their number, or -1 if `table` has too few rows.
    """
    count = 0
    for row in range(len(places)):
        kind, place, pairs = _head(data, places[row])
        slot = -1
        for _ in range(pairs if kind == OBJECT else 0):
            _, start, size = _head(data, place)
            # Objects mostly have the same keys in the same order, so the next slot is tried first.
            for _attempt in range(count):
                slot = slot + 1 if slot + 1 < count else 0
                if _same(data, place, data, keys[slot], start + size - place):
                    break
            else:
                if count == len(keys):
                    return -1
                slot, count = count, count + 1
                keys[slot] = place
                for other in range(len(places)):
                    table[slot, other] = 0
            table[slot, row] = start + size
            place = _after(data, start + size)
    return count


@kernel
def split_arrays(data: Bytes, places: Ints) -> Ints:
    """Three rows, for the items of all arrays: the array's index, the item's, and its place."""
    count = 0
    for row in range(len(places)):
        kind, _, size = _head(data, places[row])
        count += size if kind == ARRAY else 0
    items = np.empty((3, count), np.int64)
    count = 0
    for row in range(len(places)):
        kind, place, size = _head(data, places[row])
        for index in range(size if kind == ARRAY else 0):
            items[0, count], items[1, count], items[2, count] = row, index, place
            place = _after(data, place)
            count += 1
    return items


@kernel
def contents(data: Bytes, places: Ints, least: int, most: int) -> Ints:
    """Starts and ends of the contents of the values whose kind is within bounds, else -1."""
    spans = np.empty((2, len(places)), np.int64)
    for row in range(len(places)):
        kind, start, size = _head(data, places[row])
        wanted = least <= kind <= most
        spans[0, row] = start if wanted else -1
        spans[1, row] = start + size if wanted else -1
    return spans


@kernel
def begins(data: Bytes, places: Ints, prefix: Bytes, whole: bool) -> Mask:
    """Which values are strings that begin with `prefix`, or with `whole`, that equal it."""
    found = np.empty(len(places), np.bool_)
    for row in range(len(places)):
        kind, start, size = _head(data, places[row])
        fits = size == len(prefix) if whole else size >= len(prefix)
        found[row] = kind == STRING and fits and _same(data, start, prefix, 0, len(prefix))
    return found
