"""CSV and its relatives, split into columns without a Python object per cell."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from stream_sentiment.columns import Bytes, Column, Ints
from stream_sentiment.compiled import byte_at, inlined, kernel
from stream_sentiment.errors import InputError
from stream_sentiment.files.rows import Rows

LONGEST_ROW = 16 << 20
LINE_FEED, SPACE, QUOTE = b'\n "'
NO_DELIMITER = 0xFF  # never part of UTF-8
MALFORMED, UNFINISHED = -1, -2


def delimited_rows(
    chunks: Iterable[bytes], delimiter: str, source: str, width: int = 0
) -> Iterator[Rows]:
    """The rows of UTF-8 text with LF line ends. An empty `delimiter` gives one cell a row.

    `width` is that of the header, if it is known.
    """
    tabs = width - 1 if delimiter == "\t" else 0
    separator = ord(delimiter) if delimiter else NO_DELIMITER
    rest, line = b"", 1
    for chunk in chain(chunks, [None]):
        text = rest + (b"\n" if chunk is None else chunk)
        data = np.frombuffer(text, np.uint8, text.rfind(b"\n") + 1)
        lines = np.count_nonzero(data == LINE_FEED)
        cells = np.empty((2, lines + np.count_nonzero(data == separator)), np.int64)
        rows = np.empty((3, lines), np.int64)
        unquoted = np.empty(len(data), np.uint8)
        final = chunk is None
        count, used, line = _split(data, separator, tabs, final, line, unquoted, cells, rows)
        rest = text[used:]
        if count:
            yield Rows(Column(unquoted, *cells), *rows[:, :count])
        if len(rest) > LONGEST_ROW:
            raise InputError(
                f"{source}, line {line}, starts a row of more than {LONGEST_ROW >> 20} MiB. "
                "Is a quote left open?"
            )


@inlined
def _copy_until(data: Bytes, at: int, stop: int, out: Bytes, size: int) -> int:
    """Copy to `out[size:]` up to the next `stop` or LF, and give how many bytes that was."""
    count, code = 0, byte_at(data, at)
    while code != stop and code != LINE_FEED:
        out[np.uint64(size + count)] = code
        count += 1
        code = byte_at(data, at + count)
    return count


@inlined
def _copy_quoted(
    data: Bytes, at: int, separator: int, out: Bytes, size: int
) -> tuple[int, int, int]:
    """Copy the cell that opens at `at`; give its end, the size of `out` and its line breaks."""
    at, breaks = at + 1, 0
    while at < len(data):
        count = _copy_until(data, at, QUOTE, out, size)
        at, size = at + count, size + count
        if data[at] == LINE_FEED:
            breaks += 1
        else:
            at += 1
            if data[at] != QUOTE:
                while data[at] == SPACE and separator != SPACE:
                    at += 1
                closed = data[at] == separator or data[at] == LINE_FEED
                return (at if closed else MALFORMED), size, breaks
        out[size] = data[at]
        at, size = at + 1, size + 1
    return UNFINISHED, size, breaks


@kernel
def _split(
    data: Bytes,
    separator: int,
    tabs: int,
    final: bool,
    line: int,
    out: Bytes,
    cells: Ints,
    rows: Ints,
) -> tuple[int, int, int]:
    """Split `data`, which ends in LF, and give (rows found, bytes used, the next line's number).

    Cell `j` is `out[cells[0, j]:cells[1, j]]`; column `i` of `rows` is a row's first cell, width
    and line. A quote that does not enclose its whole cell is an ordinary character, as in the
    many tab-separated files that quote nothing. So are two quotes with whole rows of `tabs` tabs
    between them.
    """
    at = size = cell = count = 0
    while at < len(data):
        row_start, first, width, breaks = at, cell, 0, 0
        while True:
            while data[at] == SPACE and separator != SPACE:
                at += 1
            cells[0, cell] = size
            end, filled, inner_breaks = MALFORMED, size, 0
            if data[at] == QUOTE:
                end, filled, inner_breaks = _copy_quoted(data, at, separator, out, size)
            if end == UNFINISHED and not final:
                return count, row_start, line
            if end >= 0 and inner_breaks and tabs > 0:
                swallowed = 0
                for place in range(size, filled):
                    swallowed += out[place] == separator
                end = MALFORMED if swallowed == tabs * inner_breaks else end
            if end >= 0:
                at, size, breaks = end, filled, breaks + inner_breaks
            else:
                copied = _copy_until(data, at, separator, out, size)
                at, size = at + copied, size + copied
                while size > cells[0, cell] and out[size - 1] == SPACE:
                    size -= 1
            cells[1, cell] = size
            if size > cells[0, cell]:
                width = cell - first + 1
            cell += 1
            at += 1
            if data[at - 1] == LINE_FEED:
                break
        if width:
            rows[0, count], rows[1, count], rows[2, count] = first, width, line
            count += 1
        line += breaks + 1
    return count, at, line
