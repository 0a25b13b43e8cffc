"""One TLS context from PEM files, inline PEM or PKCS12 stores. It always verifies the broker."""

import secrets
import ssl
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stream_sentiment.broker.property_files import read_file
from stream_sentiment.errors import SettingsError

JAVA_STORE_MAGIC = (b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce")
VERSIONS = {"TLSv1.2": ssl.TLSVersion.TLSv1_2, "TLSv1.3": ssl.TLSVersion.TLSv1_3}
HOST_CHECK = {"https": True, "true": True, "": False, "none": False, "false": False}


def tls_context(given: Mapping[str, str]) -> ssl.SSLContext:
    """Without a CA among the properties, the system's are trusted."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # As in Java, any certificate in the trust store is an anchor, root or not.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    host_check = given.get("ssl.endpoint.identification.algorithm", "https").lower()
    if host_check not in HOST_CHECK:
        raise SettingsError("ssl.endpoint.identification.algorithm must be https or none")
    context.check_hostname = HOST_CHECK[host_check]
    enabled = given.get("ssl.enabled.protocols", ",".join(VERSIONS))
    versions = [version for name, version in VERSIONS.items() if name in enabled]
    if not versions:
        raise SettingsError("ssl.enabled.protocols must include TLSv1.2 or TLSv1.3")
    context.minimum_version, context.maximum_version = min(versions), max(versions)
    _trust(context, given)
    _identify(context, given)
    return context


def _trust(context: ssl.SSLContext, given: Mapping[str, str]) -> None:
    sources = [
        key
        for key in ("ssl.ca.location", "ssl.ca.pem", "ssl.truststore.location")
        # "probe" is librdkafka's word for the system's certificates.
        if given.get(key) not in (None, "", "probe")
    ]
    if not sources:
        context.load_default_certs()
    if given.get("ssl.crl.location"):
        sources.append("ssl.crl.location")
        context.verify_flags |= ssl.VERIFY_CRL_CHECK_LEAF
    for key in sources:
        try:
            if key == "ssl.ca.pem":
                context.load_verify_locations(cadata=_unfolded(given[key]))
            elif _is_store(given, key):
                context.load_verify_locations(cadata=_certificates(_open_store(given, key)))
            elif Path(given[key]).is_dir():
                context.load_verify_locations(capath=given[key])
            else:
                context.load_verify_locations(cafile=_readable(given, key))
        except (ssl.SSLError, ValueError, TypeError):
            raise SettingsError(f"{key} holds no certificate that can be read") from None


def _identify(context: ssl.SSLContext, given: Mapping[str, str]) -> None:
    store, password = "ssl.keystore.location", given.get("ssl.key.password", "")
    files = [key for key in ("ssl.certificate.location", "ssl.key.location") if given.get(key)]
    inline = [
        _unfolded(given[key]) for key in ("ssl.certificate.pem", "ssl.key.pem") if key in given
    ]
    try:
        if given.get(store) and _is_store(given, store):
            password = secrets.token_hex()
            _load_text(context, _identity(_open_store(given, store), password), password)
        elif given.get(store):
            context.load_cert_chain(_readable(given, store), password=password)
        elif inline:
            on_disk = [read_file(given[key], key).decode() for key in files]
            _load_text(context, "\n".join(inline + on_disk), password)
        elif files:
            paths = [_readable(given, key) for key in files]
            context.load_cert_chain(paths[0], paths[-1], password)
    except (ssl.SSLError, ValueError):
        raise SettingsError(
            "the client certificate cannot be used: it needs its own private key, both as PEM, "
            "and for an encrypted key the right ssl.key.password"
        ) from None


def _load_text(context: ssl.SSLContext, pem: str, password: str) -> None:
    # Python takes a client's key from a file only. This folder is closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "client.pem")
        file.write_text(pem)
        context.load_cert_chain(file, password=password)


def _readable(given: Mapping[str, str], key: str) -> Path:
    read_file(given[key], key)
    return Path(given[key]).expanduser()


def _unfolded(text: str) -> str:
    """PEM with its line breaks back: a properties file joins the lines of a long value."""
    parts = text.split("-----")
    parts[::2] = ("\n".join(["", *body.split(), ""]) for body in parts[::2])
    return "-----".join(parts)


def _is_store(given: Mapping[str, str], key: str) -> bool:
    # As in Java, the declared type JKS also covers PKCS12, which keytool writes by default.
    return "store" in key and given.get(key.replace("location", "type"), "").upper() != "PEM"


def _open_store(given: Mapping[str, str], key: str) -> Any:
    from cryptography.hazmat.primitives.serialization import pkcs12

    data, prefix = read_file(given[key], key), key.removesuffix(".location")
    if data.startswith(JAVA_STORE_MAGIC):
        raise SettingsError(
            f"{key} is in a format that only Java reads; convert it: keytool -importkeystore "
            f"-srckeystore {given[key]} -destkeystore store.p12 -deststoretype PKCS12"
        )
    try:
        return pkcs12.load_pkcs12(data, given.get(f"{prefix}.password", "").encode() or None)
    except ValueError:
        raise SettingsError(
            f"{key} cannot be opened as PKCS12: check {prefix}.password, "
            f"or for a PEM file set {prefix}.type=PEM"
        ) from None


def _certificates(store: Any) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding

    entries = filter(None, [store.cert, *store.additional_certs])
    return "".join(entry.certificate.public_bytes(Encoding.PEM).decode() for entry in entries)


def _identity(store: Any, password: str) -> str:
    """The store's chain and key as PEM, the key encrypted so that it is never on disk bare."""
    from cryptography.hazmat.primitives import serialization as formats

    if store.key is None:
        raise SettingsError("ssl.keystore.location holds no private key; is it the trust store?")
    encryption = formats.BestAvailableEncryption(password.encode())
    key: bytes = store.key.private_bytes(
        formats.Encoding.PEM, formats.PrivateFormat.PKCS8, encryption
    )
    return _certificates(store) + key.decode()
