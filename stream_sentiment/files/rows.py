"""What a file turns into: a table of cells, or messages as a topic would hold them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np

from stream_sentiment.columns import Column, Ints, Mask

BATCH_ROWS = 4096


@dataclass(frozen=True, slots=True)
class Rows:
    """Row `i` is the `widths[i]` cells from `firsts[i]` on, and starts on line `lines[i]`.

    Empty cells at the end of a row do not count toward its width, and no row is empty.
    """

    cells: Column
    firsts: Ints
    widths: Ints
    lines: Ints

    def __len__(self) -> int:
        return len(self.firsts)

    @classmethod
    def of_column(cls, cells: Column, lines: Ints) -> Self:
        return cls(cells, np.arange(len(cells)), np.ones(len(cells), np.int64), lines)

    def take(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(self.cells, self.firsts[rows], self.widths[rows], self.lines[rows])

    def column(self, position: int) -> Column:
        """Empty where a row is too short."""
        present = self.widths > position
        cells = self.cells.take((self.firsts + position) * present)
        return Column(cells.data, cells.starts * present, cells.ends * present)

    def strings(self, position: int) -> list[str]:
        return strings(self.column(position))

    def to_lists(self) -> list[list[str]]:
        spans = zip(self.firsts.tolist(), self.widths.tolist(), strict=True)
        return [strings(self.cells.take(slice(first, first + width))) for first, width in spans]


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    header: list[str]
    batches: Iterator[Rows]
    delimiter: str = ","
    notes: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Lines:
    """Messages, and the line on which each starts."""

    values: Column
    lines: Ints


@dataclass(frozen=True, slots=True)
class MessageFile:
    name: str
    batches: Iterator[Lines]
    is_json: bool = True  # or else lines of plain text are expected among them


Source = Table | MessageFile


def strings(column: Column) -> list[str]:
    return [(value or b"").decode(errors="replace") for value in column.to_list()]


def batched_rows(rows: Iterable[Sequence[str]], first_line: int = 1) -> Iterator[Rows]:
    """Batches from a reader that gives one row at a time."""
    trimmed = ((line, _trimmed(row)) for line, row in enumerate(rows, first_line))
    filled = (numbered for numbered in trimmed if numbered[1])
    while batch := list(islice(filled, BATCH_ROWS)):
        lines, cells = zip(*batch, strict=True)
        widths = np.array([len(row) for row in cells], np.int64)
        flat = Column.of_texts(list(chain.from_iterable(cells)))
        yield Rows(flat, np.cumsum(widths) - widths, widths, np.array(lines, np.int64))


def _trimmed(row: Sequence[str]) -> Sequence[str]:
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return row[:width]
