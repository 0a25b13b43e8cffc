"""Each kind of security, and each way to get it wrong, against the real broker."""

import json
import os
import threading
import time
from contextlib import closing

import javaproperties
import psutil
import pytest
from kafka.errors import KafkaConnectionError
from kafka.net.sasl import get_sasl_mechanism

from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.diagnosis import check_connection, check_transactions, permanent
from stream_sentiment.errors import BrokerError, SettingsError
from tests.clients import create_topic, read_all
from tests.cluster import free_port
from tests.security import client_files as files
from tests.security.secured import MARK

WORKING = [name for name in vars(files) if name.isupper() and name not in ("_OAUTH", "MSK_IAM")]


@pytest.mark.parametrize("name", WORKING)
def test_a_file_is_enough_to_write(secured, name):
    connection = secured.connection(getattr(files, name))
    topic = create_topic(secured.admin)
    with closing(connection.producer()) as producer:
        producer.send(topic, name.encode()).get(30)
    assert [message.value() for message in read_all(secured.admin, topic)] == [name.encode()]
    assert MARK not in f"{connection!r} {connection.describe()} {connection.settings()}"


@pytest.mark.parametrize("name", WORKING)
def test_options_alone_are_enough(secured, name):
    properties = javaproperties.loads(secured.fill(getattr(files, name)))
    connection = secured.connection("", *map("=".join, properties.items()))
    topic = create_topic(secured.admin)
    with closing(connection.admin()) as admin:
        assert topic in admin.list_topics()


WRONG = {
    "password": (files.PLAIN_JAVA, [f"sasl.password=not-{MARK}"], "refused the login"),
    "SCRAM password": (files.SCRAM_WITH_STORE, [f"sasl.password={MARK}"], "refused the login"),
    "CA": (files.TLS, ["ssl.ca.location=$folder/other-ca.pem"], "name the CA"),
    "system CA": (files.TLS, ["ssl.ca.location=probe"], "name the CA"),
    "host name": (files.TLS, ["bootstrap.servers=$TLS_BY_NAME"], "a name that it lists"),
    "revoked": (files.TLS, ["ssl.crl.location=$folder/revoked.pem"], "certificate revoked"),
    "no certificate": (files.TLS, ["bootstrap.servers=$MTLS"], "wants a client certificate"),
    "foreign certificate": (
        files.MUTUAL_STORES,
        ["ssl.keystore.location=$folder/stranger.p12"],
        "wants a client certificate",
    ),
    "no TLS": ("", ["bootstrap.servers=$TLS"], "speaks TLS on this port"),
    "needless TLS": (files.TLS, ["bootstrap.servers=$CLIENT"], "does not speak TLS"),
    "no login": (files.TLS, ["bootstrap.servers=$SASL"], "set security.protocol to SASL_SSL"),
    "needless login": (files.PLAIN_JAVA, ["bootstrap.servers=$TLS"], "expects no SASL"),
    "mechanism": (files.PLAIN_WITHOUT_TLS, ["sasl.mechanism=SCRAM-SHA-512"], "sasl.mechanism"),
    "client secret": (
        files.OAUTH_LIBRDKAFKA,
        [f"sasl.oauthbearer.client.secret={MARK}"],
        r"refused the client \(HTTP 401\)",
    ),
    "endpoint CA": (
        files.OAUTH_JAVA,
        ["https.ca.location=$folder/other-ca.pem"],
        "name its CA in https.ca.location",
    ),
    "expired token": (
        files.OAUTH_TOKEN_FILE,
        ["sasl.oauthbearer.token.endpoint.url=file:$folder/expired-token"],
        "refused the login",
    ),
}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_mistake_is_named(secured, mistake):
    file, options, cure = WRONG[mistake]
    with pytest.raises(BrokerError, match=cure) as refusal:
        secured.connection(file, *options).consumer()
    assert MARK not in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_the_host_name_check_can_be_turned_off_but_not_the_ca_check(secured):
    by_name = ["bootstrap.servers=$TLS_BY_NAME", "ssl.endpoint.identification.algorithm="]
    check_connection(secured.connection(files.TLS, *by_name))
    with pytest.raises(BrokerError, match="name the CA"):
        check_connection(secured.connection(files.TLS, *by_name, "ssl.ca.location=probe"))


