"""`feed FILE`, on Apache Kafka."""

import json

from click.testing import CliRunner

from stream_sentiment.cli.main import cli
from stream_sentiment.console import feed_file
from tests.clients import create_topic, read_all, unique


def feed(kafka, *arguments, input, code=0):
    command = ["feed", "-", "--bootstrap-servers", kafka, *arguments]
    result = CliRunner().invoke(cli, command, input=input, catch_exceptions=False)
    assert result.exit_code == code, result.stderr
    return result.stderr


def test_lines_arrive_unchanged_over_all_partitions(kafka):
    topic = create_topic(kafka, partitions=3)
    lines = [b'{"id": %d, "text": "caf\xc3\xa9"}' % n for n in range(5000)] + [b'{"text": "\xff']
    content = b"\n".join([*lines, b"x" * (2 << 20)])
    said = feed(kafka, "--input-topic", topic, input=content)
    records = read_all(kafka, topic)
    assert sorted(record.value() for record in records) == sorted(lines)
    assert {record.partition() for record in records} == {0, 1, 2}
    assert "left out 1 row too large for Kafka (line 5002)" in said
    assert "Sent 5,001 records" in said


def test_a_table_becomes_posts_on_a_new_topic_at_the_given_rate(kafka, monkeypatch):
    pauses, topic = [], unique()
    clock = {"sleep": pauses.append, "monotonic": lambda: sum(pauses)}
    monkeypatch.setattr(feed_file, "time", type("Clock", (), clock))
    feed(kafka, "--input-topic", topic, "--rate", "2", input="ID;Review;email\n7;good;a\n;bad;b\n")
    posts = sorted(record.value() for record in read_all(kafka, topic))
    assert posts == [b'{"id":"7","text":"good"}', b'{"text":"bad"}']
    assert pauses == [0, 0.5]


def test_labels_go_to_the_labels_topic_as_words(kafka):
    output = unique()
    content = "id,text,label,sample\n7,good,1,\n8,bad,0,Correction\n"
    feed(kafka, "--labels", "--output-topic", output, input=content)
    found = {r.key(): json.loads(r.value()) for r in read_all(kafka, f"{output}.labels")}
    assert found == {
        b"7": {"id": "7", "text": "good", "label": "positive", "sample": "random"},
        b"8": {"id": "8", "text": "bad", "label": "negative", "sample": "correction"},
    }


def test_a_field_named_for_the_worker_does_not_stop_json(kafka):
    topic, line = unique(), b'{"review": {"body": "good"}}'
    said = feed(kafka, "--input-topic", topic, "--text-field", "review.body", input=line)
    assert [record.value() for record in read_all(kafka, topic)] == [line]
    assert "sent as it is" in said


def test_an_empty_file_is_an_error(kafka):
    assert "is empty" in feed(kafka, "--input-topic", unique(), input="", code=3)
