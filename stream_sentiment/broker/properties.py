"""From a `client.properties` file and `--kafka-option` values to a `Connection`.

Errors here name keys and never values, since any value may be a secret.
"""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stream_sentiment.broker import property_names as names
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.property_files import read_properties, resolved
from stream_sentiment.broker.sasl import jaas_properties, sasl_options
from stream_sentiment.broker.tls import tls_context
from stream_sentiment.errors import SettingsError

DEFAULT_SERVERS = "localhost:9092"
PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
SERVER = re.compile(r"(?:\w+://)?(?P<address>(?:\[[\w:.%]+\]|[\w.-]+)(?::(?P<port>\d{1,5}))?)")
LOOKS_LIKE_A_KEY = re.compile(r"[a-z]+(\.[a-z0-9]+)+")


def connection_from_settings(
    bootstrap_servers: str | None, config_file: Path | None, options: Sequence[str]
) -> Connection:
    """Options win over the file, and `bootstrap_servers` over both. Raises `SettingsError`."""
    given = _known(read_properties(config_file)) if config_file else {}
    given |= _known([_split(option, number) for number, option in enumerate(options, 1)])
    servers = _servers(bootstrap_servers or given.get("bootstrap.servers") or DEFAULT_SERVERS)
    _check_fixed(given)
    return Connection(servers, _tuning(given) | _security(given))


def _split(option: str, number: int) -> tuple[str, str, str]:
    key, equals, value = option.partition("=")
    place = f"--kafka-option number {number}"
    if not equals:
        raise SettingsError(f"{place} must have the form KEY=VALUE")
    return place, key, value


def _known(entries: list[tuple[str, str, str]]) -> dict[str, str]:
    """One source's entries, each under its one name, with references and JAAS lines unfolded."""
    given: dict[str, str] = {}
    for place, spelling, value in entries:
        key = spelling.strip().replace("_", ".")
        key = names.ALIASES.get(key, key)
        if key == "sasl.jaas.config":
            given = jaas_properties(value.strip()) | given
        elif key in names.KNOWN:
            given[key] = resolved(value.strip(), key)
        elif not names.IRRELEVANT.fullmatch(key):
            raise SettingsError(f"{place}: {_unknown(key, value)}")
    return given


def _unknown(key: str, value: str) -> str:
    close = difflib.get_close_matches(key, [*names.KNOWN, *names.ALIASES], 1, cutoff=0.8)
    if close:
        return f"unknown Kafka property {key!r}; did you mean {close[0]}?"
    if value.strip() and LOOKS_LIKE_A_KEY.fullmatch(key):
        return f"the Kafka property {key} is not supported; remove it"
    # This may be a piece of a secret, from a value that ran over its line.
    return "not a Kafka property; a value that goes on in the next line needs a \\ at the break"


def _servers(listed: str) -> str:
    addresses: list[str] = []
    for server in filter(None, map(str.strip, listed.split(","))):
        match = SERVER.fullmatch(server)
        if match is None or not 0 < int(match["port"] or 9092) < 65536:
            addresses.clear()
            break
        addresses.append(match["address"])
    if not addresses:
        raise SettingsError("the bootstrap servers must be HOST:PORT, with commas between several")
    return ",".join(addresses)


def _check_fixed(given: dict[str, str]) -> None:
    for key, (allowed, reason) in names.FIXED.items():
        if key in given and given[key].lower() not in allowed:
            rule = f"can only be {allowed[0]}" if allowed else "cannot be set"
            raise SettingsError(f"the Kafka property {key} {rule}: {reason}")


def _tuning(given: dict[str, str]) -> dict[str, Any]:
    options = {}
    for key, kind in names.TUNING.items():
        if key in given:
            try:
                options[key.replace(".", "_")] = kind.parse(given[key])
            except ValueError:
                raise SettingsError(f"the Kafka property {key} must be {kind.wanted}") from None
    return options


def _security(given: dict[str, str]) -> dict[str, Any]:
    if "security.protocol" not in given:
        # Other clients ignore these keys then, and send in the clear what was meant to be private.
        if stray := sorted(given.keys() & names.SECURITY):
            raise SettingsError(f"{stray[0]} needs security.protocol, such as SSL or SASL_SSL")
        return {}
    protocol = given["security.protocol"].upper()
    if protocol not in PROTOCOLS:
        raise SettingsError(f"security.protocol must be one of {', '.join(PROTOCOLS)}")
    options: dict[str, Any] = {"security_protocol": protocol}
    if protocol.endswith("SSL"):
        options["ssl_context"] = tls_context(given)
    if protocol.startswith("SASL"):
        options |= sasl_options(given)
    return options
