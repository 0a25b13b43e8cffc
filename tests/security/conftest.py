import pytest

from tests.security.secured import secured_broker


@pytest.fixture(scope="session")
def secured(tmp_path_factory):
    with secured_broker(tmp_path_factory.mktemp("secured")) as broker:
        yield broker
