"""`watch` against a recount of the records that it was given."""

import csv
import io
import json
import random
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from rich.console import Console

from stream_sentiment.cli.main import cli
from stream_sentiment.console import board
from stream_sentiment.console.view import draw
from stream_sentiment.console.windows import (
    COUNT,
    HISTOGRAM,
    LABEL_COUNTS,
    SCORE_SUM,
    WIDTH,
    Window,
)
from tests.clients import create_topic, produce, unique

MINUTE = 60_000
NOW = int(time.time()) // 60 * MINUTE
LABELS = ("negative", "neutral", "positive")


def distribution(start=NOW, tag=None, label="positive", count=1, **changes):
    score = (LABELS.index(label) - 1) / 2
    histogram = [count * (index == int(score * 10 + 10)) for index in range(20)]
    record = {"type": "distribution", "window_start": start, "window_ms": MINUTE, "tag": tag}
    record |= {"model": "lr-0", "count": count, "score_sum": score * count, "histogram": histogram}
    record["labels"] = {each: count * (each == label) for each in LABELS}
    return json.dumps(record | changes).encode()


@pytest.fixture
def watch(kafka):
    topic = create_topic(kafka, partitions=3)
    where = ["--bootstrap-servers", kafka, "--distribution-topic", topic]

    def watch(records, *arguments, code=0):
        produce(kafka, topic, records)
        result = CliRunner().invoke(cli, ["watch", *where, *arguments])
        assert result.exit_code == code, result.output
        return result

    watch.where, watch.topic = where, topic
    return watch


def windows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_merged_windows_equal_a_recount_among_results_and_rubbish(watch):
    rng = random.Random(1)
    parts = [
        (NOW - rng.randrange(9) * MINUTE, rng.choice([None, "a", "é"]), rng.choice(LABELS), n + 1)
        for n in range(2000)
    ]
    results = [b'{"type":"result","id":"1"}', {"key": b"1", "value": None}] * 500
    rubbish = [b"", b"{", b"\xff", distribution(histogram=[1]), distribution(start=10**18)]
    records = [distribution(*part) for part in parts] + results + rubbish
    rng.shuffle(records)
    result = watch(records, "--json")

    expected = Counter()
    for start, tag, label, count in parts:
        expected[start, tag, label] += count
    merged = windows(result)
    assert len(merged) == 27
    assert [w["window_start"] for w in merged] == sorted(w["window_start"] for w in merged)
    for window in merged:
        counts = [expected[window["window_start"], window["tag"], label] for label in LABELS]
        assert list(window["labels"].values()) == window["histogram"][5::5] == counts
        assert window["count"] == sum(counts)
        assert window["score_sum"] == (counts[2] - counts[0]) / 2
    assert result.stderr == "Left out 5 records that are not distributions.\n"


def test_since_goes_by_the_posts_dates_and_says_what_it_left_out(watch):
    long_ago = NOW - 180 * MINUTE
    records = [
        distribution(),
        distribution(long_ago, count=7),
        distribution(NOW + 10**6 * MINUTE, count=3),
        {"value": distribution(long_ago, count=100), "timestamp": long_ago},
    ]
    recent = watch(records, "--json", "--since", "1h")
    assert [w["count"] for w in windows(recent)] == [1]
    assert "Left out 7 posts" in recent.stderr
    assert "Left out 3 posts dated in the future" in recent.stderr
    assert [w["count"] for w in windows(watch([], "--json", "--since", "all"))] == [107, 1, 3]
    assert [w["count"] for w in windows(watch([], "--json", "--since", "4h"))] == [107, 1]
    assert len(windows(watch([], "--json", "--since", "2020-01-01"))) == 2
    assert "all posts    111" in watch([], "--since", "all").stdout


