import tempfile
from pathlib import Path

import pytest

from tests.clients import unique
from tests.store.seaweed import BUCKET, seaweed


@pytest.fixture(scope="session")
def s3_environment():
    # pytest's own folders have names too long for the server's Unix sockets.
    with tempfile.TemporaryDirectory() as folder, seaweed(Path(folder)) as environment:
        yield environment


@pytest.fixture(params=["folder", "s3"])
def url(request, tmp_path, monkeypatch):
    """A place with no store in it yet."""
    if request.param == "folder":
        return str(tmp_path / "store")
    for name, value in request.getfixturevalue("s3_environment").items():
        monkeypatch.setenv(name, value)
    return f"s3://{BUCKET}/{unique('store')}"
