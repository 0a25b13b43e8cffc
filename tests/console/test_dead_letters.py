"""Listing and replaying dead letters, read back with an independent client."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from click.testing import CliRunner

from stream_sentiment.broker import dead_letters
from stream_sentiment.broker.connection import Connection
from stream_sentiment.broker.writing import TopicWriter
from stream_sentiment.cli.main import cli
from stream_sentiment.console import replay
from stream_sentiment.errors import BrokerError
from tests.clients import administer, create_topic, produce, read_all


class Deployment:
    def __init__(self, kafka):
        self.kafka = kafka
        self.source = create_topic(kafka, partitions=2)
        self.topic = create_topic(kafka, partitions=2)

    def letter(self, value, reason="invalid_json", key=None, own=(), more=()):
        ours = dead_letters.notes(reason, "what was wrong", self.source, 1, 42)
        return {"key": key, "value": value, "headers": [*own, *ours, *more]}

    def bury(self, *letters):
        produce(self.kafka, self.topic, letters)

    def bury_numbers(self, count):
        self.bury(*(self.letter(b"%05d" % n, key=b"%d" % n) for n in range(count)))
        return [b"%05d" % n for n in range(count)]

    def run(self, *arguments):
        where = ["--bootstrap-servers", self.kafka, "--dead-letter-topic", self.topic]
        result = CliRunner().invoke(cli, ["dead-letters", *arguments, *where])
        assert result.exit_code == 0, result.output
        return result

    def replay(self):
        return replay.replay(Connection(self.kafka), self.topic, frozenset())

    def replayed(self, at_least):
        return sorted(message.value() for message in read_all(self.kafka, self.source, at_least))


@pytest.fixture
def dead(kafka):
    return Deployment(kafka)


def test_a_record_goes_back_as_it_was_and_only_once(dead, kafka):
    own = [("trace", b"\xff"), ("null", None), (dead_letters.REASON, b"its own")]
    dead.bury(
        dead.letter(b"\xff{", key=b"k", own=own),
        dead.letter(b"half", more=[(dead_letters.TRUNCATED, b"9999999")]),
        b"somebody else's record",
    )
    first = dead.run("replay").stdout
    assert "Replayed 1 dead letter." in first
    assert "1 cut to fit" in first
    assert "1 not written by a worker" in first
    assert "Replayed 0 dead letters.\nNot sent: 1 replayed before." in dead.run("replay").stdout
    (message,) = read_all(kafka, dead.source, 1)
    assert (message.key(), message.value(), message.headers()) == (b"k", b"\xff{", own)


def test_replaying_one_reason_leaves_the_others_waiting(dead):
    dead.bury(*(dead.letter(r.encode(), r, key=b"same") for r in ("a", "b", "a", "b")))
    dead.run("replay", "--reason", "b")
    listed = [json.loads(line) for line in dead.run("list", "--json").stdout.splitlines()]
    assert [entry["state"] for entry in listed] == ["waiting", "replayed"] * 2
    assert "Replayed 2" in dead.run("replay").stdout
    assert dead.replayed(4) == [b"a", b"a", b"b", b"b"]


def test_the_list_shows_text_only_on_request_and_harmlessly(dead):
    assert "none" in dead.run("list").stderr
    dead.bury(dead.letter(b"secret \x1b[2J \xff"))
    plain = dead.run("list")
    assert f"{dead.source}:1:42" in plain.stdout
    assert "1 invalid_json (waiting)" in plain.stderr
    assert "secret" not in plain.output + dead.run("list", "--json").output
    assert r"secret \x1b[2J \xff" in dead.run("list", "--include-text").stdout


@pytest.mark.parametrize("committed", [False, True])
def test_a_crash_on_either_side_of_a_commit_repeats_nothing(dead, monkeypatch, committed):
    values = dead.bury_numbers(50)
    commit, calls = TopicWriter.commit, []

    def crash_in_the_second(writer):
        calls.append(writer)
        writer.flush()
        if len(calls) == 1 or committed:
            commit(writer)
        if len(calls) == 2:
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(replay, "LETTERS_A_TRANSACTION", 10)
        patch.setattr(TopicWriter, "commit", crash_in_the_second)
        # A killed process does not abort its transaction.
        patch.setattr(TopicWriter, "close", lambda _: None)
        dead.replay()
    found = dead.replay()
    calls[0].close()
    assert found["replayed"] > 0 < found["waiting"]
    assert dead.replayed(50) == values


@pytest.mark.parametrize("step", ["begin", "commit"])
def test_a_second_replay_stops_the_first(dead, monkeypatch, step):
    values = dead.bury_numbers(20)
    original = getattr(TopicWriter, step)

    def overtaken(writer):
        monkeypatch.undo()
        writer.flush()
        assert dead.replay()["waiting"] == 20
        original(writer)

    monkeypatch.setattr(TopicWriter, step, overtaken)
    with pytest.raises(BrokerError, match="when another one starts"):
        dead.replay()
    assert dead.replayed(20) == values


def test_replays_that_race_send_each_record_once(dead, monkeypatch):
    monkeypatch.setattr(replay, "LETTERS_A_TRANSACTION", 20)
    values = dead.bury_numbers(200)

    def attempt(_):
        with suppress(BrokerError):
            dead.replay()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(attempt, range(3)))
    dead.replay()
    assert dead.replayed(200) == values


def test_a_topic_made_anew_is_not_taken_for_replayed(dead, kafka):
    dead.bury(dead.letter(b"old") | {"partition": 0})
    dead.replay()
    administer(kafka, "delete_topics", [dead.topic])
    create_topic(kafka, dead.topic, 2)
    dead.bury(dead.letter(b"new") | {"partition": 0})
    dead.replay()
    assert dead.replayed(2) == [b"new", b"old"]
