"""Kafka through confluent-kafka, a client that shares no code with the product's.

Each function takes `broker`: a bootstrap address, or a whole librdkafka configuration.
"""

import time
import uuid

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

SECONDS = 60


def configuration(broker, extra=None):
    base = {"bootstrap.servers": broker} if isinstance(broker, str) else broker
    return {"log_level": 0, **base, **(extra or {})}


def unique(prefix="topic"):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def wait_until(condition, seconds=SECONDS, what="the condition"):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return value


def administer(broker, call, *arguments, **options):
    """One call of the admin client, such as "create_acls", waited for."""
    admin = AdminClient(configuration(broker))
    futures = getattr(admin, call)(*arguments, **options)
    return [future.result(SECONDS) for future in futures.values()]


def create_topic(broker, name=None, partitions=1, config=None):
    """Creates a topic, with a unique name unless given one, and returns the name."""
    name = name or unique()
    settings = {key: str(value) for key, value in (config or {}).items()}
    administer(broker, "create_topics", [NewTopic(name, partitions, config=settings)])
    admin = AdminClient(configuration(broker))
    wait_until(lambda: _partitions(admin, name), what=f"topic {name} to appear")
    return name


def produce(broker, topic, records, config=None):
    """Writes records and waits for them. Each is a value, or a dict of `produce`'s arguments."""
    failures = []
    defaults = {"enable.idempotence": True, "delivery.report.only.error": True}
    defaults["on_delivery"] = lambda error, _: failures.append(error)
    producer = Producer(configuration(broker, defaults | (config or {})))
    for record in records:
        arguments = record if isinstance(record, dict) else {"value": record}
        while True:
            try:
                producer.produce(topic, **arguments)
                break
            except BufferError:
                producer.poll(0.05)
    if producer.flush(SECONDS) or failures:
        raise RuntimeError(f"records for {topic} were not delivered: {failures[:1]}")


def read_batches(broker, topic, isolation="read_committed", seconds=SECONDS):
    """Yields lists of messages up to the topic's end; none if there is no such topic."""
    settings = {"group.id": unique("reader"), "enable.auto.commit": False, "check.crcs": True}
    settings |= {"isolation.level": isolation, "enable.partition.eof": True}
    settings |= {"fetch.wait.max.ms": 10, "fetch.queue.backoff.ms": 10}
    consumer = Consumer(configuration(broker, settings))
    try:
        unfinished = set(_partitions(consumer, topic))
        consumer.assign([TopicPartition(topic, partition, -2) for partition in unfinished])
        deadline = time.monotonic() + seconds
        while unfinished:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the end of {topic} was not reached in {seconds} s")
            messages = []
            for message in consumer.consume(10_000, 0.05):
                if message.error() is None:
                    messages.append(message)
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unfinished.discard(message.partition())
                else:
                    raise KafkaException(message.error())
            yield messages
    finally:
        consumer.close()


def read_all(broker, topic, at_least=0, isolation="read_committed", seconds=SECONDS):
    """Every message of a topic, by partition and offset, once it holds `at_least` of them."""
    messages = []

    def enough():
        batches = read_batches(broker, topic, isolation, seconds)
        messages[:] = (message for batch in batches for message in batch)
        return len(messages) >= at_least

    wait_until(enough, seconds, f"{at_least} records in {topic}")
    return sorted(messages, key=lambda message: (message.partition(), message.offset()))


def _partitions(client, topic):
    return list(client.list_topics(topic, timeout=SECONDS).topics[topic].partitions)
