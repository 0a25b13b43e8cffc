"""Reading a topic as one member of a consumer group."""

import logging
import time
from collections.abc import Mapping
from typing import Any

from kafka import errors
from kafka.structs import OffsetAndMetadata, TopicPartition

from stream_sentiment.broker import seams
from stream_sentiment.broker.backlog import Step
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.failures import TemporaryError, attempting
from stream_sentiment.broker.fetching import Cursor
from stream_sentiment.broker.records import Records

log = logging.getLogger(__name__)

_JOIN_SECONDS = 45
_QUIET_SECONDS = 10
_WAIT_SECONDS = 1


class GroupReader:
    """Partitions change hands only inside `joined`, so call it only with nothing uncommitted.

    Every call returns within about a request's timeout, or raises `BrokerError`. After an error
    the reader is of no further use.
    """

    def __init__(self, connection: Connection, topic: str, group_id: str) -> None:
        self._cursor = Cursor(connection, topic, group_id)
        self._consumer = self._cursor.consumer
        self._consumer.subscribe([topic])
        self._group_id = group_id
        self._joining_since: float | None = None
        self._moved_at = time.monotonic()
        self._ends: dict[int, int] = {}
        self._starts: dict[int, int] = {}
        # Who we were when we took our partitions. The consumer's own view is blanked when it is
        # thrown out of the group, and the broker lets offsets of a blank member through.
        self.membership: Any = None

    @property
    def behind(self) -> bool:
        return self._cursor.behind

    @property
    def caught_up(self) -> bool:
        """Whether the broker has said, of each of our partitions, that it holds no more."""
        lag = self.lag()
        return all(lag.get(partition) == 0 for partition in self._cursor.positions)

    def joined(self) -> bool:
        """Whether we hold our share of the partitions, at the group's committed offsets."""
        with attempting(f"join group {self._group_id}"):
            must_join = seams.must_join(self._consumer)
            if self.membership and not must_join:
                return True
            self.membership = None
            self._cursor.start({})
            self._joining_since = self._joining_since or time.monotonic()
            if time.monotonic() - self._joining_since > _JOIN_SECONDS:
                raise errors.KafkaTimeoutError(f"no answer in {_JOIN_SECONDS} s")
            if not seams.known_partitions(self._consumer, self._cursor.topic):
                # A leader that has not yet heard of the partitions would hand out none.
                self._cursor.first_offsets([0])
            return (not must_join or seams.join(self._consumer, _WAIT_SECONDS)) and self._resume()

    def next(self, seconds: float, most: int) -> Step:
        if self._starts:
            # Until a partition has a committed offset, what retention takes from it goes unseen.
            starts, self._starts = self._starts, {}
            return Step(Records.none(), positions=starts)
        step = self._cursor.next(seconds, most)
        if step.positions:
            self._moved_at, self._ends = time.monotonic(), {}
        elif time.monotonic() - self._moved_at > _QUIET_SECONDS:
            self._check_quiet()
        return step

    def commit(self, positions: Mapping[int, int]) -> None:
        """Outside any transaction."""
        with attempting(f"commit the offsets of group {self._group_id}"):
            self._consumer.commit(as_offsets(self._cursor.topic, positions))

    def lag(self) -> dict[int, int]:
        """Offsets not yet handed out, for each of our partitions; as of its last fetch."""
        cursor = self._cursor
        return {
            partition.partition: max(end - cursor.positions[partition.partition], 0)
            for partition in cursor.named(cursor.positions)
            if (end := self._consumer.highwater(partition)) is not None
        }

    def close(self) -> None:
        """Leave the group, so that the others take over at once."""
        self._cursor.close()

    def _resume(self) -> bool:
        # Also for partitions that we had before: another member may have had them in between.
        membership = self._consumer.group_metadata()
        try:
            positions = seams.committed(self._consumer, _WAIT_SECONDS)
        except errors.KafkaTimeoutError:
            return False  # The last owner's transaction is still open.
        ours = sorted(partition.partition for partition in self._consumer.assignment())
        self._starts = self._cursor.first_offsets(set(ours) - set(positions))
        self._cursor.start(positions | self._starts)
        if membership.generation_id < 0:
            return False
        self.membership, self._joining_since = membership, None
        self._moved_at, self._ends = time.monotonic(), {}
        log.info("reading partitions %s of topic %s", ours, self._cursor.topic)
        return True

    def _check_quiet(self) -> None:
        """A quiet topic, a lost cluster and a stuck fetch look alike until the broker is asked."""
        cursor = self._cursor
        if any(cursor.positions[partition] < end for partition, end in self._ends.items()):
            raise TemporaryError(f"cannot read topic {cursor.topic}: its records do not arrive")
        with attempting(f"read topic {cursor.topic}"):
            self._ends = cursor.end_offsets(cursor.positions)
        self._moved_at = time.monotonic()


def as_offsets(topic: str, positions: Mapping[int, int]) -> dict[Any, Any]:
    return {
        TopicPartition(topic, partition): OffsetAndMetadata(offset, "", -1)
        for partition, offset in positions.items()
    }
