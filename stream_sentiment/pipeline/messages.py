"""What goes into the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stream_sentiment.columns import Column, Ints


@dataclass(frozen=True, slots=True)
class Messages:
    """A batch of raw messages, with the records' own timestamps in epoch milliseconds.

    A post without an id gets `origins[origin_rows[i]] + str(offsets[i])`. An origin is like
    `tweets-3-`. `keys` are read only to learn which post a null value deletes.
    """

    values: Column
    timestamps: Ints
    origins: Sequence[str]
    origin_rows: Ints
    offsets: Ints
    keys: Column | None = None

    def __len__(self) -> int:
        return len(self.values)

    @classmethod
    def numbered(cls, values: Column, timestamp: int, first: int = 1, origin: str = "") -> Self:
        """Consecutive messages of one origin, such as the lines of a file."""
        count = len(values)
        offsets = np.arange(first, first + count)
        return cls(values, np.full(count, timestamp), [origin], np.zeros(count, np.int64), offsets)
