"""The topics of a deployment, and what the cluster knows about them."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from kafka import errors
from kafka.admin import ConfigResource

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.failures import TemporaryError, attempting
from stream_sentiment.errors import BrokerError

log = logging.getLogger(__name__)

BROKER_DEFAULT = -1


class Catalog:
    """Looks topics up and creates them. Every call may block for a request's timeout."""

    def __init__(self, admin: Any) -> None:
        self._admin = admin

    def partitions(self, topic: str) -> int:
        """How many the topic has: 0 if it does not exist."""
        return len(self._describe(topic)["partitions"])

    def identity(self, topic: str) -> str:
        """What tells a topic from an earlier one of its name. Empty on an old broker."""
        return str(self._describe(topic).get("topic_id") or "")

    def _describe(self, topic: str) -> Any:
        with attempting(f"look up topic {topic}"):
            (found,) = self._admin.describe_topics([topic])
            error = errors.for_code(found["error_code"])
            if error not in (errors.NoError, errors.UnknownTopicOrPartitionError):
                raise error({topic})
        return found

    def require(self, topic: str) -> int:
        """The number of partitions of a topic that others create."""
        if not (count := self.partitions(topic)):
            raise TemporaryError(f"topic {topic} does not exist: create it, or name another one")
        return count

    def ensure(self, topics: Mapping[str, int], config: Mapping[str, str] | None = None) -> None:
        """Create the missing ones, each with its number of partitions."""
        for topic, partitions in topics.items():
            if not self.partitions(topic):
                with attempting(f"create topic {topic}"):
                    self._create(topic, partitions, config or {})

    def _create(self, topic: str, partitions: int, config: Mapping[str, str]) -> None:
        try:
            request = {topic: {"num_partitions": partitions, "configs": config}}
            self._admin.create_topics(request, wait_for_metadata=True)
            log.info("created topic %s", topic)
        except (errors.TopicAlreadyExistsError, errors.IncompatibleBrokerVersion):
            # Another worker came first, or this broker creates a topic when it is first used.
            pass
        except (
            errors.AuthorizationError,
            errors.PolicyViolationError,
            errors.InvalidTopicError,
        ) as error:
            raise BrokerError(
                f"topic {topic} does not exist, and the broker refuses to create it"
                f" ({type(error).__name__}): create it yourself, or grant the Create ACL on it"
            ) from error

    def size_limit(self, topic: str) -> int | None:
        """The topic's max.message.bytes, unless the broker will not tell."""
        key = "max.message.bytes"
        with suppress(errors.KafkaError, KeyError):
            resource = ConfigResource("TOPIC", topic, [key])
            found = self._admin.describe_configs([resource], config_filter="all")
            return int(found["topic"][topic][key]["value"])
        return None


@contextmanager
def catalog(connection: Connection) -> Iterator[Catalog]:
    with attempting(f"reach Kafka at {connection.bootstrap_servers}"):
        admin = connection.admin(request_timeout_ms=10_000)
    with closing(admin):
        yield Catalog(admin)


def ensure_topics(
    connection: Connection, names: Sequence[str], config: Mapping[str, str] | None = None
) -> None:
    with catalog(connection) as topics:
        topics.ensure(dict.fromkeys(names, BROKER_DEFAULT), config)
