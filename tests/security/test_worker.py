"""The real worker on the secured broker, and what it says when refused."""

import pytest

from stream_sentiment.broker.connection import Connection
from stream_sentiment.console.replay import replay
from stream_sentiment.errors import BrokerError
from tests.clients import create_topic, produce, read_all
from tests.needs import started
from tests.processes import START_SECONDS, worker
from tests.security import client_files as files
from tests.security.workers import (
    POSTS,
    UNKNOWN_CA,
    WRONG_PASSWORD,
    cluster_without_transactions,
    last_words,
    worker_with,
)


@pytest.mark.parametrize("name", ["MUTUAL_STORES", "SCRAM_WITH_STORE", "OAUTH_JAVA"])
def test_a_worker_runs_from_the_file_alone(secured, name):
    with worker_with(secured, getattr(files, name)) as (service, topics):
        service.wait_until(lambda: service.metric("records_total") == len(POSTS), START_SECONDS)
    for suffix in ("", ".distributions", ".dead-letters"):
        assert len(read_all(secured.admin, topics["output"] + suffix, at_least=1)) == 1


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (WRONG_PASSWORD, "refused the login: check the user name and password"),
        (UNKNOWN_CA, "certificate is not trusted"),
    ],
    ids=["password", "CA"],
)
def test_a_refused_connection_ends_the_worker_before_it_compiles(secured, option, words):
    with worker_with(secured, files.PLAIN_JAVA, option) as (service, _):
        assert words in last_words(service)
        assert "compiles" not in service.log


def test_a_cluster_without_transactions_is_named_and_the_cure_works():
    with started(cluster_without_transactions()) as cluster:
        source = create_topic(cluster.bootstrap)
        produce(cluster.bootstrap, source, POSTS)
        with (
            worker(cluster.bootstrap, source, "a") as refused,
            worker(cluster.bootstrap, source, "b", "--delivery=at-least-once") as cured,
        ):
            with pytest.raises(BrokerError, match="offers no transactions"):
                replay(Connection(cluster.bootstrap), source, frozenset())
            assert "offers no transactions" in last_words(refused)
            assert "--delivery at-least-once" in refused.log.splitlines()[-1]
            cured.wait_until(lambda: cured.metric("records_total") == len(POSTS), START_SECONDS)
