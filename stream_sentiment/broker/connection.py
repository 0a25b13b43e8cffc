"""Where the brokers are and how to log in to them: the one source of kafka-python clients."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.net.compat import KafkaNetClient

from stream_sentiment.broker import seams
from stream_sentiment.broker.diagnosis import check_connection

# The library waits up to 30 s for both, which would be the time to notice that a broker is back.
DEFAULTS = {
    "client_id": "stream-sentiment",
    "bootstrap_timeout_ms": 10_000,
    "reconnect_backoff_max_ms": 1_000,
}


@dataclass(frozen=True)
class Connection:
    """`options` are the user's, by kafka-python's names. They hold secrets: show `describe()`.

    Making a client blocks while it connects. It raises `BrokerError` for a refused login or
    certificate, and one of the library's retriable errors while no broker answers.
    """

    bootstrap_servers: str
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def consumer(self, **ours: Any) -> Any:
        return self._client(KafkaConsumer, ours)

    def producer(self, **ours: Any) -> Any:
        return self._client(KafkaProducer, ours)

    def admin(self, **ours: Any) -> Any:
        return self._client(KafkaAdminClient, ours)

    def describe(self) -> str:
        """The address and the kind of security, fit for a log."""
        security = [self.options.get(key) for key in ("security_protocol", "sasl_mechanism")]
        named = ", ".join(name for name in security if name not in (None, "PLAINTEXT"))
        return f"{self.bootstrap_servers} ({named})" if named else self.bootstrap_servers

    def settings(self, **ours: Any) -> dict[str, Any]:
        """The user's options win over `ours`: those that must not were refused when read."""
        return {**DEFAULTS, **ours, **self.options, "bootstrap_servers": self.bootstrap_servers}

    def _client(self, kind: Any, ours: dict[str, Any]) -> Any:
        # Left to itself, the library reports a wrong password as a timeout.
        check_connection(self)
        settings = {
            key: value
            for key, value in self.settings(**ours).items()
            if key in kind.DEFAULT_CONFIG or key in ours
        }
        # A constructor that fails leaves its IO thread running, so that is closed from here.
        with contextlib.ExitStack() as on_failure:

            def network(**configuration: Any) -> Any:
                client = KafkaNetClient(**configuration)
                on_failure.callback(client.close)
                seams.move_bytes_in_bulk(client)
                return client

            made = kind(**settings, kafka_client=network)
            on_failure.pop_all()
        return made
