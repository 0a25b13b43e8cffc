"""The whole-batch reader and writer on real Kafka, against confluent-kafka and kafka-python."""

import time

import kafka as library
import pytest
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.reading import TopicReader
from stream_sentiment.broker.records import encode_headers
from stream_sentiment.broker.writing import TooLargeError, TopicWriter
from stream_sentiment.columns import Column
from stream_sentiment.errors import BrokerError
from tests.clients import administer, create_topic, produce, read_all, unique, wait_until


def rows_of(r):
    return [
        (r.partitions[i], r.offsets[i], r.timestamps[i], r.keys[i], r.values[i], r.header_pairs(i))
        for i in range(len(r))
    ]


def ours(kafka, topic, **where):
    with TopicReader(Connection(kafka), topic, **where) as reader:
        rows = [row for records in reader.to_end() for row in rows_of(records)]
    return sorted(rows, key=lambda row: row[:2])


def theirs(kafka, topic, at_least=0):
    return [
        (m.partition(), m.offset(), m.timestamp()[1], m.key(), m.value(), m.headers() or [])
        for m in read_all(kafka, topic, at_least)
    ]


def odd_records(count):
    return [
        {
            "key": None if i % 5 == 0 else b"" if i % 11 == 0 else f"key {i}".encode(),
            "value": None if i % 7 == 0 else b"words " * (i % 40),
            "headers": [("a", b"1"), ("a", None), ("é", b"")][: i % 4],
            "timestamp": int(time.time() * 1000) - i % 9 * 1000,
        }
        for i in range(count)
    ]


@pytest.mark.parametrize("codec", ["none", "gzip", "snappy", "lz4", "zstd"])
def test_headers_nulls_and_a_start_inside_a_batch(kafka, codec):
    topic = create_topic(kafka, partitions=3)
    produce(kafka, topic, odd_records(3000), {"compression.type": codec, "linger.ms": 100})
    expected = theirs(kafka, topic)

    assert len(expected) == 3000
    assert ours(kafka, topic) == expected
    assert ours(kafka, topic, start={1: 17}) == [r for r in expected if r[0] != 1 or r[1] >= 17]


def test_the_brokers_own_snappy_and_append_time(kafka):
    config = {"compression.type": "snappy", "message.timestamp.type": "LogAppendTime"}
    topic = create_topic(kafka, config=config)
    produce(kafka, topic, odd_records(2000), {"linger.ms": 100})

    assert ours(kafka, topic) == theirs(kafka, topic, 2000)


def test_aborted_transactions_are_left_out(kafka):
    topic = create_topic(kafka, partitions=2)
    settings = {"bootstrap.servers": kafka, "retry.backoff.ms": 10}
    producers = [Producer(settings | {"transactional.id": unique()}) for _ in range(2)]
    for producer in producers:
        producer.init_transactions(60)
        producer.list_topics(topic, 60)
    for turn in range(6):
        for producer in producers:
            producer.begin_transaction()
        for part in range(2):
            for number, producer in enumerate(producers):
                for partition in range(2):
                    producer.produce(topic, f"{turn} {part} {number}", partition=partition)
                producer.flush(60)
        for number, producer in enumerate(producers):
            aborted = turn % (number + 2) == 0
            (producer.abort_transaction if aborted else producer.commit_transaction)(60)
    produce(kafka, topic, [{"value": b"plain", "partition": 0}])
    expected = theirs(kafka, topic, 29)

    assert len(expected) == 29
    assert ours(kafka, topic) == expected
    for start in (1, 7, 15):
        found = ours(kafka, topic, start={0: start, 1: start})
        assert found == [row for row in expected if row[1] >= start]

    consumer = library.KafkaConsumer(
        topic,
        bootstrap_servers=kafka,
        isolation_level="read_committed",
        auto_offset_reset="earliest",
        consumer_timeout_ms=30_000,
    )
    with consumer:
        records = sorted((r.partition, r.offset) for _, r in zip(expected, consumer, strict=False))
    assert records == [row[:2] for row in expected]


