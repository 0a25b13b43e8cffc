"""Real workers on the secured broker."""

import contextlib

from stream_sentiment.errors import BrokerError
from tests.clients import create_topic, produce, unique
from tests.cluster import Cluster
from tests.processes import START_SECONDS, Service
from tests.security import client_files as files
from tests.security.rights import create_topics, user_with
from tests.security.secured import MARK

POSTS = [b"what a lovely day", b'{"text":']
WRONG_PASSWORD = f"sasl.password=wrong-{MARK}"
UNKNOWN_CA = "ssl.truststore.location=$folder/other-ca.pem"


def cluster_without_transactions():
    """Kafka's own default of three copies leaves a lone broker with no transaction log."""
    return Cluster(1, {"transaction.state.log.replication.factor": 3})


def arguments_for(secured, topics, file, *options):
    arguments = ["--input-topic", topics["input"], "--output-topic", topics["output"]]
    arguments += ["--kafka-config", str(secured.file(file))]
    return arguments + [f"--kafka-option={secured.fill(option)}" for option in options]


@contextlib.contextmanager
def worker_with(secured, file, *options, topics=None, flags=(), env=None):
    """Yields the worker, which has `POSTS` to read, and its topics. It must show no secret."""
    topics = topics or {"input": create_topic(secured.admin), "output": unique()}
    produce(secured.admin, topics["input"], POSTS)
    arguments = arguments_for(secured, topics, file, *options)
    with Service("worker", *arguments, *flags, "--log-level", "debug", env=env) as service:
        yield service, topics
        assert MARK not in service.log + service.get("/metrics")[1]


def limited_worker(secured, rights, topics=None, **how):
    topics = topics or create_topics(secured)
    login = user_with(secured, rights, topics)
    return worker_with(secured, files.PLAIN_JAVA, login, topics=topics, **how)


def last_words(service):
    """The line with which a refused worker ends. A first run also compiles its code."""
    assert service.wait(START_SECONDS) == BrokerError.exit_code, service.log
    return service.log.splitlines()[-1]
