"""Tells the failures that pass from those that do not, and names the cure for the latter."""

import contextlib
import ssl
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kafka import errors
from kafka.protocol.metadata import FindCoordinatorRequest, MetadataRequest
from kafka.protocol.producer import EndTxnRequest, InitProducerIdRequest, TxnOffsetCommitRequest

from stream_sentiment.broker.probe import FAILURES, Probe, probe
from stream_sentiment.errors import BrokerError

if TYPE_CHECKING:
    from stream_sentiment.broker.connection import Connection

COORDINATOR_SECONDS = 15
TRANSACTION_COORDINATOR = 1
WITHOUT_TRANSACTIONS = "a worker can do without transactions, with --delivery at-least-once"
NO_TRANSACTIONS = f"this broker does not support transactions; {WITHOUT_TRANSACTIONS}"

# The first match wins. `{named}` is the topic, group or id that the library's error names.
REFUSALS: dict[Any, str] = {
    errors.SaslAuthenticationFailedError: (
        "Kafka refused the login: check the user name and password (or the OAuth token) "
        "and sasl.mechanism"
    ),
    errors.UnsupportedSaslMechanismError: (
        "the broker offers other SASL mechanisms on this port:{named}; check sasl.mechanism"
    ),
    errors.IllegalSaslStateError: (
        "the broker expects no SASL login on this port: check security.protocol and the port"
    ),
    errors.TopicAuthorizationFailedError: (
        "an ACL is missing for topic{named}: allow this user Read on the topics it reads "
        "and Write on those it writes"
    ),
    errors.GroupAuthorizationFailedError: (
        "an ACL is missing for group{named}: allow this user Read on the group, "
        "or choose another with --group-id"
    ),
    errors.TransactionalIdAuthorizationFailedError: (
        "an ACL is missing for transactional id{named}: allow this user Write on the "
        f"transactional ids prefixed by the group id; {WITHOUT_TRANSACTIONS}"
    ),
    errors.ClusterAuthorizationFailedError: (
        "an ACL is missing: allow this user Write on the output topics "
        "(before Kafka 2.8, also IdempotentWrite on the cluster)"
    ),
    errors.InvalidTransactionTimeoutError: (
        "the broker refuses the transaction timeout: set transaction.timeout.ms to at most "
        "the broker's transaction.max.timeout.ms"
    ),
    errors.InvalidSessionTimeoutError: (
        "the broker refuses the session timeout: set session.timeout.ms between the broker's "
        "group.min.session.timeout.ms and group.max.session.timeout.ms"
    ),
    errors.InconsistentGroupProtocolError: (
        "another kind of consumer is in the group: choose a group of its own with --group-id"
    ),
    errors.GroupMaxSizeReachedError: (
        "the group is full: run fewer workers, or raise the broker's group.max.size"
    ),
    errors.InvalidGroupIdError: "the broker refuses the group id: choose another with --group-id",
    errors.InvalidTopicError: (
        "the broker refuses topic{named}: use at most 249 letters, digits, '.', '_' and '-', "
        "and no internal topic"
    ),
    (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError): (
        "a record is larger than its topic accepts: raise the topic's max.message.bytes"
    ),
    errors.InvalidRecordError: (
        "the broker refuses a record as invalid: check the topic's cleanup.policy "
        "(a compacted topic needs keys) and its schema validation"
    ),
    errors.InvalidTimestampError: (
        "the broker refuses a record's timestamp: check this machine's clock"
    ),
    errors.UnsupportedCompressionTypeError: (
        "the broker does not accept this compression: choose another with compression.type"
    ),
    errors.UnsupportedForMessageFormatError: NO_TRANSACTIONS,
    errors.UnsupportedVersionError: "the broker lacks a request that is needed ({detail})",
    errors.KafkaConfigurationError: "the Kafka options do not work together ({detail})",
}

TRUST = "name the CA that signed it in ssl.truststore.location or ssl.ca.location"
WRONG_NAME = "connect by a name that it lists"
# By OpenSSL's verification code. Any other code means that no trusted CA vouches for it.
CERTIFICATE_CURES = {
    9: "check this machine's clock",
    10: "renew it, or check this machine's clock",
    23: "give the broker a new one",
    62: WRONG_NAME,
    64: WRONG_NAME,
}


def permanent(error: BaseException) -> BrokerError | None:
    """What to tell the user if trying again cannot help; None if it may."""
    for cause in _causes(error):
        if isinstance(cause, BrokerError):
            return cause
        if message := _tls_refusal(cause) or _refusal(cause):
            return BrokerError(message)
    return None


def check_connection(connection: "Connection") -> None:
    """Logs in once. Raises `BrokerError` if refused, `KafkaConnectionError` if not answered."""
    try:
        with probe(connection.settings()) as broker:
            broker.ask(MetadataRequest(topics=[], allow_auto_topic_creation=False))
    except FAILURES as failure:
        raise _explained(connection, failure) from None


