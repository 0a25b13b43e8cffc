"""Every Kafka client property that is understood, in Java's, librdkafka's and kafka-python's
spellings (the last with `.` for `_`).
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Kind:
    """`parse` raises ValueError for text that is not `wanted`."""

    wanted: str
    parse: Callable[[str], Any]


def _number(lowest: int, highest: int = 2**31 - 1) -> Kind:
    def parse(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise ValueError
        return int(text)

    return Kind(f"a whole number from {lowest} to {highest}", parse)


def _choice(*words: str) -> Kind:
    def parse(text: str) -> str | None:
        word = words[words.index(text.lower())]
        return None if word == "none" else word

    return Kind(f"one of {', '.join(words)}", parse)


def _version(text: str) -> tuple[int, int]:
    major, minor, *_ = map(int, text.split("."))
    return major, minor


TEXT = Kind("text", str)
POSITIVE = _number(1)

# Handed to kafka-python under the same name. None of them can lose or double a record.
TUNING = {
    "api.version": Kind("a Kafka version such as 2.3", _version),
    "client.dns.lookup": _choice("use_all_dns_ips", "resolve_canonical_bootstrap_servers_only"),
    "client.id": TEXT,
    "client.rack": TEXT,
    "compression.type": _choice("none", "gzip", "snappy", "lz4", "zstd"),
    "connections.max.idle.ms": POSITIVE,
    "delivery.timeout.ms": POSITIVE,
    "fetch.max.bytes": POSITIVE,
    "fetch.max.wait.ms": _number(0),
    "fetch.min.bytes": POSITIVE,
    "heartbeat.interval.ms": POSITIVE,
    "max.block.ms": POSITIVE,
    "max.in.flight.requests.per.connection": _number(1, 5),
    "max.partition.fetch.bytes": POSITIVE,
    "max.poll.interval.ms": POSITIVE,
    "max.request.size": POSITIVE,
    "metadata.max.age.ms": POSITIVE,
    "receive.buffer.bytes": POSITIVE,
    "reconnect.backoff.max.ms": POSITIVE,
    "reconnect.backoff.ms": POSITIVE,
    "request.timeout.ms": POSITIVE,
    "retries": POSITIVE,
    "retry.backoff.ms": POSITIVE,
    "send.buffer.bytes": POSITIVE,
    "session.timeout.ms": POSITIVE,
    "transaction.timeout.ms": POSITIVE,
}

# The values that are accepted, because they ask for nothing new, and why no other is.
FIXED: dict[str, tuple[tuple[str, ...], str]] = {
    "acks": (("all", "-1"), "a result could be lost with its broker"),
    "allow.auto.create.topics": (("false",), "a mistyped input topic would be created"),
    "auto.offset.reset": (("earliest", "smallest"), "posts would be passed over uncounted"),
    "check.crcs": (("true",), "damaged records would be scored"),
    "enable.auto.commit": (("false",), "offsets would be committed ahead of their results"),
    "enable.idempotence": (("true",), "a retry could double results"),
    "enable.ssl.certificate.verification": (("true",), "name the CA in ssl.ca.location instead"),
    "group.id": ((), "use --group-id"),
    "group.instance.id": ((), "a stopped worker would keep its partitions"),
    "group.protocol": (("classic",), "the client speaks no other"),
    "isolation.level": (("read_committed",), "aborted posts would be scored"),
    "sasl.oauthbearer.method": (("oidc",), "tokens come from an endpoint or a file"),
    "transactional.id": ((), "each worker needs its own, and makes it from the group id"),
}

SECURITY = frozenset(
    {
        "https.ca.location",
        "sasl.client.callback.handler.class",
        "sasl.login.callback.handler.class",
        "sasl.mechanism",
        "sasl.oauthbearer.client.id",
        "sasl.oauthbearer.client.secret",
        "sasl.oauthbearer.extensions",
        "sasl.oauthbearer.scope",
        "sasl.oauthbearer.token.endpoint.url",
        "sasl.password",
        "sasl.username",
        "ssl.ca.location",
        "ssl.ca.pem",
        "ssl.certificate.location",
        "ssl.certificate.pem",
        "ssl.crl.location",
        "ssl.enabled.protocols",
        "ssl.endpoint.identification.algorithm",
        "ssl.key.location",
        "ssl.key.password",
        "ssl.key.pem",
        "ssl.keystore.location",
        "ssl.keystore.password",
        "ssl.keystore.type",
        "ssl.truststore.location",
        "ssl.truststore.password",
        "ssl.truststore.type",
    }
)

KNOWN = SECURITY | {*TUNING, *FIXED, "bootstrap.servers", "security.protocol", "sasl.jaas.config"}

ALIASES = {
    "compression.codec": "compression.type",
    "fetch.wait.max.ms": "fetch.max.wait.ms",
    "max.in.flight": "max.in.flight.requests.per.connection",
    "message.timeout.ms": "delivery.timeout.ms",
    "metadata.broker.list": "bootstrap.servers",
    "request.required.acks": "acks",
    "sasl.mechanisms": "sasl.mechanism",
    "sasl.oauthbearer.client.credentials.client.id": "sasl.oauthbearer.client.id",
    "sasl.oauthbearer.client.credentials.client.secret": "sasl.oauthbearer.client.secret",
    "sasl.plain.password": "sasl.password",
    "sasl.plain.username": "sasl.username",
    "ssl.cafile": "ssl.ca.location",
    "ssl.certfile": "ssl.certificate.location",
    "ssl.check.hostname": "ssl.endpoint.identification.algorithm",
    "ssl.crlfile": "ssl.crl.location",
    "ssl.keyfile": "ssl.key.location",
    "ssl.keystore.certificate.chain": "ssl.certificate.pem",
    "ssl.keystore.key": "ssl.key.pem",
    "ssl.password": "ssl.key.password",
    "ssl.truststore.certificates": "ssl.ca.pem",
}

# Found in the files that services hand out, and about parts that this client does not have:
# a schema registry, Java's classes, and a producer that gathers single records into batches.
IRRELEVANT = re.compile(
    r"(schema\.registry|basic\.auth|bearer\.auth)\..+|config\.providers(\..+)?"
    r"|(key|value)\.(de)?serializer|ssl\.protocol|socket\.keepalive\.enable"
    r"|linger\.ms|batch\.size|buffer\.memory"
)
