"""Writes the result records of a batch as JSON."""

import functools

import numpy as np
from numba import uint64

from stream_sentiment.columns import Bytes, Column, Ints, Spans
from stream_sentiment.compiled import copy_bytes, inlined, kernel
from stream_sentiment.model.table import LABELS
from stream_sentiment.pipeline.tags import Tags
from stream_sentiment.pipeline.verdicts import DECIMALS, ONE, SCORE

_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
_QUOTE, _BACKSLASH, _ZERO, _MINUS, _DOT, _COMMA, _U, _N = b'"\\0-.,un'
# The rows of a template: what stands before each of a result's values, and after the last.
_ID, _LABEL, _PROBABILITY, _TIMESTAMP, _TAGS, _TEXT, _END = 0, 1, 4, 7, 8, 9, 10
_NUMBERS_BYTES = 4 * len("-0.") + 4 * DECIMALS + len(str(-(2**63)))


def encode_results(
    model: str,
    ids: Column,
    labels: Ints,
    millionths: Ints,
    timestamps: Ints,
    tags: Tags,
    texts: Column | None,
) -> Column:
    template = _template(model, texts is not None)
    ids = escaped(ids)
    texts = ids.take(slice(0)) if texts is None else escaped(texts)
    names = escaped(Column.of_texts(tags.names)).take(tags.codes) if tags.names else texts
    size = len(ids) * (len(template.data) + _NUMBERS_BYTES) + len(ids.data) + len(texts.data)
    if tags.names:
        size += names.sizes().sum() + len(names) * len('"",')
    out, bounds = np.empty(size, np.uint8), np.empty(len(ids) + 1, np.int64)
    _write(
        *(out, bounds, labels, millionths, timestamps, tags.posts),
        *((column.data, column.starts, column.ends) for column in (template, ids, names, texts)),
    )
    return Column(out[: bounds[-1]], bounds[:-1], bounds[1:])


def escaped(strings: Column) -> Column:
    """As they stand between the quotes of a JSON string."""
    out, bounds = _escape(strings.data, strings.starts, strings.ends)
    return Column(out[: bounds[-1]], bounds[:-1], bounds[1:])


@functools.lru_cache(maxsize=8)
def _template(model: str, with_text: bool) -> Column:
    name = escaped(Column.of_texts([model])).data.tobytes().decode()
    return Column.of_texts(
        [
            '{"type":"result","id":"',
            *(f'","label":"{label}","score":' for label in LABELS),
            f',"probabilities":{{"{LABELS[0]}":',
            *(f',"{label}":' for label in LABELS[1:]),
            f'}},"model":"{name}","timestamp":',
            ',"tags":[',
            *(['],"text":"', '"}'] if with_text else ["]", "}"]),
        ]
    )


@kernel
def _escape(data: Bytes, starts: Ints, ends: Ints) -> tuple[Bytes, Ints]:
    """A column of UTF-8, escaped and end to end, and the bounds of its rows."""
    size = 0
    for row in range(len(starts)):
        size += len("\\u0000") * (ends[row] - starts[row])
    out, bounds = np.empty(size, np.uint8), np.empty(len(starts) + 1, np.int64)
    at = bounds[0] = 0
    for row in range(len(starts)):
        for place in range(starts[row], ends[row]):
            byte = data[uint64(place)]
            if byte >= 32 and byte != _QUOTE and byte != _BACKSLASH:
                out[uint64(at)] = byte
                at += 1
            elif byte >= 32 or byte == ord("\n"):
                out[at], out[at + 1] = _BACKSLASH, byte if byte >= 32 else _N
                at += 2
            else:
                out[at], out[at + 1], out[at + 2], out[at + 3] = _BACKSLASH, _U, _ZERO, _ZERO
                out[at + 4], out[at + 5] = _HEX[byte >> 4], _HEX[byte & 15]
                at += 6
        bounds[row + 1] = at
    return out, bounds


@inlined
def _put(out: Bytes, at: int, column: Spans, row: int) -> int:
    start = column[1][uint64(row)]
    size: int = column[2][uint64(row)] - start
    copy_bytes(out, at, column[0], start, size)
    return at + size


@inlined
def _put_digits(out: Bytes, at: int, value: int, count: int) -> int:
    rest = uint64(value)
    for index in range(count):
        out[uint64(at + count - 1 - index)] = uint64(_ZERO) + rest % uint64(10)
        rest //= uint64(10)
    return at + count


@kernel
def _write(
    out: Bytes,
    bounds: Ints,
    labels: Ints,
    millionths: Ints,
    timestamps: Ints,
    tagged: Ints,
    template: Spans,
    ids: Spans,
    names: Spans,
    texts: Spans,
) -> None:
    """Write results end to end. `names` has a row for each of `tagged`; `texts` may have none."""
    at = tag = bounds[0] = 0
    for row in range(len(labels)):
        at = _put(out, at, template, _ID)
        at = _put(out, at, ids, row)
        for figure in range(4):
            at = _put(
                out, at, template, _PROBABILITY + figure - 1 if figure else _LABEL + labels[row]
            )
            value = millionths[row, figure - 1 if figure else SCORE]
            out[uint64(at)] = _MINUS
            at += value < 0
            out[uint64(at)], out[uint64(at + 1)] = _ZERO + (abs(value) >= ONE), _DOT
            at = _put_digits(out, at + 2, abs(value), DECIMALS)
        at = _put(out, at, template, _TIMESTAMP)
        out[uint64(at)] = _MINUS
        at += timestamps[row] < 0
        time = uint64(abs(timestamps[row]))
        count, bound = 1, uint64(10)
        while time >= bound:
            count, bound = count + 1, bound * uint64(10)
        at = _put_digits(out, at, time, count)
        at = _put(out, at, template, _TAGS)
        first = tag
        while tag < len(tagged) and tagged[tag] == row:
            out[at] = _COMMA
            at += tag > first
            out[at] = _QUOTE
            at = _put(out, at + 1, names, tag)
            out[at] = _QUOTE
            at, tag = at + 1, tag + 1
        at = _put(out, at, template, _TEXT)
        if len(texts[1]):
            at = _put(out, at, texts, row)
        at = bounds[row + 1] = _put(out, at, template, _END)
