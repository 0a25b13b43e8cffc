"""JSON documents to `Values`, with one pass of the parser over each.

msgspec reads the documents into structs that have only the wanted fields, and writes those out as
MessagePack. That is text already unescaped, behind its length, so kernels can make columns of it.
"""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from stream_sentiment.columns import Column, Ints
from stream_sentiment.feeds import fates, packed
from stream_sentiment.feeds.paths import EVERY, Path, index_of
from stream_sentiment.feeds.strings import NEWLINE, terminated
from stream_sentiment.feeds.values import Values

# Few enough that the objects stay in cache, and that a broken document costs its group little.
GROUP = 64

_ESCAPE = re.compile(
    rb"\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE
)


class Parser:
    """Keeps what lies along `paths`, whatever its type, and passes over the rest."""

    def __init__(self, paths: Iterable[Path]) -> None:
        # With the hook, 1e999 is an infinity and not an error.
        self._decode = msgspec.json.Decoder(_type_for(list(paths)), float_hook=float).decode_lines
        self._encode = msgspec.msgpack.Encoder().encode

    def parse(self, documents: Column, rows: Ints) -> tuple[Values, dict[int, int]]:
        """The values, and by index the fates of the broken documents, whose values are null.

        Each document must start with `{` or `"` and end with `}` or `"`. Within JSON, such an end,
        a newline and such a start never follow one another. So if a group parses, no document ran
        into the next, and if it gives as many values as it has documents, each gave exactly one.
        """
        data, starts, ends = documents.data, documents.starts, documents.ends
        parts = [packed.NOTHING, packed.array_header(len(documents))]
        broken: dict[int, int] = {}
        for first in range(0, len(documents), GROUP):
            last = min(first + GROUP, len(documents))
            group = terminated(data, starts[first:last], ends[first:last], NEWLINE)
            part = self._pack(group.data, last - first)
            if not isinstance(part, int):
                parts.append(part)
                continue
            for index, document in enumerate(documents.take(slice(first, last)).to_list(), first):
                assert document is not None
                part = self._pack(document, 1)
                if part == fates.BAD_JSON and (mended := without_half_pairs(document)) != document:
                    part = self._pack(mended, 1)
                if isinstance(part, int):
                    broken[index], part = part, packed.NIL
                parts.append(part)
        buffer = np.frombuffer(b"".join(parts), np.uint8)
        return Values(buffer, packed.split_arrays(buffer, np.ones(1, np.int64))[2], rows), broken

    def _pack(self, lines: bytes | memoryview, count: int) -> bytes | int:
        """The MessagePack of `count` documents, end to end, or else a fate."""
        try:
            parsed = self._decode(lines)
            if len(parsed) != count:
                return fates.BAD_JSON
            try:
                array = self._encode(parsed)
            except OverflowError:
                array = self._encode(_with_digits(msgspec.to_builtins(parsed)))
        except UnicodeDecodeError:
            return fates.NOT_UTF8
        except msgspec.DecodeError:
            return fates.BAD_JSON
        except RecursionError:
            return fates.TOO_DEEP
        return array[1 if count < 16 else 3 :]


def without_half_pairs(document: bytes) -> bytes:
    """With U+FFFD for each escaped surrogate that lacks its other half."""
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], document)


def _with_digits(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(zip(value, map(_with_digits, value.values()), strict=True))
    if isinstance(value, list):
        return list(map(_with_digits, value))
    return b"%d" % value if isinstance(value, int) and not -(2**63) <= value < 2**64 else value


def _type_for(paths: list[Path]) -> Any:
    """A type that every JSON value fits, whose objects keep only the fields that `paths` enter."""
    below: dict[str, list[Path]] = {}
    for path in filter(None, paths):
        below.setdefault(path[0], []).append(path[1:])
    if not below:
        return Any
    items = below.pop(EVERY, [])
    items += [path for step in below if index_of(step) is not None for path in below[step]]
    names = {f"field{number}": name for number, name in enumerate(below)}
    fields = [(field, _type_for(below[name]), msgspec.UNSET) for field, name in names.items()]
    struct: Any = msgspec.defstruct("Wanted", fields, rename=names, gc=False)
    return struct | list[_type_for(items)] | str | int | float | bool | None  # type: ignore[misc]
