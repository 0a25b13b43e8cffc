"""Tells JSON from plain text, and both from what is neither."""

import re

import msgspec
import numpy as np

from stream_sentiment.columns import Bytes, Column, Ints
from stream_sentiment.compiled import inlined, kernel
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.fates import CONFLUENT, EMPTY, MAX_MESSAGE_BYTES, TOMBSTONE, TOO_LARGE
from stream_sentiment.feeds.strings import is_utf8

# Forms, numbered apart from the fates. FRAMED is a DOCUMENT that had Confluent's header.
DOCUMENT, FRAMED, TEXT, DOUBTFUL = range(100, 104)

_CONFLUENT_HEADER = 5
_BRACE, _CLOSING_BRACE, _BRACKET, _QUOTE, _N = b'{}["n'
_MEANT_AS_JSON = re.compile(
    rb"""\{ (?! [^"':{}]++ \} \s*+ [^\s{}\],] | [\w\ ]++ \} )  # {"id":1,"te but not {hugs} to all
       | \[ [-\d\s,.\[]*+ (?: [{"] | [-\d\s,.\[\]]*+ $ )       # [{"id" but not [ad] great deal
       | (?= .* \} $ ) .* " [:}]                               # xt":"good"} or data: {"id":1}
    """,
    re.VERBOSE | re.DOTALL,
)


def frame(values: Column) -> tuple[Bytes, Column]:
    """Each value's form, or its fate if that is clear already, and the value without wrapping."""
    count = len(values)
    forms, starts, ends = np.empty(count, np.uint8), values.starts.copy(), values.ends.copy()
    _frame(values.data, starts, ends, forms)
    return forms, Column(values.data, starts, ends)


def settle(value: bytes, failure: int = fates.BAD_JSON) -> int:
    """TEXT or a fate, for a value that is DOUBTFUL or that the parser refused with `failure`."""
    if value == b"null":
        return TOMBSTONE
    if not is_utf8(value):
        return fates.NOT_UTF8
    if value.startswith(b"["):
        try:
            msgspec.json.decode(value, type=msgspec.Raw)
            return fates.NO_TEXT
        except RecursionError:
            return fates.TOO_DEEP
        except msgspec.DecodeError:
            pass
    return failure if _MEANT_AS_JSON.match(value) else TEXT


@inlined
def _is_space(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13


@kernel
def _frame(data: Bytes, starts: Ints, ends: Ints, forms: Bytes) -> None:
    """Fill `forms`, and move each span inside Confluent's header, a BOM and white space."""
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        if start < 0 or end - start > MAX_MESSAGE_BYTES:
            forms[row] = TOMBSTONE if start < 0 else TOO_LARGE
            continue
        framed = end - start >= _CONFLUENT_HEADER and data[start] == 0
        if framed:
            start += _CONFLUENT_HEADER
        if end - start >= 3 and (data[start], data[start + 1], data[start + 2]) == (239, 187, 191):
            start += 3
        while start < end and _is_space(data[start]):
            start += 1
        while start < end and _is_space(data[end - 1]):
            end -= 1
        starts[row], ends[row] = start, end
        if start == end:
            forms[row] = CONFLUENT if framed else EMPTY
            continue
        first, last = data[start], data[end - 1]
        if (first == _BRACE and last == _CLOSING_BRACE) or (first == _QUOTE and last == _QUOTE):
            forms[row] = FRAMED if framed else DOCUMENT
        elif framed or first == 0:
            forms[row] = CONFLUENT
        else:
            bracketed = first in (_BRACE, _BRACKET) or last == _CLOSING_BRACE
            may_be_null = first == _N and end - start == len("null")
            forms[row] = DOUBTFUL if bracketed or may_be_null else TEXT
