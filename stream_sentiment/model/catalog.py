"""Finds the model that a user names."""

from functools import cache
from pathlib import Path

from stream_sentiment.errors import ModelError
from stream_sentiment.model.file import load
from stream_sentiment.model.table import Model

BUNDLED = ("lr", "nb")
BUNDLED_FOLDER = Path(__file__).parent / "bundled"


@cache
def _bundled(name: str) -> Model:
    return load(BUNDLED_FOLDER / f"{name}.npz")


def resolve(name: str = "lr", store: str | None = None) -> Model:
    """A bundled model, else a model file, else a version in `store`."""
    if name in BUNDLED:
        return _bundled(name)
    if name and Path(name).exists():
        return load(name)
    if store is None:
        raise ModelError(
            f"there is no model {name!r}: give {' or '.join(BUNDLED)}, the path of a model file, "
            "or a version together with its store"
        )
    # Imported here: fsspec is slow to load, and most runs have no store.
    from stream_sentiment.model.store import Store

    return Store.open(store).load(name)
