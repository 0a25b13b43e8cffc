"""One pair of Kafka clients, from connecting to the first failure."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.group import GroupReader
from stream_sentiment.broker.topics import Catalog, catalog
from stream_sentiment.broker.writing import (
    DEFAULT_SIZE_LIMIT,
    TooLargeError,
    TopicWriter,
    require_transactions,
)
from stream_sentiment.errors import BrokerError
from stream_sentiment.worker.batch import Batch
from stream_sentiment.worker.settings import WorkerSettings

# Below this, not even the headers of a dead letter fit.
MIN_SIZE_LIMIT = 900


class Session:
    """Publishes batches and commits them with their offsets. Any call may raise `BrokerError`."""

    def __init__(self, reader: GroupReader, writer: TopicWriter, settings: WorkerSettings) -> None:
        self.reader = reader
        self.writer = writer
        self._settings = settings
        self._positions: dict[int, int] = {}

    def publish(self, batch: Batch) -> None:
        if self._settings.exactly_once and not self._positions:
            self.writer.begin()
        self._positions.update(batch.step.positions)
        for output in batch.outputs:
            self.writer.send(*output)

    def commit(self) -> None:
        # 1. Offsets must never get ahead of results, and only a batch's own answer tells.
        self.writer.flush()
        if self._settings.exactly_once:
            # 2. Under the membership that read the records, so that a zombie is refused.
            topic = self._settings.topics.input
            self.writer.send_offsets(topic, self._positions, self.reader.membership)
            # 3. Results, distributions, dead letters and offsets now appear as one.
            self.writer.commit()
        else:
            self.reader.commit(self._positions)
        self._positions = {}


class Sessions:
    """Opens one session after another, and keeps the little that must outlive a failure."""

    def __init__(self, connection: Connection, settings: WorkerSettings) -> None:
        self._connection = connection
        self._settings = settings
        self._transactional_id = f"{settings.topics.group_id}.{uuid.uuid4().hex[:16]}"
        self._transactions_checked = False
        self._refused: dict[str, int] = {}

    def prepare(self) -> dict[str, int]:
        """Logs in, and sees to topics and transactions. Returns each written topic's size limit."""
        connection, settings, topics = self._connection, self._settings, self._settings.topics
        with catalog(connection) as cluster:
            # Results get as many partitions as posts; the other topics see little traffic.
            partitions = {topics.output: cluster.require(topics.input)}
            cluster.ensure(dict.fromkeys(settings.written_topics, 1) | partitions)
            limits = self._size_limits(cluster, settings.written_topics)
        if settings.exactly_once and not self._transactions_checked:
            require_transactions(connection, self._transactional_id)
            self._transactions_checked = True
        return limits

    @contextmanager
    def open(self) -> Iterator[Session]:
        connection, settings, topics = self._connection, self._settings, self._settings.topics
        limits = self.prepare()
        name = self._transactional_id if settings.exactly_once else None
        # The writer comes first: it aborts what the last one left open, which the reader awaits.
        with (
            TopicWriter(connection, name, limits, idempotent=settings.exactly_once) as writer,
            closing(GroupReader(connection, topics.input, topics.group_id)) as reader,
        ):
            try:
                yield Session(reader, writer, settings)
            except TooLargeError as error:
                self._refused[error.topic] = error.size
                raise

    def _size_limits(self, cluster: Catalog, topics: Sequence[str]) -> dict[str, int]:
        limits = {}
        for topic in topics:
            limit = cluster.size_limit(topic) or DEFAULT_SIZE_LIMIT
            if limit >= self._refused.get(topic, limit + 1):
                # Without the DescribeConfigs ACL, refusals are all there is to go by.
                limit = self._refused[topic] // 2
            else:
                # The refusal is explained, and must not hold the limit down once that is raised.
                self._refused.pop(topic, None)
            if limit < MIN_SIZE_LIMIT:
                raise BrokerError(
                    f"topic {topic} takes only very small records:"
                    f" raise its max.message.bytes to at least {2 * MIN_SIZE_LIMIT}"
                )
            limits[topic] = limit
        return limits
