"""Kernels that read Kafka's record batches (format 2). They trust no length that they read."""

import numpy as np
from numpy.typing import NDArray

from stream_sentiment.columns import Bytes, Ints
from stream_sentiment.compiled import byte_at, inlined, kernel

HEADER_BYTES = 61
# The checksum covers everything after itself.
CHECKED_HEADER_BYTES = 40
CODEC, LOG_APPEND_TIME, TRANSACTIONAL, CONTROL = 0x07, 0x08, 0x10, 0x20

BATCH = np.dtype(
    [
        (name, np.int64)
        for name in (
            "partition",
            "start",  # of the records that are still to be read
            "end",
            "left",  # how many those are
            "base_offset",
            "position",  # the offset to read next; records below it are passed over
            "next_offset",
            "leader_epoch",
            "checksum",
            "attributes",
            "base_time",
            "max_time",
            "producer",
            "damaged",
        )
    ]
)
Batches = NDArray[np.void]

# The rows of what `read_records` fills.
KEY_START, KEY_END, VALUE_START, VALUE_END, HEADERS_START, HEADERS_END = range(6)
PARTITION, OFFSET, TIMESTAMP = range(6, 9)
FIELDS = 9


@kernel
def _signed(data: Bytes, at: int, size: int) -> int:
    value = -1 if data[at] >= 128 else 0
    for index in range(at, at + size):
        value = (value << 8) | byte_at(data, index)
    return value


@kernel
def index_batches(data: Bytes, partition: int, position: int, batches: Batches) -> int:
    """Fill one row of `batches` for each whole batch in one partition's part of a response.

    `batches` has room for `len(data) // HEADER_BYTES + 1` rows. Returns how many were filled. A
    last batch that the broker cut short is left for the next fetch. A header that makes no sense
    gives a last row that is marked as damaged.
    """
    at = count = 0
    while at + 17 <= len(data):
        end = at + 12 + _signed(data, at + 8, 4)
        if end > len(data):
            break
        batch = batches[count]
        count += 1
        batch["partition"] = partition
        batch["left"] = batch["attributes"] = batch["checksum"] = batch["damaged"] = 0
        batch["base_offset"] = _signed(data, at, 8)
        batch["position"] = batch["next_offset"] = max(position, batch["base_offset"])
        if end < at + HEADER_BYTES or data[at + 16] != 2:
            batch["start"] = batch["end"] = at
            batch["leader_epoch"] = -1
            batch["damaged"] = 1
            break
        batch["start"] = at + HEADER_BYTES
        batch["end"] = end
        batch["leader_epoch"] = _signed(data, at + 12, 4)
        batch["checksum"] = _signed(data, at + 17, 4) & 0xFFFFFFFF
        batch["attributes"] = _signed(data, at + 21, 2)
        batch["next_offset"] = max(position, batch["base_offset"] + _signed(data, at + 23, 4) + 1)
        batch["base_time"] = _signed(data, at + 27, 8)
        batch["max_time"] = _signed(data, at + 35, 8)
        batch["producer"] = _signed(data, at + 43, 8)
        batch["left"] = 0 if batch["attributes"] & CONTROL else _signed(data, at + 57, 4)
        at = end
    return count


@inlined
def _varint(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The zigzag number at `at` and the place after it, which is past `end` if it is broken."""
    value = shift = 0
    while at < end and shift < 64:
        byte = byte_at(data, at)
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 128:
            return ((value >> 1) & 0x7FFFFFFFFFFFFFFF) ^ -(value & 1), at
        shift += 7
    return 0, end + 1


@inlined
def _span(data: Bytes, at: int, end: int) -> tuple[int, int, int]:
    """The start and end of the sized field at `at` (-1 for null), and the place after it."""
    size, at = _varint(data, at, end)
    if size < 0:
        return -1, -1, at
    if size > end - at:
        return -1, -1, end + 1
    return at, at + size, at + size


@kernel
def read_records(data: Bytes, batches: Batches, fields: Ints) -> tuple[int, int]:
    """Fill the columns of `fields` (FIELDS rows) with records, until it is full.

    `start` and `end` of each batch frame uncompressed records in `data`. A batch's row moves along
    as it is read, so a later call goes on where this one stopped. Reading also stops at a batch
    that is, or turns out to be, damaged. Returns the numbers of records and of finished batches.
    """
    count = 0
    for index in range(len(batches)):
        batch = batches[index]
        while batch["left"] > 0 and not batch["damaged"]:
            if count == fields.shape[1]:
                return count, index
            at, end, _ = _span(data, batch["start"], batch["end"])
            time_delta, at = _varint(data, at + 1, end)
            offset_delta, at = _varint(data, at, end)
            fields[KEY_START, count], fields[KEY_END, count], at = _span(data, at, end)
            fields[VALUE_START, count], fields[VALUE_END, count], at = _span(data, at, end)
            fields[HEADERS_START, count], fields[HEADERS_END, count] = at, end
            headers, at = _varint(data, at, end)
            while headers > 0 and at < end:
                at = _span(data, _span(data, at, end)[2], end)[2]
                headers -= 1
            if headers or at != end:
                batch["damaged"] = 1
                break
            batch["start"] = end
            batch["left"] -= 1
            offset = batch["base_offset"] + offset_delta
            if offset >= batch["position"]:
                batch["position"] = offset + 1
                fields[PARTITION, count] = batch["partition"]
                fields[OFFSET, count] = offset
                stamped = batch["attributes"] & LOG_APPEND_TIME
                fields[TIMESTAMP, count] = (
                    batch["max_time"] if stamped else batch["base_time"] + time_delta
                )
                count += 1
        if batch["damaged"]:
            return count, index
        # Compaction can remove a batch's last records, but it keeps the batch's range.
        batch["position"] = batch["next_offset"]
    return count, len(batches)
