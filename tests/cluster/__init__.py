"""Real Apache Kafka on loopback, for the tests, the benchmarks and `make kafka`."""

from tests.cluster.artifacts import KafkaUnavailable
from tests.cluster.brokers import Cluster
from tests.cluster.ports import free_port

__all__ = ["Cluster", "KafkaUnavailable", "free_port"]
