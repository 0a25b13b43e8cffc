"""Kafka records as columns, and their headers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from kafka.record.util import decode_varint, encode_varint

from stream_sentiment.columns import Column, Ints, Mask

Header = tuple[str, bytes | None]


@dataclass(frozen=True, slots=True)
class Records:
    """Records of one topic, in offset order within each partition.

    A row of `headers` is as on the wire: the number of headers, then each name and value.
    """

    keys: Column
    values: Column
    headers: Column
    partitions: Ints
    offsets: Ints
    timestamps: Ints

    def __len__(self) -> int:
        return len(self.offsets)

    @classmethod
    def none(cls) -> Self:
        column, numbers = Column.nulls(0), np.empty(0, np.int64)
        return cls(column, column, column, numbers, numbers, numbers)

    def take(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(
            self.keys.take(rows),
            self.values.take(rows),
            self.headers.take(rows),
            self.partitions[rows],
            self.offsets[rows],
            self.timestamps[rows],
        )

    def header_pairs(self, row: int) -> list[Header]:
        """The headers of one record. `encode_headers` gives the same bytes back."""
        data = self.headers[row] or b"\0"
        count, at = decode_varint(data, 0)
        fields: list[bytes | None] = []
        for _ in range(2 * count):
            size, at = decode_varint(data, at)
            fields.append(None if size < 0 else data[at : at + size])
            at += max(size, 0)
        names = [(name or b"").decode(errors="surrogateescape") for name in fields[::2]]
        return list(zip(names, fields[1::2], strict=True))


def encode_headers(headers: Iterable[Header]) -> bytes:
    """One row of a column of headers."""
    fields = [f for name, value in headers for f in (name.encode(errors="surrogateescape"), value)]
    data = bytearray()
    encode_varint(len(fields) // 2, data.append)
    for field in fields:
        encode_varint(-1 if field is None else len(field), data.append)
        data += field or b""
    return bytes(data)
