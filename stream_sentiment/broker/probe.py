"""One short-lived connection whose failure can be read.

kafka-python's clients retry a failed connection until they time out, and the cause only reaches
their log. Its connection layer, used directly, keeps the cause.
"""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kafka.errors import KafkaTimeoutError
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector

ANSWER_SECONDS = 5


@dataclass(frozen=True)
class Probe:
    """A connection to one bootstrap server, past the TLS handshake and the login."""

    network: Any
    link: Any

    def ask(self, request: Any) -> Any:
        """Sends one request and returns the response."""
        answer = self.link.send_request(request)
        _drive(self.network, lambda: answer.is_done)
        if answer.failed():
            raise answer.exception
        return answer.value

    def supports(self, request_type: Any) -> bool:
        return request_type.API_KEY in self.link.broker_version_data.api_versions


@contextlib.contextmanager
def probe(settings: Mapping[str, Any]) -> Iterator[Probe]:
    """Connects to whichever bootstrap server answers first.

    If none does, it raises an `ExceptionGroup` of the reason for each.
    """
    network = NetworkSelector()
    with contextlib.closing(network):
        links = KafkaConnectionManager(network, **settings)
        with contextlib.closing(links):
            attempts = [
                links.get_connection(server.node_id, refresh_metadata_on_err=False)
                for server in links.cluster.bootstrap_brokers()
            ]
            yield Probe(network, _first_connected(network, attempts))


def _first_connected(network: Any, attempts: list[Any]) -> Any:
    outcomes = [attempt.init_future for attempt in attempts]

    def settled() -> bool:
        return any(each.succeeded() for each in outcomes) or all(each.is_done for each in outcomes)

    with contextlib.suppress(KafkaTimeoutError):
        _drive(network, settled)
    for attempt in attempts:
        if attempt.init_future.succeeded():
            return attempt
    reasons = [outcome.exception or _silence() for outcome in outcomes]
    raise ExceptionGroup("no bootstrap server could be reached", reasons)


def _drive(network: Any, done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + ANSWER_SECONDS
    while not done():
        if time.monotonic() > deadline:
            raise _silence()
        network.poll(timeout_ms=20)


def _silence() -> Any:
    return KafkaTimeoutError(f"no answer in {ANSWER_SECONDS} s")
