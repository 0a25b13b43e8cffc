"""Tells the failures that pass from those that do not, and names the cure for the latter."""

import ssl
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kafka import errors
from kafka.protocol.metadata import FindCoordinatorRequest, MetadataRequest
from kafka.protocol.producer import EndTxnRequest, InitProducerIdRequest, TxnOffsetCommitRequest
from kafka.protocol.sasl import SaslHandshakeRequest

from stream_sentiment.broker.probe import Probe, probe
from stream_sentiment.errors import BrokerError

if TYPE_CHECKING:
    from stream_sentiment.broker.connection import Connection

COORDINATOR_SECONDS = 15
TRANSACTION_COORDINATOR = 1
WITHOUT_TRANSACTIONS = "run with --delivery at-least-once"
NO_TRANSACTIONS = f"this broker does not support transactions: {WITHOUT_TRANSACTIONS}"

# The first match wins. `{named}` is the topic, group or id that the library's error names.
REFUSALS: dict[Any, str] = {
    errors.SaslAuthenticationFailedError: (
        "Kafka refused the login: check the user name and password (or the OAuth token) "
        "and sasl.mechanism"
    ),
    errors.UnsupportedSaslMechanismError: (
        "the broker does not offer this SASL mechanism: check sasl.mechanism and the port"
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
        f"transactional ids prefixed by the group id, or {WITHOUT_TRANSACTIONS}"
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
    62: WRONG_NAME,
    64: WRONG_NAME,
}
# A TLS alert, read as the length of a Kafka response.
TLS_ALERT_LENGTHS = range(0x15030000, 0x15040000)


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
    except (ExceptionGroup, errors.KafkaError) as failure:
        reason = permanent(failure) or _wrong_protocol(connection, failure)
        if reason:
            raise BrokerError(f"cannot connect to {connection.describe()}: {reason}") from None
        first = failure.exceptions[0] if isinstance(failure, ExceptionGroup) else failure
        detail = first.args[0] if first.args else type(first).__name__
        raise errors.KafkaConnectionError(f"{connection.describe()}: {detail}") from None


def check_transactions(connection: "Connection", transactional_id: str) -> None:
    """Raises `BrokerError` unless this id can have transactions, for which a producer would
    wait without end. Blocks for up to `COORDINATOR_SECONDS`, and raises a retriable error of
    the library's for trouble that passes.
    """
    try:
        with probe(connection.settings()) as broker:
            needed = (InitProducerIdRequest, TxnOffsetCommitRequest, EndTxnRequest)
            if not all(map(broker.supports, needed)):
                raise BrokerError(NO_TRANSACTIONS)
            _await_coordinator(broker, transactional_id)
    except ExceptionGroup as failure:
        raise permanent(failure) or errors.KafkaConnectionError(connection.describe()) from None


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
        f"most its number of brokers, or {WITHOUT_TRANSACTIONS}"
    )


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error and those it wraps; the library wraps by argument, by cause and by context."""
    waiting, seen = [error], set()
    while waiting:
        cause = waiting.pop(0)
        if id(cause) not in seen:
            seen.add(id(cause))
            yield cause
            inner = [*cause.args, *getattr(cause, "exceptions", ()), cause.__cause__]
            # Otherwise a context is only what was being handled at the time.
            if isinstance(cause.__context__, ssl.SSLError):
                inner.append(cause.__context__)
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


def _wrong_protocol(connection: "Connection", failure: BaseException) -> str | None:
    """A broker hangs up on the wrong protocol as it does when it stops, so this asks again,
    without credentials, and trusts only a positive answer.
    """
    protocol = connection.options.get("security_protocol", "PLAINTEXT")
    anonymous = connection.settings() | {"security_protocol": "PLAINTEXT"}
    causes = list(_causes(failure))
    if any(map(_is_tls_alert, causes)):
        return "the broker speaks TLS on this port: set security.protocol to SSL or SASL_SSL"
    hung_up = any(isinstance(cause, ssl.SSLError | ConnectionResetError) for cause in causes)
    try:
        if hung_up and protocol.endswith("SSL"):
            with probe(anonymous):
                return "the broker does not speak TLS on this port: check security.protocol"
        if not isinstance(failure, ExceptionGroup) and not protocol.startswith("SASL"):
            with probe(connection.settings()) as broker:
                offered = broker.ask(SaslHandshakeRequest(mechanism="", max_version=1)).mechanisms
            if offered:
                return (
                    f"the broker wants a SASL login ({', '.join(offered)}): "
                    f"set security.protocol to SASL_{protocol}, with the credentials"
                )
    except (ExceptionGroup, errors.KafkaError):
        pass
    return None


def _is_tls_alert(error: BaseException) -> bool:
    if not isinstance(error, errors.InvalidReceiveError):
        return False
    return any(word.isdigit() and int(word) in TLS_ALERT_LENGTHS for word in str(error).split())
