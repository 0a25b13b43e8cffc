"""What a test does when this machine lacks something that it needs."""

import contextlib
import os

import pytest

from tests.cluster import KafkaUnavailable


def missing(reason):
    """Skips the test. In CI it fails instead, so that a green run means that all of them ran."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason} (with $CI set, this is not skipped)", pytrace=False)
    pytest.skip(reason)


@contextlib.contextmanager
def started(cluster):
    """Runs a `Cluster`, or says what is missing for it."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(cluster)
        except KafkaUnavailable as lack:
            missing(str(lack))
        yield cluster
