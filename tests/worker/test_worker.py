"""The real worker on real Kafka, read back with confluent-kafka."""

import base64
import json
import random
import socket
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from confluent_kafka.admin import AdminClient

from stream_sentiment.cli.main import cli
from tests.clients import create_topic, produce, read_all, unique
from tests.cluster import free_port
from tests.processes import Service, worker

CASES = Path(__file__).parents[1] / "feeds" / "cases.jsonl"
TEXTS = ("I love the new acme kettle", "zenith lost my bag, awful", "The shop opens at nine")


def post(number, **fields):
    text = f"{TEXTS[number % 3]} {number}"
    return json.dumps(
        {"id": number, "text": text, "timestamp": 1_800_000_000_000} | fields
    ).encode()


def values(messages):
    return [json.loads(message.value()) for message in messages]


def notes(message):
    ours = [(name, value) for name, value in message.headers() if name.startswith("stream-")]
    return {name.removeprefix("stream-sentiment."): value.decode() for name, value in ours}


def settle(*workers, records):
    def done():
        return sum(each.metric("records_total") for each in workers) >= records

    workers[0].wait_until(done, 180, f"{records} outcomes")


@pytest.mark.parametrize("delivery", ["exactly-once", "at-least-once"])
def test_results_equal_classify_and_the_metrics_agree(kafka, tmp_path, delivery):
    source, target = create_topic(kafka, partitions=3), unique()
    posts = [post(number) for number in range(5000)]
    broken = {"key": b"k", "value": b'{"text": "cut', "headers": [("trace", b"7"), ("x", None)]}
    for part, codec in enumerate(["none", "gzip", "snappy", "lz4", "zstd"]):
        produce(kafka, source, posts[part::5], {"compression.type": codec})
    produce(kafka, source, [broken | {"partition": 2}, {"value": None}])
    (tmp_path / "posts.jsonl").write_bytes(b"\n".join(posts))
    printed = CliRunner().invoke(cli, ["classify", str(tmp_path / "posts.jsonl")]).stdout
    began_ms = time.time() * 1000

    with worker(kafka, source, target, "--delivery", delivery) as running:
        settle(running, records=5002)
        messages = read_all(kafka, target, 5000)
        results = values(messages)
        assert sorted(results, key=lambda r: int(r["id"])) == [
            *map(json.loads, printed.splitlines())
        ]
        assert all(m.key().decode() == r["id"] for m, r in zip(messages, results, strict=True))
        assert all(began_ms <= m.timestamp()[1] <= time.time() * 1000 for m in messages)
        assert {message.partition() for message in messages} == {0, 1, 2}

        for label, count in Counter(result["label"] for result in results).items():
            assert running.metric("posts_total", label=label, tag="") == count
        assert running.metric("records_total", outcome="scored") == 5000
        assert running.metric("records_total", reason="tombstone") == 1
        assert running.metric("records_total", reason="invalid_json") == 1
        assert running.metric("score_count") == 5000
        total = sum(result["score"] for result in results)
        assert 2 * running.metric("positivity_total") - 5000 == pytest.approx(total)
        assert running.metric("record_age_seconds_count") == 5002
        assert running.metric("model_info", model=results[0]["model"]) == 1
        assert running.get("/healthz") == running.get("/readyz") == (200, "ok\n")

        commits = running.metric("commits_total")
        time.sleep(1.2)
        assert running.metric("commits_total") == commits
        assert running.metric("lag_records") == 0
        assert "kettle" not in running.log + running.get("/metrics")[1]
        assert running.stop() == 0

    (letter,) = read_all(kafka, f"{target}.dead-letters", 1)
    assert (letter.key(), letter.value()) == (broken["key"], broken["value"])
    assert letter.headers()[:2] == broken["headers"]
    original = next(m for m in read_all(kafka, source) if m.value() == broken["value"])
    place = {"topic": source, "partition": "2", "offset": str(original.offset())}
    assert notes(letter).items() >= (place | {"reason": "invalid_json"}).items()
    admin = AdminClient({"bootstrap.servers": kafka})
    (group,) = admin.describe_consumer_groups([f"stream-sentiment.{target}"]).values()
    assert group.result(60).members == []


