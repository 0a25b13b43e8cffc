"""One consumer's way through its partitions, in whole batches."""

import logging
import time
from collections.abc import Collection, Mapping
from typing import Any

from kafka import errors
from kafka.structs import TopicPartition

from stream_sentiment.broker import seams
from stream_sentiment.broker.backlog import (
    STEP_BYTES,
    STEP_RECORDS,
    Backlog,
    DamagedBatchError,
    OffsetRange,
    Step,
)
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.failures import attempting
from stream_sentiment.broker.fetch_size import FetchSize
from stream_sentiment.broker.records import Records
from stream_sentiment.errors import BrokerError

log = logging.getLogger(__name__)

_TUNING = {
    "fetch_max_bytes": STEP_BYTES,
    "max_partition_fetch_bytes": STEP_BYTES,
    "request_timeout_ms": 10_000,
    "metadata_max_age_ms": 15_000,
    "session_timeout_ms": 10_000,
    "heartbeat_interval_ms": 1_000,
    "max_poll_interval_ms": 30_000,
}


class Cursor:
    """Reads committed records from the positions it is given. Not thread-safe."""

    def __init__(self, connection: Connection, topic: str, group_id: str | None = None) -> None:
        self.topic = topic
        self.positions: dict[int, int] = {}
        self._backlog = Backlog()
        self._broker_has_more = False
        self._damaged: OffsetRange | None = None
        with attempting(f"reach Kafka at {connection.bootstrap_servers}"):
            self.consumer = connection.consumer(
                **_TUNING,
                group_id=group_id,
                isolation_level="read_committed",
                enable_auto_commit=False,
                # The library would reset a lost position in silence.
                auto_offset_reset="none",
                allow_auto_create_topics=False,
                max_poll_records=1 << 30,
                metrics_enabled=False,
            )
        seams.read_whole_batches(self.consumer)
        self._fetch_size = FetchSize(time.monotonic())
        self._asked = seams.limit_fetches(self.consumer, self._fetch_size.bytes)

    @property
    def behind(self) -> bool:
        """Whether more records are known to be at hand."""
        return bool(self._backlog) or self._broker_has_more

    def start(self, positions: Mapping[int, int]) -> None:
        """Forget what was fetched, and go on from these offsets."""
        self._backlog, self._broker_has_more = Backlog(), False
        self.positions = {}
        self._seek(positions)

    def first_offsets(self, partitions: Collection[int]) -> dict[int, int]:
        return by_number(self.consumer.beginning_offsets(self.named(partitions)))

    def end_offsets(self, partitions: Collection[int]) -> dict[int, int]:
        """Where committed records end: an open transaction holds this back."""
        return by_number(self.consumer.end_offsets(self.named(partitions)))

    def refuse_past_end(self, positions: Mapping[int, int]) -> None:
        """To go on at the start could double every record, and at the end lose them all."""
        for partition, end in self.end_offsets(positions).items():
            if positions[partition] > end:
                raise BrokerError(
                    f"partition {partition} of topic {self.topic} ends at offset {end}, before the"
                    f" saved position {positions[partition]}: was the topic made anew? Reset the"
                    " group's offsets with kafka-consumer-groups, or use a new --group-id"
                )

    def named(self, partitions: Collection[int]) -> list[Any]:
        return [TopicPartition(self.topic, partition) for partition in partitions]

    def next(self, seconds: float, most: int = STEP_RECORDS) -> Step:
        """The next step, of up to `most` records; an empty one if nothing comes in time."""
        with attempting(f"read topic {self.topic}"):
            try:
                if not self._backlog:
                    self._fetch(seconds)
                step = self._backlog.take(most) if self._backlog else Step(Records.none())
            except errors.LogTruncationError as error:
                step = self._step_back(by_number(error.divergent_offsets))
            except errors.OffsetOutOfRangeError as error:
                step = self._step_over(by_number(error.args[0]))
            except DamagedBatchError as error:
                step = self._fetch_again(error.offsets)
        self.positions.update(step.positions)
        return step

    def close(self) -> None:
        self.consumer.close(autocommit=False, timeout_ms=2_000)

    def _fetch(self, seconds: float) -> None:
        fetches = seams.fetch(self.consumer, seconds)
        size = sum(len(fetched.data) for fetched in fetches)
        # A response that is nearly as large as allowed means that more is waiting.
        self._broker_has_more = size >= self._asked // 2
        self._fetch_size.observe(time.monotonic(), bool(size), self._broker_has_more)
        self._asked = seams.limit_fetches(self.consumer, self._fetch_size.bytes)
        if self._broker_has_more:
            seams.fetch_ahead(self.consumer)
        self._backlog = Backlog(fetches)

    def _seek(self, positions: Mapping[int, int]) -> None:
        for partition, offset in positions.items():
            self.consumer.seek(TopicPartition(self.topic, partition), offset)
        self.positions.update(positions)

    def _step_over(self, wanted: Mapping[int, int]) -> Step:
        """Go on at the oldest record that is left, and report those that retention took."""
        self.refuse_past_end(wanted)
        first, lost = self.first_offsets(wanted), {}
        for partition, offset in wanted.items():
            if offset < first[partition]:
                lost[partition] = first[partition]
                log.error(
                    "offsets %d to %d of %s-%d were deleted before they were read",
                    *(offset, first[partition] - 1, self.topic, partition),
                )
        self._seek(lost)
        expired = sum(offset - wanted[partition] for partition, offset in lost.items())
        return Step(Records.none(), positions=lost, expired=expired)

    def _step_back(self, divergent: Mapping[int, Any]) -> Step:
        """After an unclean leader election, read the records that replaced the lost ones."""
        positions = {partition: at.offset for partition, at in divergent.items() if at}
        for partition in divergent:
            offset = positions.get(partition, "unknown")
            log.error(
                "the cluster lost the end of %s-%d, from offset %s", self.topic, partition, offset
            )
        self._seek(positions)
        return Step(Records.none(), positions=positions)

    def _fetch_again(self, damaged: OffsetRange) -> Step:
        """The network may have done the damage; the same place twice means that the log has it."""
        if damaged == self._damaged:
            raise BrokerError(
                f"the record batch at offset {damaged.first} of {self.topic}-{damaged.partition} is"
                " damaged, or older than Kafka 0.11: to skip it, stop the workers and run"
                f" kafka-consumer-groups --reset-offsets --topic {self.topic}:{damaged.partition}"
                f" --to-offset {damaged.last + 1} --execute for their group"
            )
        self._damaged = damaged
        self.start(self.positions)
        return Step(Records.none())


def by_number(values: Mapping[Any, Any]) -> dict[int, Any]:
    return {partition.partition: value for partition, value in values.items()}
