"""The SASL login, from separate properties or from Java's JAAS line."""

import importlib.util
import re
from collections.abc import Mapping
from typing import Any

from stream_sentiment.broker.oauth import token_provider
from stream_sentiment.broker.property_files import REFERENCE, resolved
from stream_sentiment.errors import SettingsError

WITH_PASSWORD = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
MECHANISMS = (*WITH_PASSWORD, "OAUTHBEARER", "AWS_MSK_IAM")

JAAS_OPTION = re.compile(r"""\s+([\w.-]+)\s*=\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s;"']+)""")
JAAS_LINE = re.compile(
    rf"(?P<module>[\w.$]+)\s+(?i:required|requisite|sufficient|optional)"
    rf"(?P<options>(?:{JAAS_OPTION.pattern})*)\s*;?"
)
JAAS_NAMES = {
    "username": "sasl.username",
    "password": "sasl.password",
    "clientId": "sasl.oauthbearer.client.id",
    "clientSecret": "sasl.oauthbearer.client.secret",
    "scope": "sasl.oauthbearer.scope",
    # Strimzi's spellings.
    "oauth.client.id": "sasl.oauthbearer.client.id",
    "oauth.client.secret": "sasl.oauthbearer.client.secret",
    "oauth.scope": "sasl.oauthbearer.scope",
    "oauth.token.endpoint.uri": "sasl.oauthbearer.token.endpoint.url",
}
# Java classes whose work is done here too. Any other is code that only a JVM can run.
HANDLERS = (
    "OAuthBearerLoginCallbackHandler",
    "JaasClientOauthLoginCallbackHandler",
    "IAMClientCallbackHandler",
    "IAMOAuthBearerLoginCallbackHandler",
)


class Secret(str):
    """Text whose repr hides it, since the library prints its whole configuration."""

    def __repr__(self) -> str:
        return "'***'"


def jaas_properties(line: str) -> dict[str, str]:
    """What `sasl.jaas.config` says, as separate properties."""
    # A secret goes in after parsing, so that a quote in it cannot break the line.
    whole = REFERENCE.fullmatch(line)
    match = JAAS_LINE.fullmatch(resolved(line, "sasl.jaas.config").strip() if whole else line)
    if match is None:
        raise SettingsError(
            'sasl.jaas.config must have the form: MODULE required username="…" password="…";'
        )
    given, extensions = {}, []
    for name, quoted in JAAS_OPTION.findall(match["options"]):
        value = re.sub(r"\\(.)", r"\1", quoted[1:-1]) if quoted[0] in "\"'" else quoted
        value = resolved(value, "sasl.jaas.config")
        if name.startswith("extension_"):
            extensions.append(f"{name.removeprefix('extension_')}={value}")
        elif name in JAAS_NAMES:
            given[JAAS_NAMES[name]] = value
        elif name.startswith("aws"):
            raise SettingsError(
                f"sasl.jaas.config: {name} is not supported; choose the profile or role as for "
                "the AWS command line, with AWS_PROFILE"
            )
        elif name not in ("serviceName", "debug"):
            raise SettingsError(f"sasl.jaas.config: the option {name} is not supported")
    if extensions:
        given["sasl.oauthbearer.extensions"] = ",".join(extensions)
    return given


def sasl_options(given: Mapping[str, str]) -> dict[str, Any]:
    """kafka-python's settings for the login."""
    mechanism = _mechanism(given)
    options: dict[str, Any] = {"sasl_mechanism": mechanism}
    if mechanism in WITH_PASSWORD:
        user, password = given.get("sasl.username"), given.get("sasl.password")
        if not user or not password:
            raise SettingsError(
                f"{mechanism} needs sasl.username and sasl.password, or sasl.jaas.config with both"
            )
        if mechanism != "PLAIN":
            # RFC 5802 asks for this, and the library leaves it out.
            user = user.replace("=", "=3D").replace(",", "=2C")
        options |= {"sasl_plain_username": Secret(user), "sasl_plain_password": Secret(password)}
    elif mechanism == "OAUTHBEARER":
        options["sasl_oauth_token_provider"] = token_provider(given)
    elif given["security.protocol"].upper() != "SASL_SSL":
        raise SettingsError("AWS_MSK_IAM needs security.protocol=SASL_SSL")
    else:
        _check_aws()
    return options


def _check_aws() -> None:
    """The library finds these out only in its IO thread, where they look like an outage."""
    if importlib.util.find_spec("botocore") is None:
        raise SettingsError("AWS_MSK_IAM needs the botocore package: pip install botocore")
    from botocore.exceptions import BotoCoreError
    from botocore.session import Session

    try:
        session = Session()
        if not session.get_config_variable("region"):
            raise SettingsError("AWS_MSK_IAM needs the cluster's region: set AWS_DEFAULT_REGION")
        if session.get_credentials() is None:
            raise SettingsError("AWS_MSK_IAM finds no AWS credentials: set AWS_PROFILE, or a role")
    except BotoCoreError as error:
        raise SettingsError(f"AWS_MSK_IAM: {error}") from None


def _mechanism(given: Mapping[str, str]) -> str:
    mechanism = given.get("sasl.mechanism", "").upper()
    if mechanism not in MECHANISMS:
        raise SettingsError(f"sasl.mechanism must be one of {', '.join(MECHANISMS)}")
    for key in ("sasl.login.callback.handler.class", "sasl.client.callback.handler.class"):
        handler = given.get(key, HANDLERS[0]).rpartition(".")[2]
        if handler not in HANDLERS:
            raise SettingsError(
                f"{key} names Java code, which cannot run here: remove it, and for OAuth give "
                "sasl.oauthbearer.token.endpoint.url (an endpoint, or file: and a token's path)"
            )
        if handler.startswith("IAM"):
            # MSK takes either form of IAM login on the same port.
            mechanism = "AWS_MSK_IAM"
    return mechanism