def test_every_feed_shape_in_a_shuffled_topic(kafka):
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    cases = random.Random(4).sample(cases * 3, 3 * len(cases))
    source, target = create_topic(kafka), unique()
    raw = [c["value"] if "value" in c else base64.b64decode(c["value_base64"]) for c in cases]
    produce(kafka, source, [{"value": value} for value in raw])

    with worker(kafka, source, target, "--include-text") as running:
        settle(running, records=len(cases))
        skipped = running.metric("records_total", outcome="skipped")

    outcomes = [case["expect"]["outcome"] for case in cases]
    messages = read_all(kafka, target, outcomes.count("scored"))
    results = values(message for message in messages if message.value())
    expected = [case["expect"] for case in cases if case["expect"]["outcome"] == "scored"]
    for result, expect in zip(results, expected, strict=True):
        assert (result | {"outcome": "scored"}).items() >= expect.items()
    dead = [offset for offset, outcome in enumerate(outcomes) if outcome == "dead-lettered"]
    letters = read_all(kafka, f"{target}.dead-letters", len(dead))
    assert [int(notes(letter)["offset"]) for letter in letters] == dead
    assert skipped == outcomes.count("skipped")


def summed(distributions):
    totals = Counter()
    for part in distributions:
        window = part["window_start"], part["tag"]
        figures = {"count": part["count"], "score": round(part["score_sum"] * 1e6)}
        for name, count in (figures | part["labels"] | dict(enumerate(part["histogram"]))).items():
            totals[*window, name] += count
    return totals


