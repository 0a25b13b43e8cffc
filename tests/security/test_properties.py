"""Reading `client.properties` and `--kafka-option`, without a broker."""

import random
import ssl
import string

import javaproperties
import pytest
from kafka import KafkaConsumer, KafkaProducer

from stream_sentiment.broker import property_names
from stream_sentiment.broker.properties import connection_from_settings
from stream_sentiment.errors import SettingsError

SECRET = "s3cr3t"
LOGIN = ["security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=me"]


def connect(*options, file=None, servers=None):
    return connection_from_settings(servers, file, options)


def written(tmp_path, text, name="client.properties"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def test_the_flag_wins_over_options_and_options_over_the_file(tmp_path):
    file = written(tmp_path, "\ufeffbootstrap.servers=a:1\r\nclient.id=file\r\nretries=7\r\n")
    assert connect().bootstrap_servers == "localhost:9092"
    assert connect(file=file).bootstrap_servers == "a:1"
    assert connect("bootstrap.servers=b:2, [::1]:3", file=file).bootstrap_servers == "b:2,[::1]:3"
    assert connect("bootstrap.servers=b:2", file=file, servers="c:3").bootstrap_servers == "c:3"
    assert connect("client_id=mine", file=file).options == {"client_id": "mine", "retries": 7}


def test_the_users_tuning_wins_over_the_products():
    settings = connect("session.timeout.ms=45000").settings(session_timeout_ms=1, group_id="g")
    assert (settings["session_timeout_ms"], settings["group_id"]) == (45000, "g")


def test_every_tuning_key_is_one_that_the_library_has():
    library = {*KafkaConsumer.DEFAULT_CONFIG, *KafkaProducer.DEFAULT_CONFIG}
    assert {key.replace(".", "_") for key in property_names.TUNING} <= library
    assert set(property_names.ALIASES.values()) <= property_names.KNOWN


def test_tls_verifies_by_default():
    context = connect("security.protocol=SSL").options["ssl_context"]
    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)
    assert context.minimum_version == ssl.TLSVersion.TLSv1_2


@pytest.mark.parametrize(
    "option",
    [
        "acks=1",
        "request.required.acks=0",
        "enable.auto.commit=true",
        "enable_auto_commit=True",
        "enable.idempotence=false",
        "isolation.level=read_uncommitted",
        "auto.offset.reset=latest",
        "check.crcs=false",
        "transactional.id=shared",
        "group.id=other",
        "retries=0",
        "max.in.flight.requests.per.connection=6",
        "enable.ssl.certificate.verification=false",
    ],
)
def test_what_would_break_the_guarantee_is_refused(option):
    with pytest.raises(SettingsError, match=r"can only be|cannot be set|must be a whole number"):
        connect(option)


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ([f"sasl.pasword={SECRET}"], "did you mean sasl.password"),
        ([f"interceptor.classes={SECRET}"], "interceptor.classes is not supported"),
        ([SECRET], "number 1 must have the form KEY=VALUE"),
        ([f"{SECRET}=="], "not a Kafka property"),
        ([f"session.timeout.ms={SECRET}"], "whole number"),
        ([f"sasl.password={SECRET}"], "needs security.protocol"),
        (["ssl.ca.location=ca.pem"], "needs security.protocol"),
        (["security.protocol=TLS"], "must be one of"),
        (LOGIN, "needs sasl.username and sasl.password"),
        ([*LOGIN, "sasl.mechanism=GSSAPI"], "sasl.mechanism must be one of"),
        ([*LOGIN, "sasl.mechanism=OAUTHBEARER"], "token.endpoint.url"),
        ([*LOGIN, "sasl.mechanism=AWS_MSK_IAM"], "SASL_SSL"),
        ([*LOGIN, "sasl.login.callback.handler.class=a.Custom"], "Java code"),
        ([*LOGIN, f'sasl.jaas.config=a.Module required password="{SECRET};'], "must have the form"),
        (['sasl.jaas.config=a.IAMLoginModule required awsRoleArn="a";'], "AWS_PROFILE"),
        ([*LOGIN, "sasl.password=${env:NOT_SET_ANYWHERE}"], "NOT_SET_ANYWHERE is not set"),
        ([*LOGIN, "sasl.password=${file:/absent}"], "cannot read /absent"),
        (["security.protocol=SSL", f"ssl.key.location=-----BEGIN {SECRET}"], "cannot read"),
        ([f"bootstrap.servers=me:{SECRET}@host:9092"], "HOST:PORT"),
        (["bootstrap.servers=host:99999"], "HOST:PORT"),
    ],
)
def test_a_mistake_gets_its_cure_and_no_secret_is_repeated(options, cure):
    with pytest.raises(SettingsError, match=cure) as refusal:
        connect(*options)
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize("secret", [SECRET, "correct_horse_battery"])
def test_a_broken_line_is_named_by_its_number_alone(tmp_path, secret):
    file = written(tmp_path, f"# a comment\nclient.id=a\\\n  b\nsasl.password=\n{secret}\n")
    with pytest.raises(SettingsError, match="line 5: not a Kafka property") as refusal:
        connect(file=file)
    assert secret not in str(refusal.value)


def test_a_jks_store_gets_the_command_that_converts_it(tmp_path):
    (tmp_path / "store.jks").write_bytes(b"\xfe\xed\xfe\xed\0\0\0\2")
    with pytest.raises(SettingsError, match=r"keytool -importkeystore -srckeystore .*store\.jks"):
        connect("security.protocol=SSL", f"ssl.truststore.location={tmp_path / 'store.jks'}")


def test_any_password_arrives_unchanged_by_every_route(tmp_path, monkeypatch):
    chance = random.Random(6)
    alphabet = string.punctuation * 2 + string.ascii_letters + " é密"
    for _ in range(100):
        password = f"<{''.join(chance.choices(alphabet, k=20))}>"
        quoted = password.replace("\\", "\\\\").replace('"', '\\"')
        jaas = f'a.PlainLoginModule required username="me" password="{quoted}";'
        bare = written(tmp_path, password + "\n", "bare")
        keyed = written(tmp_path, javaproperties.dumps({"sasl.jaas.config": jaas}), "keyed")
        monkeypatch.setenv("A_PASSWORD", password)
        connections = [connect(*LOGIN, file=keyed)] + [
            connect(*LOGIN, option)
            for option in (
                f"sasl.password={password}",
                "sasl.password=${env:A_PASSWORD}",
                f"sasl.password=${{file:{bare}}}",
                f"sasl.jaas.config={jaas}",
                f"sasl.jaas.config=${{file:{keyed}:sasl.jaas.config}}",
                f'sasl.jaas.config=a.Module required password="${{dir:{tmp_path}:bare}}";',
            )
        ]
        assert {each.options["sasl_plain_password"] for each in connections} == {password}