def test_csv_merges_hours_and_keeps_tags_as_text(watch):
    hour = 1_700_002_800_000
    records = [distribution(hour + minute * MINUTE, "=1+1\x1b") for minute in range(61)]
    rows = list(csv.DictReader(io.StringIO(watch(records, "--csv", "--every", "1h").stdout)))
    assert [(r["window_start"], r["tag"], r["count"], r["mean_score"]) for r in rows] == [
        ("2023-11-14T23:00:00Z", r"'=1+1\x1b", "60", "0.5"),
        ("2023-11-15T00:00:00Z", r"'=1+1\x1b", "1", "0.5"),
    ]
    assert "multiple of" in watch([], "--csv", "--every", "90s", code=2).stderr


def test_without_a_terminal_the_view_is_printed_once_as_plain_text(watch):
    assert "No posts" in watch([]).stdout
    tag = "[red]\x1b[2J"
    records = [distribution(count=3), distribution(label="negative"), distribution(tag=tag)]
    _, everything, tagged, _ = watch(records).stdout.splitlines()
    assert everything.split()[:7] == ["all", "posts", "4", "25%", "0%", "75%", "+0.25"]
    assert tagged.startswith(r"[red]\x1b[2J")
    assert "all posts" not in watch([], "--tag", tag).stdout


def test_following_prints_a_window_again_when_it_grows(watch, kafka):
    produce(kafka, watch.topic, [distribution(), distribution(tag="quiet")])
    command = [sys.executable, "-m", "stream_sentiment", "watch", "--json", "--follow"]
    with subprocess.Popen([*command, *watch.where], stdout=subprocess.PIPE) as process:
        try:
            first = [json.loads(process.stdout.readline()) for _ in range(2)]
            produce(kafka, watch.topic, [distribution(count=4)])
            grown = json.loads(process.stdout.readline())
        finally:
            process.terminate()
    assert [(w["tag"], w["count"]) for w in (*first, grown)] == [(None, 1), ("quiet", 1), (None, 5)]


def test_a_missing_topic_is_named(watch):
    assert "never-made" in watch([], "--distribution-topic", "never-made", code=5).stderr


def test_following_waits_for_the_first_worker(kafka):
    topic = unique()
    command = [sys.executable, "-m", "stream_sentiment", "watch", "--json", "--follow"]
    command += ["--bootstrap-servers", kafka, "--distribution-topic", topic]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.readline().startswith(b"Waiting")
            produce(kafka, create_topic(kafka, topic), [distribution(count=3)])
            assert json.loads(process.stdout.readline())["count"] == 3
        finally:
            process.terminate()


def one_post(score=0.5):
    totals = np.zeros(WIDTH)
    totals[[COUNT, LABEL_COUNTS.start, HISTOGRAM.start]] = 1
    totals[SCORE_SUM] = score
    return totals


def rendered(totals, width, rows=None):
    console = Console(width=width, file=io.StringIO())
    console.print(draw(totals, width, rows))
    return console.file.getvalue().splitlines()


def test_the_board_stays_small_and_loses_no_post():
    rng, totals = random.Random(2), board.Board()
    for _ in range(20_000):
        start, tag = rng.randrange(10**6) * MINUTE, f"tag{rng.randrange(5000)}"
        totals.add({Window(start, MINUTE, name): one_post() for name in (None, tag)})
    assert len(totals.starts) <= board.MAX_STEPS
    assert len(totals.tags) <= board.MAX_TAGS + 1
    assert sum(step[COUNT] for steps in totals.tags.values() for step in steps.values()) == 40_000
    assert "more tags" in rendered(totals, 80, 5)[-2]
    last = max(totals.starts)
    totals.forget_before(last + MINUTE)
    assert totals.starts == {last}
    totals.forget_before(last + totals.step_ms)
    assert not totals.tags


@pytest.mark.parametrize("width", [80, 110, 200])
def test_the_trend_rises_with_the_mean_and_nothing_is_cut(width):
    totals = board.Board()
    for step in (0, 1, 2, 4):
        totals.add({Window(step * MINUTE, MINUTE, None): one_post(step / 4 - 0.5) * 10**7})
    lines = rendered(totals, width)
    assert "40,000,000" in lines[1]
    assert "▁▂▄ ▇" in lines[1]
    assert "…" not in "".join(lines)
