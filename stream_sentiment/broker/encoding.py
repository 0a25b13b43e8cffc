"""Columns to the bodies of record batches (format 2), partitioned as by Kafka's Java client."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stream_sentiment.broker.decoding import HEADER_BYTES
from stream_sentiment.columns import Bytes, Column, Ints, Spans
from stream_sentiment.compiled import byte_at, copy_bytes, inlined, kernel

# The most that a record adds to its key, value and headers: four sizes and three single bytes.
RECORD_OVERHEAD = 23
# What a batch of one record adds to them.
BATCH_OVERHEAD = HEADER_BYTES + RECORD_OVERHEAD


class Body(NamedTuple):
    partition: int
    records: int
    data: memoryview


def encode(
    keys: Column, values: Column, headers: Column, partitions: int, spare: int, limit: int
) -> Iterator[Body]:
    """Batches of at most `limit` bytes, unless one record alone is larger.

    Each partition's records keep their order. Those with a null key go to partition `spare`.
    """
    columns = [(column.data, column.starts, column.ends) for column in (keys, values, headers)]
    size = sum(int(column.sizes().sum()) for column in (keys, values, headers))
    data = np.empty(size + RECORD_OVERHEAD * len(keys), np.uint8)
    bodies = np.empty((len(keys), 3), np.int64)
    targets = _partition(columns[0], partitions, spare)
    # A stable sort of 16-bit numbers is a radix sort.
    order = np.argsort(targets.astype(np.uint16 if partitions < 1 << 16 else int), kind="stable")
    count = _write_records(columns[0], columns[1], columns[2], targets, order, limit, data, bodies)
    start = 0
    for partition, records, end in bodies[:count].tolist():
        yield Body(partition, records, data.data[start:end])
        start = end


@kernel
def _partition(keys: Spans, partitions: int, spare: int) -> Ints:
    """MurmurHash2 of each key, with the Java client's seed."""
    data, starts, ends = keys
    targets = np.empty(len(starts), np.int64)
    factor, low = 0x5BD1E995, 0xFFFFFFFF
    for row in range(len(starts)):
        at, end = starts[row], ends[row]
        if at < 0:
            targets[row] = spare
            continue
        state = 0x9747B28C ^ (end - at)
        while at + 4 <= end:
            word = byte_at(data, at) | byte_at(data, at + 1) << 8
            word |= byte_at(data, at + 2) << 16 | byte_at(data, at + 3) << 24
            word = word * factor & low
            state = (state * factor ^ (word ^ word >> 24) * factor) & low
            at += 4
        if at < end:
            for index in range(end - at):
                state ^= byte_at(data, at + index) << 8 * index
            state = state * factor & low
        state = (state ^ state >> 13) * factor & low
        targets[row] = ((state ^ state >> 15) & 0x7FFFFFFF) % partitions
    return targets


@inlined
def _varint_size(value: int) -> int:
    size = 1
    while value >= 64:
        value >>= 7
        size += 1
    return size


@inlined
def _put_varint(data: Bytes, at: int, value: int) -> int:
    value = (value << 1) ^ (value >> 63)
    while value >= 128:
        data[at] = value & 0x7F | 0x80
        value >>= 7
        at += 1
    data[at] = value
    return at + 1


@kernel
def _write_records(
    keys: Spans,
    values: Spans,
    headers: Spans,
    targets: Ints,
    order: Ints,
    limit: int,
    data: Bytes,
    bodies: Ints,
) -> int:
    """Write the rows in `order` to `data`, and a (partition, records, end) for each body.

    `data` has room for all rows and RECORD_OVERHEAD for each. Returns the number of bodies.
    """
    key_data, key_starts, key_ends = keys
    value_data, value_starts, value_ends = values
    header_data, header_starts, header_ends = headers
    count = records = at = body_start = 0
    for row in order:
        key_size = key_ends[row] - key_starts[row]
        value_size = value_ends[row] - value_starts[row]
        header_size = header_ends[row] - header_starts[row]
        most = at - body_start + BATCH_OVERHEAD + key_size + value_size + header_size
        if not count or targets[row] != bodies[count - 1, 0] or most > limit:
            count, records, body_start = count + 1, 0, at
        size = 2 + _varint_size(records) + _varint_size(key_size) + key_size
        size += _varint_size(value_size) + value_size + max(header_size, 1)
        at = _put_varint(data, at, size)
        data[at] = data[at + 1] = 0  # No attributes, and the batch's own time.
        at = _put_varint(data, at + 2, records)
        at = _put_varint(data, at, -1 if key_starts[row] < 0 else key_size)
        copy_bytes(data, at, key_data, key_starts[row], key_size)
        at = _put_varint(data, at + key_size, -1 if value_starts[row] < 0 else value_size)
        copy_bytes(data, at, value_data, value_starts[row], value_size)
        at += value_size
        data[at] = 0  # No headers, unless they overwrite this.
        copy_bytes(data, at, header_data, header_starts[row], header_size)
        at += max(header_size, 1)
        records += 1
        bodies[count - 1, 0], bodies[count - 1, 1], bodies[count - 1, 2] = targets[row], records, at
    return count
