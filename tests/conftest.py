"""The fixtures that tests of several packages share."""

import os
from pathlib import Path

import pytest

from tests.cluster import Cluster
from tests.needs import started

# The cleaner looks often, so that a test of a compacted topic need not wait for it.
SHARED_BROKER = {"log.cleaner.backoff.ms": 500, "log.initial.task.delay.ms": 1000}


@pytest.fixture(scope="session")
def kafka():
    """The bootstrap address of a real broker that all tests share: use topics of your own."""
    if existing := os.environ.get("TEST_KAFKA_BOOTSTRAP"):
        yield existing
    else:
        with started(Cluster(properties=SHARED_BROKER)) as cluster:
            yield cluster.bootstrap


@pytest.fixture(scope="session")
def public_data():
    """The folder of public labelled data, which is not part of the project."""
    if not (folder := os.environ.get("SENTIMENT_DATA")):
        pytest.skip("needs the public labelled data: set $SENTIMENT_DATA to its folder")
    return Path(folder).resolve()