@pytest.mark.parametrize(
    ("file", "option", "cure"),
    [
        (files.MUTUAL_STORES, f"ssl.keystore.password={MARK}", "check ssl.keystore.password"),
        (files.MUTUAL_STORES, "ssl.truststore.location=$folder/ca.pem", "ssl.truststore.type=PEM"),
        (files.MUTUAL_STORES, "ssl.keystore.location=$folder/truststore.p12", "no private key"),
        (files.MUTUAL_PEM_FILES, "ssl.key.password=", "the right ssl.key.password"),
        (files.MUTUAL_PEM_FILES, "ssl.key.location=$folder/broker.pem", "its own private key"),
        (files.TLS, "ssl.ca.location=$folder/password", "holds no certificate"),
        (files.TLS, "ssl.ca.location=$folder/absent", "cannot read .*absent"),
    ],
    ids=range(7),
)
def test_unusable_key_material_is_named(secured, file, option, cure):
    with pytest.raises(SettingsError, match=cure) as refusal:
        secured.connection(file, option)
    assert MARK not in str(refusal.value)


def test_a_token_is_shared_renewed_and_outlasts_an_outage(secured, monkeypatch):
    provider = secured.provider
    monkeypatch.setattr(provider, "forms", [])
    connection = secured.connection(files.OAUTH_JAVA)
    tokens = connection.options["sasl_oauth_token_provider"]
    assert tokens.extensions() == {"logicalCluster": "cluster-1", "identityPoolId": "pool-1"}
    check_connection(connection)
    check_connection(connection)
    assert provider.forms == [{"grant_type": ["client_credentials"], "scope": ["posts"]}]

    now = time.monotonic()
    monkeypatch.setattr(time, "monotonic", lambda: now + 0.9 * provider.lifetime)
    monkeypatch.setattr(provider, "outage", 503)
    assert tokens.token()
    monkeypatch.setattr(time, "monotonic", lambda: now + 1.1 * provider.lifetime)
    with pytest.raises(KafkaConnectionError, match="answered 503"):
        tokens.token()
    monkeypatch.setattr(provider, "outage", None)
    tokens.token()
    assert len(provider.forms) == 2


def test_msk_iam_reaches_the_library_and_signs_with_the_aws_credentials(secured, monkeypatch):
    # botocore is left no source but these variables, so nothing leaves this machine.
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "invented")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", MARK)
    with pytest.raises(SettingsError, match="set AWS_DEFAULT_REGION"):
        secured.connection(files.MSK_IAM)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
    connection = secured.connection(files.MSK_IAM)
    with pytest.raises(BrokerError, match=r"AWS_MSK_IAM.*offers other SASL mechanisms"):
        check_connection(connection)
    login = get_sasl_mechanism(connection.options["sasl_mechanism"])
    signed = json.loads(login(host="broker", **connection.settings()).auth_bytes())
    assert signed["x-amz-credential"].startswith("invented/")


def test_a_broker_too_old_for_transactions_is_named(secured):
    with pytest.raises(BrokerError, match="does not support transactions"):
        check_transactions(Connection(secured.admin, {"api_version": (0, 10, 2)}), "any")


def test_one_dead_bootstrap_server_does_not_matter(secured):
    connection = secured.connection(files.TLS, f"bootstrap.servers=127.0.0.1:{free_port()},$TLS")
    with closing(connection.admin()) as admin:
        assert admin.describe_cluster()["brokers"]


def test_an_absent_broker_is_temporary_and_retries_leak_nothing():
    connection, process = Connection(f"127.0.0.1:{free_port()}"), psutil.Process()
    threads, descriptors = threading.active_count(), process.num_fds()
    for _ in range(20):
        with pytest.raises(KafkaConnectionError, match="refused") as failure:
            connection.consumer()
        assert permanent(failure.value) is None
    assert threading.active_count() <= threads
    assert process.num_fds() < descriptors + 5