def check_transactions(connection: "Connection", transactional_id: str) -> None:
    """Raises `BrokerError` unless this id can have transactions.

    Blocks for up to `COORDINATOR_SECONDS`, and raises a retriable error of the library's for
    trouble that passes.
    """
    try:
        with probe(connection.settings()) as broker:
            needed = (InitProducerIdRequest, TxnOffsetCommitRequest, EndTxnRequest)
            if not all(map(broker.supports, needed)):
                raise BrokerError(NO_TRANSACTIONS)
            _await_coordinator(broker, transactional_id)
    except (OSError, ExceptionGroup) as failure:
        raise _explained(connection, failure) from None


def _explained(connection: "Connection", failure: Exception) -> Exception:
    if reason := permanent(failure) or _wrong_protocol(connection, failure):
        return BrokerError(f"cannot connect to {connection.describe()}: {reason}")
    first = failure.exceptions[0] if isinstance(failure, ExceptionGroup) else failure
    temporary: Exception = errors.KafkaConnectionError(
        getattr(first, "strerror", None) or str(first)
    )
    return temporary


def _await_coordinator(broker: Probe, transactional_id: str) -> None:
    # The first request makes a new cluster create its transaction log, which takes a moment.
    deadline = time.monotonic() + COORDINATOR_SECONDS
    while time.monotonic() < deadline:
        request = FindCoordinatorRequest(
            key=transactional_id, key_type=TRANSACTION_COORDINATOR, max_version=3
        )
        outcome = errors.for_code(broker.ask(request).error_code)
        if outcome is errors.NoError:
            return
        if not outcome.retriable:
            raise permanent(outcome(transactional_id)) or BrokerError(NO_TRANSACTIONS)
        time.sleep(0.1)
    log = MetadataRequest.MetadataRequestTopic(name="__transaction_state")
    answer = broker.ask(MetadataRequest(topics=[log], allow_auto_topic_creation=False))
    if answer.topics[0].partitions:
        raise errors.CoordinatorNotAvailableError("the transaction log has no leader")
    raise BrokerError(
        f"this cluster offers no transactions (no coordinator after {COORDINATOR_SECONDS} s): set "
        "its transaction.state.log.replication.factor and transaction.state.log.min.isr to at "
        f"most its number of brokers; {WITHOUT_TRANSACTIONS}"
    )


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error and those it wraps; the library wraps by argument as well as by cause."""
    waiting, seen = [error], set()
    while waiting:
        cause = waiting.pop(0)
        if id(cause) not in seen:
            seen.add(id(cause))
            yield cause
            inner = [*cause.args, *getattr(cause, "exceptions", ()), cause.__cause__]
            waiting += (each for each in inner if isinstance(each, BaseException))


def _refusal(error: BaseException) -> str | None:
    for kind, message in REFUSALS.items():
        if isinstance(error, kind):
            subject = error.args[0] if error.args else ""
            names = ", ".join(sorted(subject)) if isinstance(subject, set | list) else str(subject)
            return message.format(named=f" {names}".rstrip(), detail=names)
    return None


def _tls_refusal(error: BaseException) -> str | None:
    if isinstance(error, ssl.SSLCertVerificationError):
        cure = CERTIFICATE_CURES.get(error.verify_code, TRUST)
        why = error.verify_message.rstrip(".")
        return f"the broker's certificate is not trusted ({why}): {cure}"
    alert = str(getattr(error, "reason", "")) if isinstance(error, ssl.SSLError) else ""
    if "ALERT" in alert and ("CERTIFICATE" in alert or "UNKNOWN_CA" in alert):
        return (
            "the broker wants a client certificate that it trusts: give one in "
            "ssl.keystore.location, or in ssl.certificate.location and ssl.key.location"
        )
    if "ALERT_PROTOCOL_VERSION" in alert or "ALERT_HANDSHAKE_FAILURE" in alert:
        return "the broker refused the TLS handshake: check ssl.enabled.protocols"
    return None


def _wrong_protocol(connection: "Connection", failure: Exception) -> str | None:
    """A broker hangs up on the wrong protocol as it does when it stops, so this asks again,
    without credentials, and trusts only a positive answer.
    """
    settings = connection.settings()
    protocol = settings.get("security_protocol", "PLAINTEXT")
    hang_ups = (ssl.SSLError, ConnectionResetError)
    if not any(isinstance(cause, hang_ups) for cause in _causes(failure)):
        return None
    with contextlib.suppress(*FAILURES):
        if isinstance(failure, ExceptionGroup) and protocol.endswith("SSL"):
            with probe({key: settings[key] for key in ("bootstrap_servers", "client_id")}):
                return "the broker does not speak TLS on this port: check security.protocol"
        if not protocol.startswith("SASL"):
            with probe(settings) as broker:
                offered = broker.mechanisms("")
            if offered:
                return (
                    f"the broker wants a SASL login ({', '.join(offered)}): "
                    f"set security.protocol to SASL_{protocol}, with the credentials"
                )
    return None
