"""`format-1/` is a store that the first release wrote. Every later one must open it."""

import shutil
from pathlib import Path

import msgspec
import pytest
import zstandard

from stream_sentiment.columns import Column
from stream_sentiment.errors import ModelError
from stream_sentiment.model.store import Store
from stream_sentiment.model.table import NEGATIVE, POSITIVE
from stream_sentiment.trainer.ledger import LedgerFiles
from stream_sentiment.trainer.sources import Collector, Sources

BASE, ADAPTED = "lr-739556d9", "lr-c7feb8eb"


@pytest.fixture
def store(tmp_path):
    return Store.open(str(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "copy")))


def test_its_models_score_and_roll_back(store):
    model = store.promoted()
    scores = model.score(Column.of_texts(["awful", "lovely"])).probabilities
    assert (model.name, scores.argmax(axis=1).tolist()) == (ADAPTED, [NEGATIVE, POSITIVE])
    assert store.index().version(ADAPTED).base == BASE
    assert store.rollback().promoted == BASE
    actions = [event.action for event in store.index().history]
    assert actions == ["added", "promoted", "waiting", "promoted", "rolled back"]


def test_its_labels_are_in_force(store):
    labels = Collector(Sources(), store, print).collect()
    assert labels.data.texts == ["mulp soup", "zingo tea"]
    assert labels.data.labels.tolist() == [NEGATIVE, POSITIVE]
    assert labels.samples == ["correction", "random"]
    _, ledger = LedgerFiles(store).read()
    assert list(ledger.positions.values()) == [{0: 4}]
    assert ledger.posts_by_key == {"k2": "2"}


def test_labels_in_a_newer_format_are_refused(store):
    newer = zstandard.compress(msgspec.msgpack.encode({"format": 2, "entries": []}))
    store.files.create("labels/0000000002.msgpack.zst", newer)
    with pytest.raises(ModelError, match=r"has format 2.*upgrade"):
        LedgerFiles(store).read()
