"""One broker with a listener for each kind of security, and the files to connect to them."""

import contextlib
import itertools
from string import Template

from stream_sentiment.broker.properties import connection_from_settings
from tests.cluster import Cluster
from tests.needs import started
from tests.security.certificates import Identity
from tests.security.identity_provider import AUDIENCE, ISSUER, IdentityProvider

# Every secret holds this mark, so that one search finds a leak of any of them.
MARK = "s3cr3t"
PASSWORD = f"{MARK}+pa/ss=word"
STORE_PASSWORD = f"{MARK}-store"
# The users that have no rights but those that a test grants.
LIMITED_USERS = [f"limited{number}" for number in range(24)]
MODULES = "org.apache.kafka.common.security"
LISTENERS = {"TLS": "SSL", "MTLS": "SSL", "SASL": "SASL_SSL", "CLEAR": "SASL_PLAINTEXT"}


class Secured:
    """`admin` is the address of a plaintext listener on which the tests may do anything."""

    def __init__(self, folder, cluster, provider, values):
        self.folder, self.cluster, self.provider = folder, cluster, provider
        self.admin = cluster.bootstrap
        self.limited_users = iter(LIMITED_USERS)
        self._values = values | {name: cluster.address(name) for name in cluster.protocols}
        self._values["TLS_BY_NAME"] = cluster.address("TLS").replace("127.0.0.1", "localhost")
        self._numbers = itertools.count()

    def fill(self, template):
        """`$SASL` is that listener's address, `$folder` holds the files, and so on."""
        return Template(template).safe_substitute(self._values)

    def file(self, template):
        path = self.folder / f"client-{next(self._numbers)}.properties"
        path.write_text(self.fill(template))
        return path

    def connection(self, template, *options):
        return connection_from_settings(None, self.file(template), list(map(self.fill, options)))


@contextlib.contextmanager
def secured_broker(folder):
    values = _write_files(folder)
    with IdentityProvider("worker", PASSWORD, folder / "broker.pem") as provider:
        keys = folder / "keys.json"
        keys.write_text(provider.key_set())
        (folder / "token").write_text(provider.token() + "\n")
        (folder / "expired-token").write_text(provider.token(lifetime=-600))
        cluster = Cluster(
            properties=_properties(folder, keys),
            listeners=LISTENERS,
            format_options=[
                f'--add-scram=SCRAM-SHA-{bits}=[name=worker,password="{PASSWORD}"]'
                for bits in (256, 512)
            ],
            java_options=[f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys.as_uri()}"],
        )
        with started(cluster):
            yield Secured(folder, cluster, provider, values | {"endpoint": provider.url})


def _write_files(folder):
    authority, other_authority = Identity("authority"), Identity("other authority")
    broker, client = Identity("broker", authority), Identity("worker", authority)
    stranger = Identity("worker", other_authority)
    texts = {
        "ca.pem": authority.certificate_pem,
        "other-ca.pem": other_authority.certificate_pem,
        "revoked.pem": authority.revocation_list(broker),
        "broker.pem": broker.key_pem() + broker.certificate_pem,
        "client.crt": client.certificate_pem,
        "client.key": client.key_pem(),
        "client-encrypted.key": client.key_pem(STORE_PASSWORD),
        "client.pem": client.key_pem(STORE_PASSWORD) + client.certificate_pem,
        "password": PASSWORD + "\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "truststore.p12").write_bytes(authority.trust_store(STORE_PASSWORD))
    (folder / "keystore.p12").write_bytes(client.key_store(STORE_PASSWORD))
    (folder / "stranger.p12").write_bytes(stranger.key_store(STORE_PASSWORD))
    inline = {"ca_pem": "ca.pem", "certificate_pem": "client.crt", "key_pem": "client.key"}
    return {
        "folder": folder.as_posix(),
        "password": PASSWORD,
        "store_password": STORE_PASSWORD,
        "modules": MODULES,
        **{name: texts[file].strip().replace("\n", " \\\n  ") for name, file in inline.items()},
    }


def _properties(folder, keys):
    users = " ".join(f'user_{name}="{PASSWORD}"' for name in ["worker", *LIMITED_USERS])
    plain = f"{MODULES}.plain.PlainLoginModule required {users};"
    scram = f"{MODULES}.scram.ScramLoginModule required;"
    oauth = f"{MODULES}.oauthbearer.OAuthBearer"
    validator = f"{oauth}ValidatorCallbackHandler"
    sasl = "listener.name.sasl"
    return {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:worker;User:CN=worker",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": (folder / "broker.pem").as_posix(),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": (folder / "ca.pem").as_posix(),
        "listener.name.mtls.ssl.client.auth": "required",
        "listener.name.clear.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.clear.plain.sasl.jaas.config": plain,
        f"{sasl}.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        f"{sasl}.plain.sasl.jaas.config": plain,
        f"{sasl}.scram-sha-256.sasl.jaas.config": scram,
        f"{sasl}.scram-sha-512.sasl.jaas.config": scram,
        f"{sasl}.oauthbearer.sasl.jaas.config": f"{oauth}LoginModule required;",
        f"{sasl}.oauthbearer.sasl.server.callback.handler.class": validator,
        "sasl.oauthbearer.jwks.endpoint.url": keys.as_uri(),
        "sasl.oauthbearer.expected.audience": AUDIENCE,
        "sasl.oauthbearer.expected.issuer": ISSUER,
    }
