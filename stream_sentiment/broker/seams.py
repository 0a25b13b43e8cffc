"""Every use of kafka-python's private names. Only instances are changed, never its modules.

The library has no public way to read or write whole batches, to bound a transaction's waits, or
to keep a poll from joining the group. tests/broker holds these seams to its per-record API.
"""

import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from kafka import errors
from kafka.consumer.fetcher import Fetcher
from kafka.producer.future import FutureRecordMetadata
from kafka.producer.producer_batch import ProducerBatch
from kafka.protocol.frame import KafkaBytes
from kafka.protocol.producer import ProduceRequest
from kafka.record.memory_records import MemoryRecordsBuilder
from kafka.structs import TopicPartition

from stream_sentiment.broker.backlog import Fetched
from stream_sentiment.broker.encoding import Body

Consumer: TypeAlias = Any
Producer: TypeAlias = Any
Future: TypeAlias = Any


class _Frame(KafkaBytes):  # type: ignore[misc]
    """One response. The parser reads its header, and then takes the body without a copy."""

    def read(self, size: int | None = None) -> Any:
        return memoryview(self)[self.tell() :] if size is None else super().read(size)


class _FrameReads:
    """A socket that receives each response into a buffer of its own, and has that parsed.

    The library would read 4 KiB at a time, and copy every byte six times more on its way.
    """

    def __init__(self, transport: Any) -> None:
        self._transport, self._sock = transport, transport._sock
        self._buffer = self._size = _Frame(4)
        self._filled = 0
        self._frames: list[_Frame] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sock, name)

    def recv(self, _: int) -> bytes:
        """Reads until the socket raises for lack of bytes, which the library expects, or ends."""
        parser = self._transport._protocol.parser
        parser.receive_bytes = self._parse
        while True:
            if self._filled < len(self._buffer):
                if not (count := self._sock.recv_into(memoryview(self._buffer)[self._filled :])):
                    return b""
                self._filled += count
            elif self._buffer is self._size:
                size = int.from_bytes(self._size, signed=True)
                parser._validate_frame_size(size)
                self._buffer, self._filled = _Frame(size), 0
            else:
                self._frames.append(self._buffer)
                self._buffer, self._filled = self._size, 0

    def _parse(self, _: bytes) -> list[Any]:
        frames, self._frames = self._frames, []
        return list(map(self._transport._protocol.parser._process_response, frames))


def move_bytes_in_bulk(network: Any) -> None:
    build = network._manager._build_transport

    async def build_wide(*arguments: Any, **options: Any) -> Any:
        transport = await build(*arguments, **options)
        transport._sock, write = _FrameReads(transport), transport.write
        # Over TLS the library would copy the rest of a request after each 16 KiB that it sends.
        transport.write = lambda data: write(memoryview(data))
        return transport

    network._manager._build_transport = build_wide


class _WholeResponse(Fetcher.PartitionRecords):  # type: ignore[misc]
    """Yields a partition's part of a response as one item, where the library yields records."""

    def _maybe_skip_record(self, record: Fetched) -> bool:
        return False

    def _unpack_records(self, partition: Any, records: Any, *_: Any) -> Iterator[Fetched]:
        if records.has_next():
            aborted = [(txn.first_offset, txn.producer_id) for txn in self.aborted_transactions]
            data = records._buffer
            fetched = Fetched.index(data, partition.partition, self.fetch_offset, aborted)
            if len(fetched.batches):
                self.next_fetch_offset = int(fetched.batches["next_offset"][-1])
                self.leader_epoch = int(fetched.batches["leader_epoch"][-1])
                self.bytes_read = len(data)
                yield fetched
        self.drain()


def read_whole_batches(consumer: Consumer) -> None:
    consumer._fetcher.PartitionRecords = _WholeResponse


def fetch(consumer: Consumer, seconds: float) -> list[Fetched]:
    """What has arrived, or arrives in time. Unlike `poll`, this never joins the group."""
    fetcher = consumer._fetcher
    consumer._coordinator.poll_heartbeat()
    fetcher.maybe_validate_positions()
    fetcher.validate_offsets_if_needed()
    found, nothing_in_flight = fetcher.fetch_records(timeout_ms=seconds * 1000)
    if nothing_in_flight and not (found := fetcher.fetched_records()[0]):
        time.sleep(min(seconds, 0.1))
    return [fetched for part in found.values() for fetched in part]