def test_gaps_left_by_compaction(kafka):
    config = {"cleanup.policy": "compact", "segment.ms": 100, "min.cleanable.dirty.ratio": 0}
    topic = create_topic(kafka, config=config)
    records = [{"key": str(i if i % 3 == 0 else i % 10), "value": str(i)} for i in range(600)]
    produce(kafka, topic, records, {"batch.num.messages": 50})
    time.sleep(0.2)
    produce(kafka, topic, [{"key": "last", "value": "rolls the segment"}])
    wait_until(lambda: len(theirs(kafka, topic)) < 300, what="compaction")
    expected = theirs(kafka, topic)

    assert ours(kafka, topic) == expected
    assert ours(kafka, topic, start={0: 49}) == [row for row in expected if row[1] >= 49]


def test_a_start_that_retention_has_passed_is_logged(kafka, caplog):
    topic = create_topic(kafka)
    produce(kafka, topic, [b"x"] * 10)
    admin = AdminClient({"bootstrap.servers": kafka})
    for deletion in admin.delete_records([TopicPartition(topic, 0, 6)]).values():
        deletion.result(60)

    assert [row[1] for row in ours(kafka, topic, start={0: 2})] == [6, 7, 8, 9]
    assert f"offsets 2 to 5 of {topic}-0 were deleted" in caplog.text
    with pytest.raises(BrokerError, match="ends at offset 10, before the saved position 50"):
        ours(kafka, topic, start={0: 50})


def test_a_start_by_time_and_a_partition_added_later(kafka):
    topic = create_topic(kafka)
    now = int(time.time() * 1000)
    produce(kafka, topic, [{"value": str(age), "timestamp": now - age} for age in (900, 500, 100)])
    connection = Connection(kafka, {"metadata_max_age_ms": 200})

    with TopicReader(connection, topic, since_ms=now - 600) as reader:
        assert [r.values.to_list() for r in reader.to_end()] == [[b"500", b"100"]]
        administer(kafka, "create_partitions", [NewPartitions(topic, 2)])
        wait_until(lambda: not reader.poll(0.1) and len(reader.positions) == 2)
        produce(kafka, topic, [{"value": b"new", "partition": 1}])
        assert wait_until(lambda: reader.poll(1)).values.to_list() == [b"new"]


@pytest.mark.parametrize("codec", [None, "gzip", "snappy", "lz4", "zstd"])
def test_what_we_write_is_what_a_java_style_producer_writes(kafka, codec):
    records = [record for record in odd_records(2000) if record["key"]]
    written, reference = (create_topic(kafka, None, 7, {"max.message.bytes": 9000}) for _ in "ab")
    produce(kafka, reference, records, {"partitioner": "murmur2", "batch.size": 5000})

    with TopicWriter(Connection(kafka, {"compression_type": codec})) as writer:
        keys, values = ([record[name] for record in records] for name in ("key", "value"))
        headers = [encode_headers(record["headers"]) for record in records]
        writer.send(written, Column.of(keys), Column.of(values), Column.of(headers))
        writer.flush()

    found, expected = (
        [row[:2] + row[3:] for row in theirs(kafka, topic)] for topic in (written, reference)
    )
    assert found == expected


def test_a_transaction_with_a_refused_batch_does_not_commit(kafka):
    good, small = create_topic(kafka), create_topic(kafka, config={"max.message.bytes": 1000})

    with TopicWriter(Connection(kafka), unique(), {small: 100_000}) as writer:
        writer.begin()
        writer.send(good, Column.nulls(1), Column.of([b"must not show"]))
        writer.send(small, Column.nulls(5), Column.of([b"x" * 900] * 5))
        with pytest.raises(TooLargeError, match=small):
            writer.commit()

    assert theirs(kafka, good) == []


def test_a_writer_whose_id_was_taken_over_cannot_commit(kafka):
    topic, name = create_topic(kafka), unique()

    with TopicWriter(Connection(kafka), name) as first:
        first.begin()
        first.send(topic, Column.nulls(1), Column.of([b"first"]))
        first.flush()
        with TopicWriter(Connection(kafka), name) as second:
            first.send(topic, Column.nulls(1), Column.of([b"first again"]))
            with pytest.raises(BrokerError):
                first.commit()
            second.begin()
            second.send(topic, Column.nulls(1), Column.of([b"second"]))
            second.commit()

    assert [row[4] for row in theirs(kafka, topic, 1)] == [b"second"]


def test_a_missing_topic_is_named_and_not_created(kafka):
    topic = unique()
    with pytest.raises(BrokerError, match=f"topic {topic} does not exist"):
        TopicReader(Connection(kafka), topic)
    assert topic not in AdminClient({"bootstrap.servers": kafka}).list_topics(timeout=60).topics
