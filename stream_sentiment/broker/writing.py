"""Writing columns to topics, in transactions or not."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self

from kafka import errors

from stream_sentiment.broker import seams
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.decoding import HEADER_BYTES
from stream_sentiment.broker.diagnosis import check_transactions
from stream_sentiment.broker.encoding import encode
from stream_sentiment.broker.failures import TemporaryError, attempting
from stream_sentiment.broker.group import as_offsets
from stream_sentiment.broker.topics import catalog
from stream_sentiment.columns import Column

# Kafka's default for a topic's max.message.bytes.
DEFAULT_SIZE_LIMIT = 1_048_588

_TUNING = {
    "max_request_size": 8 << 20,
    "request_timeout_ms": 10_000,
    "delivery_timeout_ms": 15_000,
    "max_block_ms": 15_000,
    "metadata_max_age_ms": 15_000,
    # A killed worker's open transaction holds up readers for this long, and up to 10 s more.
    "transaction_timeout_ms": 10_000,
    # Paid whenever a transaction starts before the broker has quite finished the last one.
    "retry_backoff_ms": 10,
}
_DEADLINE_SECONDS = 20
_UNANSWERED_BYTES = 32 << 20
_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)


def require_transactions(connection: Connection, transactional_id: str) -> None:
    """On a cluster that has none, a producer only times out, which looks temporary."""
    with attempting("start transactions"):
        check_transactions(connection, transactional_id)


class TooLargeError(TemporaryError):
    """A topic refused a batch for its size."""

    def __init__(self, topic: str, size: int) -> None:
        super().__init__(
            f"topic {topic} refuses a batch of {size:,} bytes, which is over its max.message.bytes"
        )
        self.topic, self.size = topic, size


class _Sent(NamedTuple):
    future: Any
    topic: str
    size: int


class TopicWriter:
    """Nothing is known to be written until `flush` or `commit` returns.

    Calls raise `BrokerError` rather than wait longer than 20 s. After an error the writer is of no
    further use: the library would carry a failed transaction's offsets into the next one.
    """

    def __init__(
        self,
        connection: Connection,
        transactional_id: str | None = None,
        size_limits: Mapping[str, int] | None = None,
        idempotent: bool = True,
    ) -> None:
        """Taking a transactional id aborts whatever its last holder left open."""
        self._connection = connection
        self._limits = dict(size_limits or {})
        self._unanswered: deque[_Sent] = deque()
        self._unanswered_bytes = self._sends = 0
        self._in_transaction = False
        self._transactional_id, self._idempotent = transactional_id, idempotent
        self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def size_limit(self, topic: str) -> int:
        """The largest batch that is sent to the topic, unless one record alone is larger."""
        if topic not in self._limits:
            with catalog(self._connection) as topics:
                self._limits[topic] = topics.size_limit(topic) or DEFAULT_SIZE_LIMIT
        return self._limits[topic]

    def begin(self) -> None:
        if self._strayed.is_set():
            # A commit of the last transaction may still be on its way, and would end this one half
            # written. Only a new producer's epoch lets the broker tell the two apart.
            self.close()
            self._connect()
        with self._attempting("begin a transaction"):
            self._producer.begin_transaction()
        self._in_transaction = True

    def send(self, topic: str, keys: Column, values: Column, headers: Column | None = None) -> None:
        """Blocks only while much is unanswered. Rows of `headers` come from `encode_headers`."""
        if not (count := len(keys)):
            return
        self._await_answers(leave=_UNANSWERED_BYTES)
        self._sends += 1
        limit = min(self.size_limit(topic), DEFAULT_SIZE_LIMIT)
        headers = Column.nulls(count) if headers is None else headers
        with self._attempting(f"write to topic {topic}"):
            partitions = len(self._producer.partitions_for(topic))
            spare = self._sends % partitions
            bodies = list(encode(keys, values, headers, partitions, spare, limit))
            futures = seams.enqueue(self._producer, topic, bodies)
        for body, future in zip(bodies, futures, strict=True):
            self._unanswered.append(_Sent(future, topic, len(body.data) + HEADER_BYTES))
            self._unanswered_bytes += self._unanswered[-1].size

    def flush(self) -> None:
        """Wait until every batch is acknowledged. The library's own flush ignores failures."""
        self._await_answers(leave=0)

    def send_offsets(self, topic: str, positions: Mapping[int, int], group: Any) -> None:
        """`group` is a `GroupReader.membership`: the broker refuses a member that is out."""
        offsets = as_offsets(topic, positions)
        with self._attempting("add offsets to the transaction"):
            seams.send_offsets(self._producer, offsets, group, _DEADLINE_SECONDS)

    def commit(self) -> None:
        # The library would report success for a transaction that lacks a failed batch.
        self.flush()
        with self._attempting("commit the transaction"):
            seams.end_transaction(self._producer, True, _DEADLINE_SECONDS)
        self._in_transaction = False

    def close(self) -> None:
        """Drops what is unanswered. An open transaction is aborted if that can be done quickly."""
        if self._in_transaction:
            with suppress(errors.KafkaError):
                seams.end_transaction(self._producer, False, 2)
        seams.abandon(self._producer)

    def _connect(self) -> None:
        connection = self._connection
        if not self._idempotent:
            # Without sequence numbers, only this keeps the order through a retry.
            in_order = {"max_in_flight_requests_per_connection": 1}
            connection = replace(connection, options={**connection.options, **in_order})
        with attempting(f"reach Kafka at {connection.bootstrap_servers}"):
            self._producer = connection.producer(
                **_TUNING,
                transactional_id=self._transactional_id,
                enable_idempotence=self._idempotent,
                acks="all",
                metrics_enabled=False,
            )
        seams.never_split(self._producer)
        self._strayed = seams.watch_for_strays(self._producer)
        if self._transactional_id is not None:
            try:
                with self._attempting("start transactions"):
                    self._producer.init_transactions()
            except BaseException:
                self.close()
                raise

    def _await_answers(self, leave: int) -> None:
        deadline = time.monotonic() + _DEADLINE_SECONDS
        while self._unanswered_bytes > leave:
            sent = self._unanswered[0]
            with self._attempting(f"write to topic {sent.topic}"):
                sent.future.get(timeout=max(deadline - time.monotonic(), 0.001))
            self._unanswered_bytes -= self._unanswered.popleft().size

    @contextmanager
    def _attempting(self, action: str) -> Iterator[None]:
        with attempting(action):
            try:
                yield
            except errors.KafkaError as error:
                for sent in self._unanswered:
                    if isinstance(sent.future.exception, _TOO_LARGE):
                        raise TooLargeError(sent.topic, sent.size) from error
                raise seams.first_error(self._producer) or error from None
