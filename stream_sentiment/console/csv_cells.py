"""Whole columns of text as cells of CSV that a spreadsheet shows and does not run."""

import numpy as np

from stream_sentiment.columns import Bytes, Column, Ints, Mask
from stream_sentiment.compiled import byte_at, copy_bytes, kernel
from stream_sentiment.console.spreadsheet import is_formula
from stream_sentiment.feeds.strings import split_bytes

QUOTE, RETURN, LINE_FEED = b'"\r\n'

_STARTS_A_WORD = np.array([bytes([byte]).isalnum() for byte in range(256)])


def csv_row(cells: list[str], between: bytes) -> bytes:
    return between.join(split_bytes(csv_cells(Column.of_texts(cells), between)))


def csv_cells(texts: Column, between: bytes) -> Column:
    """Quoted where they hold a quote, a line break or the delimiter, `between`."""
    filled = (texts.sizes() > 0).nonzero()[0]
    doubtful = filled[~_STARTS_A_WORD[texts.data[texts.starts[filled]]]]
    cells = [cell.decode(errors="replace") for cell in split_bytes(texts.take(doubtful))]
    marked = np.zeros(len(texts), np.bool_)
    marked[doubtful] = list(map(is_formula, cells))
    return Column(*_quoted(texts.data, texts.starts, texts.ends, marked, ord(between)))


@kernel
def _quoted(
    data: Bytes, starts: Ints, ends: Ints, marked: Mask, between: int
) -> tuple[Bytes, Ints, Ints]:
    """A column as cells of CSV, with an apostrophe in front of the `marked` rows."""
    size = 0
    for row in range(len(starts)):
        size += 2 * (ends[row] - starts[row]) + len('"\'"')
    out, bounds = np.empty(size, np.uint8), np.zeros(len(starts) + 1, np.int64)
    at = 0
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        quotes = others = False
        for place in range(start, end):
            code = byte_at(data, place)
            quotes |= code == QUOTE
            others |= (code == between) | (code == RETURN) | (code == LINE_FEED)
        out[at] = QUOTE
        at += quotes or others
        out[at] = ord("'")
        at += marked[row]
        if quotes:
            for place in range(start, end):
                out[at] = out[at + 1] = data[place]
                at += 1 + (data[place] == QUOTE)
        else:
            copy_bytes(out, at, data, start, end - start)
            at += end - start
        out[at] = QUOTE
        at = bounds[row + 1] = at + (quotes or others)
    return out, bounds[:-1], bounds[1:]
