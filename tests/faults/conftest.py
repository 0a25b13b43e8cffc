import math

import pytest

from tests.faults.deployment import Deployment
from tests.faults.stage import QUICK_WORKER, staged
from tests.needs import started


@pytest.fixture(scope="module")
def stage():
    with staged(start=started) as one_broker:
        yield one_broker


@pytest.fixture
def deploy(stage):
    """Makes a deployment with one partition, and afterwards puts the proxy back in order."""

    def make(*arguments, exactly_once=True):
        arguments = [*QUICK_WORKER, *arguments]
        return Deployment(stage.cluster.bootstrap, stage.direct, arguments, exactly_once, 1)

    yield make
    stage.proxy.on_request = lambda link, api_key: None
    stage.proxy.bytes_per_second = math.inf
