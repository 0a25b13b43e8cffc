"""Tokens for SASL OAUTHBEARER: from a file, or from OAuth's client credentials grant."""

import base64
import http.client
import math
import ssl
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from urllib.parse import quote_plus, urlencode, urlsplit

import msgspec
from kafka.errors import KafkaConnectionError
from kafka.net.sasl.oauth import AbstractTokenProvider

from stream_sentiment.broker.property_files import read_text
from stream_sentiment.errors import BrokerError, SettingsError

ENDPOINT = "sasl.oauthbearer.token.endpoint.url"
CLIENT = ("sasl.oauthbearer.client.id", "sasl.oauthbearer.client.secret")
# The request blocks the client's IO thread, and so its heartbeats: this is well under a session.
REQUEST_SECONDS = 4
RENEW_AT = 0.8
LARGEST_ANSWER = 1 << 20


class Grant(msgspec.Struct):
    access_token: str
    expires_in: float = 60


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """What every source of tokens shares: the extensions sent along with them."""

    def __init__(self, given: Mapping[str, str]) -> None:
        listed = given.get("sasl.oauthbearer.extensions", "").split(",")
        pairs = [pair.strip().partition("=") for pair in listed if pair.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise SettingsError("sasl.oauthbearer.extensions must have the form NAME=VALUE,…")
        self._extensions = {name: value for name, _, value in pairs}

    def extensions(self) -> dict[str, str]:
        return self._extensions


class FileTokens(Tokens):
    """Reads the file at each login, so whatever renews it needs no restart of ours."""

    def __init__(self, given: Mapping[str, str]) -> None:
        super().__init__(given)
        self._path = urllib.request.url2pathname(urlsplit(given[ENDPOINT]).path)
        read_text(self._path, ENDPOINT)

    def token(self) -> str:
        try:
            return read_text(self._path, ENDPOINT).strip()
        except SettingsError as unreadable:
            raise KafkaConnectionError(str(unreadable)) from None


class EndpointTokens(Tokens):
    """Shares one token between all connections, and renews it before it expires."""

    def __init__(self, given: Mapping[str, str]) -> None:
        super().__init__(given)
        if not all(given.get(key) for key in CLIENT):
            raise SettingsError(f"the token endpoint needs {' and '.join(CLIENT)}")
        form = {"grant_type": "client_credentials", "scope": given.get("sasl.oauthbearer.scope")}
        body = urlencode({name: value for name, value in form.items() if value}).encode()
        login = base64.b64encode(":".join(quote_plus(given[key]) for key in CLIENT).encode())
        self._request = urllib.request.Request(given[ENDPOINT], body)
        # An ordinary header would follow a redirect to any other host.
        self._request.add_unredirected_header("Authorization", f"Basic {login.decode()}")
        self._name = f"the token endpoint at {urlsplit(given[ENDPOINT]).hostname}"
        try:
            self._tls = ssl.create_default_context(cafile=given.get("https.ca.location"))
        except OSError:
            raise SettingsError("https.ca.location must be a file of PEM certificates") from None
        self._lock = threading.Lock()
        self._token, self._renew_at, self._expires_at = "", -math.inf, -math.inf

    def token(self) -> str:
        with self._lock:
            now = time.monotonic()
            if now >= self._renew_at:
                try:
                    grant = self._fetch()
                except KafkaConnectionError:
                    if time.monotonic() >= self._expires_at:
                        raise
                else:
                    self._token = grant.access_token
                    self._renew_at = now + grant.expires_in * RENEW_AT
                    self._expires_at = now + grant.expires_in
            return self._token

    def _fetch(self) -> Grant:
        try:
            with urllib.request.urlopen(
                self._request, timeout=REQUEST_SECONDS, context=self._tls
            ) as answer:
                return msgspec.json.decode(answer.read(LARGEST_ANSWER), type=Grant, strict=False)
        except urllib.error.HTTPError as refusal:
            if refusal.code >= 500 or refusal.code in (408, 429):
                raise KafkaConnectionError(f"{self._name} answered {refusal.code}") from None
            raise BrokerError(
                f"{self._name} refused the client (HTTP {refusal.code}): "
                "check its id, secret and scope, and the URL"
            ) from None
        except msgspec.DecodeError:
            raise BrokerError(f"{self._name} gave no access_token: check {ENDPOINT}") from None
        except (OSError, http.client.HTTPException) as failure:
            reason = getattr(failure, "reason", type(failure).__name__)
        if isinstance(reason, ssl.SSLCertVerificationError):
            raise BrokerError(
                f"{self._name} has a certificate that is not trusted ({reason.verify_message}): "
                "name its CA in https.ca.location"
            )
        raise KafkaConnectionError(f"{self._name} does not answer ({reason})")


def token_provider(given: Mapping[str, str]) -> Tokens:
    url = given.get(ENDPOINT, "")
    if url.startswith("file:"):
        return FileTokens(given)
    if url.startswith(("https://", "http://")):
        return EndpointTokens(given)
    raise SettingsError(f"OAUTHBEARER needs {ENDPOINT}: an https: URL, or file: and a token's path")
