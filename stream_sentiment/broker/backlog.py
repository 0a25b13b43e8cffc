"""Fetched bytes to records, in steps of bounded size whatever the compression."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from crc32c import crc32c

from stream_sentiment.broker import decoding
from stream_sentiment.broker.codecs import CODEC_ERRORS, decompress
from stream_sentiment.broker.decoding import Batches
from stream_sentiment.broker.records import Records
from stream_sentiment.columns import Column

MAX_UNPACKED_BATCH = 64 << 20
STEP_BYTES = 8 << 20
STEP_RECORDS = 1 << 15


@dataclass(frozen=True, slots=True)
class OffsetRange:
    """Offsets `first` to `last` of a partition, both included."""

    partition: int
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Step:
    """The next records, and where each partition that moved stands after them."""

    records: Records
    positions: dict[int, int] = field(default_factory=dict)
    size: int = 0  # of the records, in bytes
    oversized: list[OffsetRange] = field(default_factory=list)  # batches too large to unpack
    expired: int = 0  # offsets that retention deleted before they were read


class DamagedBatchError(Exception):
    def __init__(self, offsets: OffsetRange) -> None:
        super().__init__(offsets)
        self.offsets = offsets


@dataclass(frozen=True, slots=True)
class Fetched:
    """One partition's part of a fetch response."""

    data: bytes
    batches: Batches

    @classmethod
    def index(
        cls, data: bytes, partition: int, position: int, aborted: Sequence[tuple[int, int]]
    ) -> "Fetched":
        """`aborted` has the first offset and the producer of each aborted transaction."""
        batches = np.empty(len(data) // decoding.HEADER_BYTES + 1, decoding.BATCH)
        count = decoding.index_batches(np.frombuffer(data, np.uint8), partition, position, batches)
        batches = batches[:count].copy()
        starts = (batches["start"] - decoding.CHECKED_HEADER_BYTES).tolist()
        checked = map(memoryview(data).__getitem__, map(slice, starts, batches["end"].tolist()))
        checksums = np.fromiter(map(crc32c, checked), np.int64, count)
        batches["damaged"] |= checksums != batches["checksum"]
        if aborted:
            _empty_aborted(batches, aborted)
        return cls(data, batches)


def _empty_aborted(batches: Batches, aborted: Sequence[tuple[int, int]]) -> None:
    """An aborted transaction runs from its first offset to its producer's next marker."""
    ahead = sorted(aborted, reverse=True)
    aborting: set[int] = set()
    columns = batches[["next_offset", "producer", "attributes"]].tolist()
    for row, (next_offset, producer, attributes) in enumerate(columns):
        while ahead and ahead[-1][0] < next_offset:
            aborting.add(ahead.pop()[1])
        if attributes & decoding.CONTROL:
            aborting.discard(producer)
        elif attributes & decoding.TRANSACTIONAL and producer in aborting:
            batches["left"][row] = 0


class Backlog:
    """Hands out the records of some fetches. True while there is more."""

    def __init__(self, fetches: Sequence[Fetched] = ()) -> None:
        self._fetched = b"".join(fetch.data for fetch in fetches)
        self._waiting = np.empty(sum(len(fetch.batches) for fetch in fetches), decoding.BATCH)
        row = at = 0
        for fetch in fetches:
            rows = self._waiting[row : row + len(fetch.batches)]
            rows[:] = fetch.batches
            rows["start"] += at
            rows["end"] += at
            row, at = row + len(rows), at + len(fetch.data)
        self._unpacked = b""
        self._open = self._waiting[:0]

    def __bool__(self) -> bool:
        return bool(len(self._open) or len(self._waiting))

    def take(self, most: int = STEP_RECORDS) -> Step:
        """Raises `DamagedBatchError` once everything before a damaged batch was handed out."""
        oversized = [] if len(self._open) else self._unpack()
        batches = self._open
        before = batches["position"].copy()
        data = np.frombuffer(self._unpacked, np.uint8)
        room = min(most, STEP_RECORDS, int(batches["left"].clip(0).sum()))
        fields = np.empty((decoding.FIELDS, room), np.int64)
        count, finished = decoding.read_records(data, batches, fields)
        self._open = batches[finished:]
        if len(self._open) and batches["position"][finished] != before[finished]:
            finished += 1
        elif len(self._open) and not finished and batches["damaged"][0]:
            raise DamagedBatchError(_offsets_of(batches[0]))
        moved = batches[:finished]
        positions = dict(zip(moved["partition"].tolist(), moved["position"].tolist(), strict=True))
        keys, values, headers = (
            Column(data, fields[row, :count], fields[row + 1, :count])
            for row in (decoding.KEY_START, decoding.VALUE_START, decoding.HEADERS_START)
        )
        records = Records(keys, values, headers, *fields[decoding.PARTITION :, :count])
        size = sum(int(column.sizes().sum()) for column in (keys, values, headers))
        return Step(records, positions, size, oversized)

    def _unpack(self) -> list[OffsetRange]:
        """Open the next batches. One that is too large is opened alone, as if it were empty."""
        batches, fetched = self._waiting, memoryview(self._fetched)
        if not (batches["attributes"] & decoding.CODEC).any():
            self._unpacked, self._open, self._waiting = self._fetched, batches, batches[:0]
            return []
        bodies: list[bytes | memoryview] = []
        oversized, size = [], 0
        columns = batches[["start", "end", "attributes", "left", "damaged"]].tolist()
        for row, (start, end, attributes, left, damaged) in enumerate(columns):
            body: bytes | memoryview | None = fetched[start:end] if left else b""
            if (codec := attributes & decoding.CODEC) and left and not damaged:
                try:
                    body = decompress(codec, fetched[start:end], MAX_UNPACKED_BATCH)
                except CODEC_ERRORS:
                    batches["damaged"][row] = 1
            if body is None:
                if not bodies:
                    oversized.append(_offsets_of(batches[row]))
                    batches["left"][row] = 0
                    bodies.append(b"")
                break
            bodies.append(body)
            if (size := size + len(body)) >= STEP_BYTES:
                break
        self._open, self._waiting = batches[: len(bodies)], batches[len(bodies) :]
        sizes = np.fromiter(map(len, bodies), np.int64, len(bodies))
        self._open["end"] = np.cumsum(sizes)
        self._open["start"] = self._open["end"] - sizes
        self._unpacked = b"".join(bodies)
        return oversized


def _offsets_of(batch: np.void) -> OffsetRange:
    first = int(batch["position"])
    return OffsetRange(int(batch["partition"]), first, max(first, int(batch["next_offset"]) - 1))
