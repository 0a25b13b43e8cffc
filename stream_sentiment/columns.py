"""A batch of byte strings in one buffer: what every stage hands to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Spans = tuple[Bytes, Ints, Ints]  # a column's fields, as a kernel takes them


@dataclass(frozen=True, slots=True)
class Column:
    """Row `i` is `data[starts[i]:ends[i]]`, or null where both are -1.

    Rows may lie anywhere in `data`, in any order, with other bytes between them. `data` is made
    read-only, so that each kernel is compiled for one array type only.
    """

    data: Bytes
    starts: Ints
    ends: Ints

    def __post_init__(self) -> None:
        self.data.setflags(write=False)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int) -> bytes | None:
        start = self.starts[row]
        return None if start < 0 else self.data[start : self.ends[row]].tobytes()

    @classmethod
    def of(cls, rows: Sequence[bytes | None]) -> Self:
        present = [row or b"" for row in rows]
        sizes = np.fromiter(map(len, present), np.int64, len(rows))
        ends = np.cumsum(sizes)
        starts = ends - sizes
        nulls = [row for row in np.flatnonzero(sizes == 0).tolist() if rows[row] is None]
        starts[nulls] = ends[nulls] = -1
        return cls(np.frombuffer(b"".join(present), np.uint8), starts, ends)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        """As UTF-8. Half a surrogate pair becomes `?`."""
        return cls.of([text.encode(errors="replace") for text in texts])

    @classmethod
    def nulls(cls, count: int) -> Self:
        return cls(np.empty(0, np.uint8), np.full(count, -1), np.full(count, -1))

    @classmethod
    def stack(cls, first: "Column", second: "Column") -> Self:
        """The rows of one column, then those of another."""
        shift = np.where(second.starts < 0, 0, len(first.data))
        return cls(
            np.concatenate([first.data, second.data]),
            np.concatenate([first.starts, second.starts + shift]),
            np.concatenate([first.ends, second.ends + shift]),
        )

    def sizes(self) -> Ints:
        return self.ends - self.starts

    def take(self, rows: Ints | Mask | slice) -> Self:
        """The chosen rows, sharing this column's buffer."""
        return type(self)(self.data, self.starts[rows], self.ends[rows])

    def to_list(self) -> list[bytes | None]:
        data = self.data.data
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [None if start < 0 else data[start:end].tobytes() for start, end in spans]
