import pytest

from stream_sentiment.model.store import Store
from tests.trainer import world


@pytest.fixture
def store(tmp_path):
    """A store that serves the small base model."""
    store = Store.create(str(tmp_path / "store"))
    store.add(world.base())
    store.promote(world.base().name)
    return store
