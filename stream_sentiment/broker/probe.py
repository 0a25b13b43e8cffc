"""One short-lived, blocking connection whose failure can be read.

kafka-python's clients retry a failed connection until they time out, and the cause reaches at
most their log: a refusal that arrives together with the broker's hang-up is dropped unread. So
this drives the library's wire format and SASL mechanisms over a socket of its own.
"""

import contextlib
import socket
from collections.abc import Iterator, Mapping
from typing import Any

from kafka import errors
from kafka.cluster import collect_hosts
from kafka.net.sasl import get_sasl_mechanism
from kafka.protocol.broker_version_data import BrokerVersionData
from kafka.protocol.metadata import ApiVersionsRequest
from kafka.protocol.parser import KafkaProtocol
from kafka.protocol.sasl import SaslAuthenticateRequest, SaslHandshakeRequest

from stream_sentiment.errors import BrokerError

ANSWER_SECONDS = 5
TLS_ALERT = b"\x15\x03"
# What a broker, or the network on the way to it, can do to a probe.
FAILURES = (OSError, errors.KafkaError, BrokerError, ExceptionGroup)


class Probe:
    """Requests and their responses on a connected socket."""

    def __init__(self, link: socket.socket, settings: Mapping[str, Any]) -> None:
        self._link = link
        self._wire = KafkaProtocol(client_id=settings["client_id"])
        self._answered = False
        offered = self.ask(ApiVersionsRequest(version=0)).api_keys
        ranges = {api.api_key: (api.min_version, api.max_version) for api in offered}
        self._versions = BrokerVersionData(api_versions=ranges)
        if "api_version" in settings:
            self._versions = min(self._versions, BrokerVersionData(settings["api_version"]))

    def supports(self, request_type: Any) -> bool:
        return request_type.API_KEY in self._versions.api_versions

    def ask(self, request: Any) -> Any:
        if request.API_VERSION is None:
            request.API_VERSION = self._versions.api_version(request)
        self._wire.send_request(request)
        self._link.sendall(self._wire.send_bytes())
        while data := self._link.recv(1 << 16):
            if not self._answered and data.startswith(TLS_ALERT):
                raise BrokerError(
                    "the broker speaks TLS on this port: set security.protocol to SSL or SASL_SSL"
                )
            self._answered = True
            for _, response in self._wire.receive_bytes(data):
                return response
        raise ConnectionResetError("the broker hung up")

    def mechanisms(self, wanted: str) -> list[str]:
        """Opens a SASL login, and returns the mechanisms on offer: none on a port without SASL."""
        return list(self.ask(SaslHandshakeRequest(mechanism=wanted, version=1)).mechanisms)

    def log_in(self, host: str, settings: Mapping[str, Any]) -> None:
        name = settings["sasl_mechanism"]
        if not (offered := self.mechanisms(name)):
            raise errors.IllegalSaslStateError
        if name not in offered:
            raise errors.UnsupportedSaslMechanismError(offered)
        login = get_sasl_mechanism(name)(host=host, **settings)
        while not login.is_done():
            answer = self.ask(SaslAuthenticateRequest(login.auth_bytes()))
            if answer.error_code:
                raise errors.SaslAuthenticationFailedError
            login.receive(answer.auth_bytes)


@contextlib.contextmanager
def probe(settings: Mapping[str, Any]) -> Iterator[Probe]:
    """Connects and logs in to the first bootstrap server that lets it.

    If none does, it raises an `ExceptionGroup` of the reason for each.
    """
    reasons = []
    for host, port, _ in collect_hosts(settings["bootstrap_servers"]):
        with contextlib.ExitStack() as stack:
            try:
                link = stack.enter_context(socket.create_connection((host, port), ANSWER_SECONDS))
                if tls := settings.get("ssl_context"):
                    link = tls.wrap_socket(link, server_hostname=host.rstrip("."))
                    stack.enter_context(link)
                connected = Probe(link, settings)
                if "sasl_mechanism" in settings:
                    connected.log_in(host, settings)
            except FAILURES as reason:
                reasons.append(reason)
            else:
                yield connected
                return
    raise ExceptionGroup("no bootstrap server could be reached", reasons)