def test_three_workers_sum_to_a_recount_with_late_posts_and_a_quiet_spell(kafka):
    chance, source, target = random.Random(2), create_topic(kafka, partitions=6), unique()
    options = ["--track", "acme", "--track", "zenith", "--tag-field", "shop"]

    def posts(numbers):
        for number in numbers:
            when = 1_800_000_000_000 + number * 20 - chance.choice([0, 0, 90_000, 4_000_000])
            value = post(number, timestamp=when, shop=f"shop {number % 250}")
            yield {"value": value, "partition": number % 6}

    with ExitStack() as stack:
        workers = [stack.enter_context(worker(kafka, source, target, *options)) for _ in range(3)]
        workers[0].wait_until(
            lambda: all(w.get("/metrics")[1].count("lag_records{") == 2 for w in workers), 180
        )
        for wave in range(3):
            produce(kafka, source, posts(range(3000 * wave, 3000 * wave + 3000)))
            settle(*workers, records=3000 * wave + 3000)
            time.sleep(0.6)
        assert all(each.metric("records_total") == 3000 for each in workers)
        assert workers[0].metric("posts_total", tag="") == 3000
        # While they still run, so nothing can have waited for a later post or for the exit.
        where = ["--bootstrap-servers", kafka, "--output-topic", target]
        watched = CliRunner().invoke(cli, ["watch", "--json", *where]).stdout.splitlines()

    results = values(read_all(kafka, target, 9000))
    recount = Counter()
    for result in results:
        millionths = round(result["score"] * 1e6)
        for tag in [None, *result["tags"]]:
            window = result["timestamp"] // 60_000 * 60_000, tag
            recount.update([(*window, "count"), (*window, result["label"])])
            recount[*window, min((millionths + 10**6) // 10**5, 19)] += 1
            recount[*window, "score"] += millionths
    messages = read_all(kafka, f"{target}.distributions")
    assert len(results) == 9000
    assert summed(values(messages)) == recount
    assert summed(map(json.loads, watched)) == recount
    assert len(watched) == len({key[:2] for key in recount})
    assert len({message.key() for message in messages}) == len(messages)


def test_tags_past_the_limit_count_as_other_and_a_deletion_erases_in_order(kafka):
    source, target = create_topic(kafka), unique()
    tagged = [post(number, shop=f'"\x1b[2J\n{number}') for number in range(300)]
    deletion = b'{"delete": {"status": {"id_str": "5"}}}'
    produce(kafka, source, [*tagged, deletion, post(5)], {"linger.ms": 200})

    with worker(kafka, source, target, "--tag-field", "shop", "--include-text") as running:
        settle(running, records=302)
        assert running.metric("posts_total", tag="other") == 100
        assert "\x1b" not in running.get("/metrics")[1]

    messages = read_all(kafka, target, 302)
    assert [m.value() is None for m in messages if m.key() == b"5"] == [False, True, False]


def test_records_too_large_for_the_output_topics_do_not_stop_it(kafka):
    source, target = create_topic(kafka, config={"max.message.bytes": 3 << 20}), unique()
    create_topic(kafka, target, config={"max.message.bytes": 9000})
    create_topic(kafka, f"{target}.distributions", config={"max.message.bytes": 2000})
    large = [post(1, text="good " * 3000), post(2, shop="s" * 3000), post(3, padding="p" * 2**20)]
    records = [post(0), *large, *map(post, range(4, 200))]
    produce(kafka, source, records, {"message.max.bytes": 3 << 20})

    with worker(kafka, source, target, "--include-text", "--tag-field", "shop") as running:
        settle(running, records=200)

    assert [int(r["id"]) for r in values(read_all(kafka, target, 197))] == [0, *range(4, 200)]
    assert sum(part["count"] for part in values(read_all(kafka, f"{target}.distributions"))) == 197
    letters = {int(notes(m)["offset"]): m for m in read_all(kafka, f"{target}.dead-letters", 3)}
    reasons = {offset: notes(letter)["reason"] for offset, letter in letters.items()}
    assert reasons == {1: "result_too_large", 2: "result_too_large", 3: "too_large"}
    assert letters[1].value() == large[0]
    assert notes(letters[3])["truncated"] == str(len(large[2]))


def test_it_waits_for_its_topic_and_says_when_it_cannot_read_it(kafka):
    source, target = unique(), unique()

    with worker(kafka, source, target, "--log-format", "json") as running:
        running.wait_until(lambda: f"topic {source} does not exist" in running.log, 180)
        assert (running.get("/healthz")[0], running.get("/readyz")[0]) == (200, 503)
        create_topic(kafka, source)
        produce(kafka, source, [b'{"story": {"headline": "a private matter"}}'] * 50)
        running.wait_until(lambda: running.metric("input_unreadable") == 1)
        lines = [json.loads(line) for line in running.log.splitlines()]
        (error,) = (line["message"] for line in lines if line["level"] == "error")
        assert "story.headline" in error
        assert "--text-field" in error
        assert "private matter" not in running.log
        assert sum("does not exist" in line["message"] for line in lines) == 1

        produce(kafka, source, map(post, range(50)))
        running.wait_until(lambda: running.metric("input_unreadable") == 0)


def test_it_waits_for_a_broker_and_stops_when_told():
    address = f"127.0.0.1:{free_port()}"
    login = ["security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=me"]
    secret = [f"--kafka-option={each}" for each in [*login, "sasl.password=hunter2"]]

    with Service("worker", "--bootstrap-servers", address, *secret) as running:
        running.wait_until(lambda: f"cannot reach Kafka at {address}" in running.log, 180)
        assert running.get("/readyz")[0] == 503
        assert running.stop() == 0
        assert "group-id=stream-sentiment.sentiment" in running.log
        assert "hunter2" not in running.log


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--output-topic", "tweets"], 2, "give --input-topic a topic of its own"),
        (["--dead-letter-topic", "sentiment"], 2, "--dead-letter-topic"),
        (["--review-topic", "sentiment"], 2, "--review-topic"),
        (["--input-topic", "my tweets"], 2, "no topic name"),
        (["--metrics-address", "9108"], 2, "HOST:PORT"),
        (["--model", "nowhere"], 4, "no model 'nowhere'"),
        (["--store", "nowhere"], 4, "nowhere"),
        (["--store", "nowhere", "--model", "nb"], 4, "nowhere"),
    ],
)
def test_a_wrong_setting_is_one_line(options, code, message):
    nobody = ["--bootstrap-servers", f"127.0.0.1:{free_port()}", "--log-level", "error"]
    address = ["--metrics-address", "127.0.0.1:0"]
    result = CliRunner().invoke(cli, ["worker", *nobody, *address, *options])

    assert result.exit_code == code
    (line,) = result.stderr.splitlines()
    assert message in line


def test_a_busy_metrics_port_names_the_option():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        options = ["--bootstrap-servers", address, "--metrics-address", address]
        result = CliRunner().invoke(cli, ["worker", *options])

    assert result.exit_code == 2
    assert "--metrics-address" in result.stderr
