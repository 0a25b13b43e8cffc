"""The real worker on the secured broker: what it needs, and what it says when refused."""

import contextlib

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from stream_sentiment.errors import BrokerError
from tests.clients import administer, create_topic, produce, read_all, unique
from tests.cluster import Cluster
from tests.needs import started
from tests.processes import START_SECONDS, Service, worker
from tests.security import client_files as files
from tests.security.secured import MARK

POSTS = [b"what a lovely day", b'{"text":']


@contextlib.contextmanager
def worker_with(secured, file, *options, topics=None):
    source, output = topics or (create_topic(secured.admin), unique())
    produce(secured.admin, source, POSTS)
    arguments = ["--input-topic", source, "--output-topic", output, "--log-level", "debug"]
    arguments += ["--kafka-config", secured.file(file)]
    arguments += [f"--kafka-option={secured.fill(option)}" for option in options]
    with Service("worker", *arguments) as service:
        yield service, output
        assert MARK not in service.log + service.get("/metrics")[1]


def assert_works(secured, service, output):
    service.wait_until(lambda: service.metric("records_total") == len(POSTS), START_SECONDS)
    for topic in (output, f"{output}.distributions", f"{output}.dead-letters"):
        assert len(read_all(secured.admin, topic, at_least=1)) == 1


def last_words(service):
    """The line with which a refused worker ends. A first run also compiles its code."""
    assert service.wait(START_SECONDS) == BrokerError.exit_code, service.log
    return service.log.splitlines()[-1]


def grant(secured, user, output, source, lacking=None):
    """The least ACLs, as docs/security.md lists them."""
    group = f"stream-sentiment.{output}"
    literal, prefixed = ResourcePatternType.LITERAL, ResourcePatternType.PREFIXED
    rights = {
        "input": (ResourceType.TOPIC, source, literal, AclOperation.READ),
        "outputs": (ResourceType.TOPIC, output, prefixed, AclOperation.WRITE),
        "group": (ResourceType.GROUP, group, literal, AclOperation.READ),
        "transactions": (ResourceType.TRANSACTIONAL_ID, group, prefixed, AclOperation.WRITE),
    }
    bindings = [
        AclBinding(kind, name, pattern, f"User:{user}", "*", operation, AclPermissionType.ALLOW)
        for right, (kind, name, pattern, operation) in rights.items()
        if right != lacking
    ]
    administer(secured.admin, "create_acls", bindings)


def limited_worker(secured, lacking=None):
    user, source, output = next(secured.limited_users), create_topic(secured.admin), unique()
    for suffix in ("", ".distributions", ".dead-letters"):
        create_topic(secured.admin, output + suffix)
    grant(secured, user, output, source, lacking)
    return worker_with(secured, files.PLAIN_JAVA, f"sasl.username={user}", topics=(source, output))


@pytest.mark.parametrize("name", ["MUTUAL_STORES", "SCRAM_WITH_STORE", "OAUTH_JAVA"])
def test_a_worker_runs_from_the_file_alone(secured, name):
    with worker_with(secured, getattr(files, name)) as (service, output):
        assert_works(secured, service, output)


def test_the_least_acls_are_enough_and_losing_one_stops_the_worker(secured):
    with limited_worker(secured) as (service, output):
        assert_works(secured, service, output)
        any_kind = ResourcePatternType.ANY, None, None, AclOperation.ANY, AclPermissionType.ANY
        administer(
            secured.admin, "delete_acls", [AclBindingFilter(ResourceType.TOPIC, output, *any_kind)]
        )
        source = service.process.args[service.process.args.index("--input-topic") + 1]
        produce(secured.admin, source, POSTS)
        assert f"an ACL is missing for topic {output}" in last_words(service)


@pytest.mark.parametrize(
    ("lacking", "words"),
    [
        ("input", "an ACL is missing for topic topic-"),
        ("outputs", "an ACL is missing for topic topic-"),
        ("group", "an ACL is missing for group stream-sentiment."),
        ("transactions", "an ACL is missing for transactional id stream-sentiment."),
    ],
)
def test_each_of_the_least_acls_is_needed(secured, lacking, words):
    with limited_worker(secured, lacking) as (service, _):
        assert words in last_words(service)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (f"sasl.password=wrong-{MARK}", "refused the login: check the user name and password"),
        ("ssl.truststore.location=$folder/other-ca.pem", "certificate is not trusted"),
    ],
    ids=["password", "CA"],
)
def test_a_refused_connection_ends_the_worker(secured, option, words):
    with worker_with(secured, files.PLAIN_JAVA, option) as (service, _):
        assert words in last_words(service)


def test_a_cluster_without_transactions_is_named_and_the_cure_works():
    """Kafka's own default of three copies leaves a lone broker with no transaction log."""
    with started(Cluster(1, {"transaction.state.log.replication.factor": 3})) as cluster:
        source = create_topic(cluster.bootstrap)
        produce(cluster.bootstrap, source, POSTS)
        with (
            worker(cluster.bootstrap, source, "a") as refused,
            worker(cluster.bootstrap, source, "b", "--delivery=at-least-once") as cured,
        ):
            assert "offers no transactions" in last_words(refused)
            assert "--delivery at-least-once" in refused.log.splitlines()[-1]
            cured.wait_until(lambda: cured.metric("records_total") == len(POSTS))
