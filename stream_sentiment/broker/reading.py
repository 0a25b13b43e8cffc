"""Reading a topic without a consumer group."""

import logging
import time
from collections.abc import Iterator, Mapping
from typing import Self

from stream_sentiment.broker import seams
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.failures import TemporaryError, attempting
from stream_sentiment.broker.fetching import Cursor, by_number
from stream_sentiment.broker.records import Records
from stream_sentiment.broker.topics import catalog

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 30


class TopicReader:
    """The committed records of all partitions. Raises `BrokerError`, also for a missing topic.

    A partition starts at its offset in `start`, else at `since_ms`, else at its first record.
    """

    def __init__(
        self,
        connection: Connection,
        topic: str,
        start: Mapping[int, int] | None = None,
        since_ms: int | None = None,
    ) -> None:
        with catalog(connection) as topics:
            partitions = range(topics.require(topic))
        self._cursor = Cursor(connection, topic)
        try:
            with attempting(f"read topic {topic}"):
                self._assign(partitions, start or {}, since_ms)
        except BaseException:
            self._cursor.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cursor.close()

    @property
    def positions(self) -> dict[int, int]:
        """For each partition, the offset after all that was handed out."""
        return dict(self._cursor.positions)

    def poll(self, seconds: float) -> Records:
        """The next records; none if none come in time."""
        cursor = self._cursor
        with attempting(f"read topic {cursor.topic}"):
            known = seams.known_partitions(cursor.consumer, cursor.topic)
            if len(known) > len(cursor.positions):
                self._assign(range(len(known)), self.positions, None)
        step = cursor.next(seconds)
        for batch in step.oversized:
            log.error("left out a record batch of %s that is too large: %s", cursor.topic, batch)
        return step.records

    def end_offsets(self) -> dict[int, int]:
        """For each partition, the offset after its last committed record."""
        with attempting(f"read topic {self._cursor.topic}"):
            return self._cursor.end_offsets(self._cursor.positions)

    def to_end(self) -> Iterator[Records]:
        """At least all that was committed when the call began."""
        cursor, ends = self._cursor, self.end_offsets()
        moved_at = time.monotonic()
        while any(cursor.positions[partition] < end for partition, end in ends.items()):
            before = self.positions
            if records := self.poll(0.5):
                yield records
            if cursor.positions != before:
                moved_at = time.monotonic()
            elif time.monotonic() - moved_at > _PATIENCE_SECONDS:
                raise TemporaryError(f"cannot read topic {cursor.topic}: the broker sends nothing")

    def _assign(self, partitions: range, start: Mapping[int, int], since_ms: int | None) -> None:
        cursor = self._cursor
        cursor.consumer.assign(cursor.named(partitions))
        if since_ms is None:
            positions = cursor.first_offsets(partitions)
        else:
            positions = cursor.end_offsets(partitions)
            times = dict.fromkeys(cursor.named(partitions), max(since_ms, 0))
            found = by_number(cursor.consumer.offsets_for_times(times))
            positions |= {partition: at.offset for partition, at in found.items() if at}
        cursor.refuse_past_end({number: start[number] for number in partitions if number in start})
        cursor.start({number: start.get(number, positions[number]) for number in partitions})