def limit_fetches(consumer: Consumer, total: int) -> int:
    """Share `total` bytes among the brokers that are read from. Returns the share of each."""
    leaders = set(map(consumer._cluster.leader_for_partition, consumer.assignment()))
    share: int = min(total // max(len(leaders), 1), consumer.config["fetch_max_bytes"])
    consumer._fetcher.config["fetch_max_bytes"] = share
    return share


def fetch_ahead(consumer: Consumer) -> None:
    consumer._fetcher.send_fetches()


def must_join(consumer: Consumer) -> bool:
    return bool(consumer._coordinator.need_rejoin())


def join(consumer: Consumer, seconds: float) -> bool:
    """Whether the join finished. If not, call again at once: one that ends unseen is repeated."""
    coordinator = consumer._coordinator
    # An answer that was asked for in an earlier generation would be handed out as a fresh one.
    coordinator._offset_fetch_futures.clear()
    return bool(coordinator.ensure_active_group(timeout_ms=seconds * 1000))


def committed(consumer: Consumer, seconds: float) -> dict[int, int]:
    """The committed offset of each assigned partition that has one, in a single request."""
    consumer._coordinator.poll_heartbeat()
    offsets = consumer._coordinator.fetch_committed_offsets(consumer.assignment(), seconds * 1000)
    return {partition.partition: offset.offset for partition, offset in offsets.items()}


def never_split(producer: Producer) -> None:
    """A split would tie our one future to only the first half of its batch."""
    producer._sender._can_split = lambda batch, error: False


def watch_for_strays(producer: Producer) -> threading.Event:
    """Set once a transaction's request goes unanswered. The library sends it again in silence."""
    network, strayed = producer._sender._client, threading.Event()
    send = network.send

    def watched(node: Any, request: Any, **options: Any) -> Future:
        future = send(node, request, **options)
        # A stray batch does no harm: its sequence number gives it away.
        if not isinstance(request, ProduceRequest):
            future.add_errback(lambda _: strayed.set())
        return future

    network.send = watched
    return strayed


def enqueue(producer: Producer, topic: str, bodies: list[Body]) -> list[Future]:
    """Queue encoded batches. The library adds sequence numbers, compression and checksums."""
    accumulator, transactions = producer._accumulator, producer._transaction_manager
    now_ms = int(time.time() * 1000)
    futures = []
    for body in bodies:
        partition = TopicPartition(topic, body.partition)
        records = MemoryRecordsBuilder(2, producer.config["compression_attrs"], 0)
        records.skip(body.records)
        builder = records._builder
        builder._buffer += body.data
        builder._num_records, builder._last_offset = body.records, body.records - 1
        builder._first_timestamp = builder._max_timestamp = now_ms
        batch = ProducerBatch(partition, records)
        # The batch's own future succeeds even when the batch fails; a record's does not.
        futures.append(FutureRecordMetadata(batch.produce_future, 0, now_ms, None, -1, -1, -1))
        if transactions is not None and transactions.is_transactional():
            transactions.maybe_add_partition_to_transaction(partition)
        accumulator._incomplete.add(batch)
        with accumulator._tp_lock(partition):
            accumulator._batches[partition].append(batch)
    producer._sender.wakeup()
    return futures


def send_offsets(
    producer: Producer, offsets: Mapping[Any, Any], group: Any, seconds: float
) -> None:
    request = producer._transaction_manager.send_offsets_to_transaction(offsets, group)
    _wait(producer, request, seconds)


def end_transaction(producer: Producer, commit: bool, seconds: float) -> None:
    transactions = producer._transaction_manager
    _wait(producer, transactions.begin_commit() if commit else transactions.begin_abort(), seconds)


def _wait(producer: Producer, request: Any, seconds: float) -> None:
    producer._sender.wakeup()
    if not request.wait(timeout_ms=max(seconds, 0) * 1000):
        raise errors.KafkaTimeoutError("the transaction coordinator did not answer in time")


def first_error(producer: Producer) -> BaseException | None:
    """What put the producer out of action. The errors of later calls only hint at it."""
    transactions = producer._transaction_manager
    error: BaseException | None = transactions and transactions.last_error
    return error


def abandon(producer: Producer) -> None:
    """Close without waiting. The library's `close` raises if a batch is stuck, and stays open."""
    producer._closed = True
    producer._unregister_cleanup()
    producer._sender.force_close()


def known_partitions(consumer: Consumer, topic: str) -> set[int]:
    """From the metadata at hand. The public call may block for ever on a deleted topic."""
    return consumer._cluster.partitions_for_topic(topic) or set()
