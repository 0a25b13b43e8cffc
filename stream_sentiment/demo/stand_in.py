"""librdkafka's mock cluster: Kafka's wire protocol from memory, on a free loopback port."""

from collections.abc import Iterable
from typing import Self

from stream_sentiment.broker.connection import Connection
from stream_sentiment.demo.posts import Message
from stream_sentiment.errors import SettingsError

# It hands out one record batch a request, so a reader can only catch up if batches are few.
LINGER_MS = 450


class StandInBroker:
    """It has no transactions worth the name, no admin calls and room for 5 MiB a partition."""

    def __init__(self, topics: Iterable[str]) -> None:
        try:
            from confluent_kafka import Producer
        except ImportError as error:
            raise SettingsError(
                "the demo's broker needs an extra: in a clone, pip install '.[demo]'"
            ) from error
        # The cluster lives inside this client, and for as long.
        self._producer = Producer(
            {"test.mock.num.brokers": 1, "log_level": 0, "linger.ms": LINGER_MS}
        )
        for topic in topics:
            # Asking for a topic creates it.
            self._producer.list_topics(topic, timeout=10)
        (broker,) = self._producer.list_topics(timeout=10).brokers.values()
        self.connection = Connection(f"{broker.host}:{broker.port}", {"api_version": (2, 3)})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._producer.purge()
        self._producer.flush(1)

    def produce(self, topic: str, messages: Iterable[Message]) -> None:
        for key, value in messages:
            self._producer.produce(topic, value, key)
        self._producer.poll(0)

    def flush(self) -> None:
        self._producer.flush(5)
