"""What the trainer makes of the labels topic, on real Kafka."""

import json
from collections import Counter

import pytest
from confluent_kafka import TopicPartition

from stream_sentiment.broker.connection import Connection
from stream_sentiment.errors import ModelError
from stream_sentiment.model.table import LABELS
from stream_sentiment.trainer.ledger import LedgerFiles
from stream_sentiment.trainer.messages import REASONS
from stream_sentiment.trainer.sources import Collector, Sources
from tests.clients import administer, create_topic, produce, unique, wait_until


def label(text, label, key=None, partition=0, timestamp=0, **fields):
    value = json.dumps({"text": text, "label": label, **fields})
    return {"value": value, "key": key, "partition": partition, "timestamp": timestamp}


def tombstone(key):
    return {"value": None, "key": key, "partition": 0}


class Reader:
    """A newly started trainer's labels."""

    def __init__(self, kafka, topic, store, **sources):
        self.broken = Counter()
        sources = Sources(kafka and Connection(kafka), topic, **sources)
        self.collector = Collector(sources, store, lambda why, n: self.broken.update({why: n}))

    def __call__(self):
        found = self.collector.collect()
        names = [LABELS[label] for label in found.data.labels]
        return list(zip(found.data.texts, names, found.samples, strict=True))


def test_the_latest_label_wins_and_a_tombstone_withdraws_it(kafka, store, tmp_path):
    topic = create_topic(kafka, partitions=2)
    now = 1_700_000_000_000
    file = tmp_path / "labels.csv"
    rows = ["f1,overruled,negative", "f2,withdrawn,negative", ",no id,negative"]
    file.write_text("\n".join(["id,text,label", *rows, "7,kept,neutral", "7,same id,neutral"]))
    records = [
        label("by id", "negative", id=1, timestamp=now + 5),
        label("by id", "POS", id="1", sample="random", timestamp=now),
        label("by text", "negative"),
        label("by text", "neutral", sample="uncertain"),
        label("by key", "negative", key="k"),
        label("by key, edited", "positive", key="k"),
        label("two partitions", "positive", id=2, timestamp=now + 5),
        label("two partitions", "negative", id=2, timestamp=now, partition=1),
        label("gone", "negative", id="g"),
        tombstone("g"),
        label("gone too", "negative", id="h", key="another key"),
        tombstone("another key"),
        tombstone("back"),
        label("back", "neutral", key="back"),
        label("overruled", "positive", id="f1"),
        label("no id", "positive", id="n"),
        tombstone("f2"),
    ]
    produce(kafka, topic, records)
    assert Reader(kafka, topic, store, files=(str(file),))() == [
        ("back", "neutral", "correction"),
        ("by id", "positive", "random"),
        ("by key, edited", "positive", "correction"),
        ("by text", "neutral", "uncertain"),
        ("kept", "neutral", "random"),
        ("no id", "positive", "correction"),
        ("overruled", "positive", "correction"),
        ("same id", "neutral", "random"),
        ("two partitions", "positive", "correction"),
    ]


def test_broken_labels_are_counted_once_and_reported_without_their_text(kafka, store, caplog):
    topic = create_topic(kafka)
    broken = [
        b"secret {",
        b"[" * 100_000,
        b'{"text": "secret \xff", "label": "neutral"}',
        label(" ", "neutral"),
        label("secret" * 20_000, "neutral"),
        label("secret", None),
        label("secret", 1),
        label("secret", "neutral", sample="guess"),
        tombstone(None),
    ]
    produce(kafka, topic, [label("good", "neutral"), *broken])
    reader = Reader(kafka, topic, store)
    assert reader() == reader() == [("good", "neutral", "correction")]
    assert reader.broken == dict.fromkeys(REASONS, 1) | {"malformed": 3}
    assert "3 broken labels (malformed); the first is at partition:offset 0:1" in caplog.text
    assert "secret" not in caplog.text


def test_labels_outlive_retention_restarts_and_the_topic_itself(kafka, store):
    topic = unique()
    assert Reader(kafka, topic, store)() == []
    produce(kafka, topic, [label("a", "neutral")])
    Reader(kafka, topic, store)()
    administer(kafka, "delete_records", [TopicPartition(topic, 0, 1)])
    produce(kafka, topic, [label("b", "neutral")])
    assert [text for text, *_ in Reader(kafka, topic, store)()] == ["a", "b"]

    administer(kafka, "delete_topics", [topic])
    create_topic(kafka, topic)
    produce(kafka, topic, [label(text, "neutral") for text in "cde"])
    wait_until(lambda: len(Reader(kafka, topic, store)()) == 5, 10)
    # The option also covers what was read before it was given.
    offline = Reader(None, topic, store, topic_sample="random")
    assert offline() == [(text, "neutral", "random") for text in "abcde"]


def test_a_trainer_that_loses_the_race_to_save_loses_no_label(kafka, store, monkeypatch):
    topic = create_topic(kafka)
    slow, append = Reader(kafka, topic, store), LedgerFiles.append

    def overtaken(*arguments):
        monkeypatch.undo()
        Reader(kafka, topic, store)()
        produce(kafka, topic, [label("b", "neutral")])
        return append(*arguments)

    produce(kafka, topic, [label("a", "neutral"), b"broken"])
    monkeypatch.setattr(LedgerFiles, "append", overtaken)
    assert len(slow()) == len(Reader(None, topic, store)()) == 2
    assert not slow.broken


def test_saved_labels_are_private_and_damage_is_an_error(kafka, store, tmp_path):
    topic = create_topic(kafka)
    produce(kafka, topic, [label("a", "neutral")])
    Reader(kafka, topic, store)()
    (file,) = (tmp_path / "store" / "labels").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    file.write_bytes(file.read_bytes()[:-3])
    with pytest.raises(ModelError, match=f"{file.name} is damaged"):
        Reader(None, topic, store)()
