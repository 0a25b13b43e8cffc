"""JSON documents to `Values`, with one pass of the parser over each.

msgspec reads the documents into structs that have only the wanted fields, and writes those out as
MessagePack. That is text already unescaped, behind its length, so kernels can make columns of it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from types import GenericAlias
from typing import Any, NamedTuple

import msgspec
import numpy as np

from stream_sentiment.columns import Column, Ints
from stream_sentiment.feeds import fates, packed
from stream_sentiment.feeds.paths import EVERY, Path, index_of
from stream_sentiment.feeds.strings import NEWLINE, terminated
from stream_sentiment.feeds.values import Values

# Documents are parsed in groups of at most about this many and this size: small enough that their
# objects stay in cache, and that a broken document costs its group little.
GROUP, GROUP_BYTES = 128, 1 << 19

_ESCAPE = re.compile(rb"\\(?:u(?i:d[89ab]..)\\u(?i:d[c-f]..)|(u(?i:d[89a-f][0-9a-f]{2}))|.)")
_encode = msgspec.msgpack.Encoder().encode

Decode = Callable[[bytes | memoryview], list[Any]]


class Shortcut(NamedTuple):
    """The few paths that suffice for any object that has the `required` fields, of those types."""

    required: Mapping[str, type]
    paths: list[Path]


class Parser:
    """Keeps what lies along `paths`, whatever its type, and passes over the rest.

    The parser's cost grows with the number of fields it looks for. So a batch is read with each
    shortcut in turn, up to the first group that does not fit it, and only then with all paths.
    """

    def __init__(self, paths: list[Path], shortcuts: Iterable[Shortcut] = ()) -> None:
        self._whole = _decoder(_type_for(paths))
        self._shortcuts = [_decoder(_struct_for(each.paths, each.required)) for each in shortcuts]

    def parse(self, documents: Column, rows: Ints) -> tuple[Values, dict[int, int]]:
        """The values, and by index the fates of the broken documents, whose values are null.

        Each document must start with `{` or `"` and end with `}` or `"`. Within JSON, such an end,
        a newline and such a start never follow one another. So if a group parses, no document ran
        into the next, and if it gives as many values as it has documents, each gave exactly one.
        """
        data, starts, ends = documents.data, documents.starts, documents.ends
        parts = [packed.NOTHING, packed.array_header(len(documents))]
        broken: dict[int, int] = {}
        decoders = [*self._shortcuts, self._whole]
        for first, last in pairwise(_group_bounds(documents)):
            group = terminated(data, starts[first:last], ends[first:last], NEWLINE).data
            part = _pack([(decoders[0], group)], last - first)
            while isinstance(part, int) and len(decoders) > 1:
                del decoders[0]
                part = _pack([(decoders[0], group)], last - first)
            if not isinstance(part, int):
                parts.append(part)
                continue
            for index, document in enumerate(documents.take(slice(first, last)).to_list(), first):
                part = _pack(self._attempts(document or b""), 1)
                if isinstance(part, int):
                    broken[index], part = part, packed.NIL
                parts.append(part)
        buffer = np.frombuffer(b"".join(parts), np.uint8)
        return Values(buffer, packed.split_arrays(buffer, np.ones(1, np.int64))[2], rows), broken

    def _attempts(self, document: bytes) -> Iterator[tuple[Decode, bytes]]:
        yield self._whole, document
        if (mended := without_half_pairs(document)) != document:
            yield self._whole, mended
        # The fault may lie in a field that a shortcut passes over. Among other neighbours the
        # document would then have been accepted, so it must be here too.
        for shortcut in self._shortcuts:
            yield shortcut, mended


def _group_bounds(documents: Column) -> list[int]:
    groups = (documents.sizes() + GROUP_BYTES // GROUP).cumsum() // GROUP_BYTES
    firsts = (groups[1:] != groups[:-1]).nonzero()[0] + 1
    return [0, *firsts.tolist(), len(documents)] if len(documents) else []


def _pack(attempts: Iterable[tuple[Decode, bytes | memoryview]], count: int) -> bytes | int:
    """The MessagePack of `count` documents, end to end, or else the first attempt's fate."""
    failures = []
    for decode, lines in attempts:
        try:
            parsed = decode(lines)
            if len(parsed) == count:
                return _encoded(parsed)
            failures.append(fates.BAD_JSON)
        except UnicodeDecodeError:
            failures.append(fates.NOT_UTF8)
        except msgspec.DecodeError:
            failures.append(fates.BAD_JSON)
        except RecursionError:
            failures.append(fates.TOO_DEEP)
    return failures[0]


def _encoded(parsed: list[Any]) -> bytes:
    try:
        array = _encode(parsed)
    except OverflowError:
        array = _encode(_with_digits(msgspec.to_builtins(parsed)))
    header = 1 if len(parsed) < 16 else 3
    return array[header:]


def without_half_pairs(document: bytes) -> bytes:
    """With U+FFFD for each escaped surrogate that lacks its other half."""
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], document)


def _with_digits(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(zip(value, map(_with_digits, value.values()), strict=True))
    if isinstance(value, list):
        return list(map(_with_digits, value))
    return b"%d" % value if isinstance(value, int) and not -(2**63) <= value < 2**64 else value


def _decoder(wanted: Any) -> Decode:
    # With the hook, 1e999 is an infinity and not an error.
    return msgspec.json.Decoder(wanted, float_hook=float).decode_lines


def _type_for(paths: list[Path]) -> Any:
    """A type that every JSON value fits, whose objects keep only the fields that `paths` enter."""
    paths = [path for path in paths if path]
    if not paths:
        return Any
    items = [path[1:] for path in paths if path[0] == EVERY or index_of(path[0]) is not None]
    array = GenericAlias(list, _type_for(items))
    return _struct_for(paths, {}) | array | str | int | float | bool | None


def _struct_for(paths: list[Path], required: Mapping[str, type]) -> Any:
    names = dict.fromkeys(path[0] for path in paths if path[0] != EVERY)
    renamed = {f"field{number}": name for number, name in enumerate(names)}
    fields = [
        (field, required[name])
        if name in required
        else (field, _type_for([path[1:] for path in paths if path[0] == name]), msgspec.UNSET)
        for field, name in renamed.items()
    ]
    return msgspec.defstruct("Wanted", fields, rename=renamed, kw_only=True, gc=False)
