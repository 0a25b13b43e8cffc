"""A cluster that workers reach through the proxy, and the tests directly."""

import contextlib
from dataclasses import dataclass

from tests.cluster import Cluster, free_port
from tests.faults.proxy import Proxy

# A fault costs about one of these timeouts. Shorter ones fit more faults into a run, and make
# workers lose their sessions and transactions unasked, which only adds to the test.
QUICK_BROKER = {
    "group.min.session.timeout.ms": 1000,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "replica.lag.time.max.ms": 5000,
    "leader.imbalance.check.interval.seconds": 10,
    "auto.create.topics.enable": "false",
}
QUICK_WORKER = [
    f"--kafka-option={option}"
    for option in (
        "session.timeout.ms=3000",
        "heartbeat.interval.ms=300",
        "transaction.timeout.ms=4000",
        "request.timeout.ms=4000",
        "delivery.timeout.ms=6000",
        "metadata.max.age.ms=2000",
    )
]


@dataclass(frozen=True)
class Stage:
    cluster: Cluster
    proxy: Proxy

    @property
    def direct(self):
        return self.cluster.address("DIRECT")


@contextlib.contextmanager
def staged(brokers=1, properties=QUICK_BROKER, start=lambda cluster: cluster, **options):
    """`start` turns the cluster into a context manager: tests pass `tests.needs.started`."""
    ports = [free_port() for _ in range(brokers)]
    listeners = {"DIRECT": "PLAINTEXT"}
    cluster = Cluster(brokers, properties, listeners=listeners, advertised_ports=ports, **options)
    with start(cluster), Proxy(dict(zip(ports, cluster.ports, strict=True))) as proxy:
        yield Stage(cluster, proxy)
