import json

import pytest

from benchmarks import messages
from tests.pipeline.running import (
    BAD,
    CASES,
    GOOD,
    ORIGIN_ID,
    RECORD_TIME,
    batch,
    case_value,
    one,
    pipeline,
    run,
    summary,
)

EVENT = {"did": "did:plc:a", "time_us": 1470858003000000, "kind": "commit"}
COMMIT = {"collection": "app.bsky.feed.post", "rkey": "k", "record": {"text": GOOD}}
STATUS = {"uri": "https://social.example/1", "content": f"<p>{GOOD}</p>"}
V2_RETWEET = {"id": "2", "text": "RT cut", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
RETWEETS = [
    {"id_str": "2", "text": "RT cut", "retweeted_status": {"full_text": GOOD}},
    {"data": V2_RETWEET, "includes": {"tweets": [{"id": "1", "note_tweet": {"text": GOOD}}]}},
    {"uri": "https://social.example/2", "content": "", "reblog": STATUS},
    {"Id": 2, "Text": GOOD, "Retweet": True},
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    line = one(case_value(case))
    kind = "dead-lettered" if "error" in line else "skipped" if "skipped" in line else "scored"
    assert {name: (line | {"outcome": kind}).get(name) for name in case["expect"]} == case["expect"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        # Text, and what only looks like it
        (f"\ufeff{GOOD}\r\n", GOOD),
        (b"\xef\xbb\xbf" + json.dumps({"text": GOOD}).encode(), GOOD),
        *((text, text) for text in ('"Great" is the word', '"So good" and "so nice"', "nice")),
        *((text, text) for text in ("{hugs} to you", "{love} and {hugs}", "[1] good point", "100")),
        (json.dumps(json.dumps({"text": GOOD})), GOOD),
        ('"null"', "null"),
        ("null", "skipped tombstone"),
        ("", "skipped empty"),
        ({"text": " \n"}, "skipped empty"),
        ("{'text': 'good'}", "error invalid_json"),
        ('{"text":"good","user":{"id":1}', "error invalid_json"),
        ('{"text":"good"} and more', "error invalid_json"),
        ('{"text":"good\nday"}', "error invalid_json"),
        ('[{"text":"good"', "error invalid_json"),
        ("[1, 2,", "error invalid_json"),
        ('xt":"good","id":3}', "error invalid_json"),
        ("good :}", "good :}"),
        ("{", "error invalid_json"),
        ([{"text": GOOD}], "error no_text"),
        ({}, "error no_text"),
        ({"text": None}, "error text_not_a_string"),
        ({"text": [GOOD]}, "error text_not_a_string"),
        ({"text": 10**30}, "error text_not_a_string"),
        (b'{"text":"caf\xe9"}', "error not_utf8"),
        (b"caf\xe9 is good", "error not_utf8"),
        (b'\0\0\0\0\1"no json"here"', "error confluent_wire_format"),
        (b"\0\0\0\0\1", "error confluent_wire_format"),
        (b'\0\0\0\0\1"good"', "good"),
        # Half a pair, wherever it is, beside whole ones and escaped backslashes
        (r'{"text":"good \ude0d day"}', "good \ufffd day"),
        (r'{"text":"good \uD83D\u0041 \ud83d\ude0d \\ud83d"}', "good \ufffdA 😍 \\ud83d"),
        (r'{"text":"good","user":{"name":"\ud83d"}}', "good"),
        # Twitter and X
        ({"text": "fish &amp; chips"}, "fish &amp; chips"),
        ({"id_str": "1", "text": "good &amp;amp; nice"}, "good &amp; nice"),
        ({"data": {"text": "good &lt;3"}}, "good <3"),
        ({"data": V2_RETWEET}, "RT cut"),
        ({"data": {"text": GOOD}, "errors": [{"title": "partial"}]}, GOOD),
        ({"status_withheld": {"id": 1}}, "skipped not_a_post"),
        ({"disconnect": {"code": 4}}, "skipped not_a_post"),
        ({"headline": GOOD, "limit": 5, "errors": [], "delete": False}, "error no_text"),
        # Bluesky
        (EVENT | {"commit": COMMIT | {"operation": "update"}}, "skipped not_a_post"),
        (EVENT | {"kind": "account"}, "skipped not_a_post"),
        (
            {"payload": {"$type": "network.bsky.jetstream.subscribeEvents#info"}},
            "skipped not_a_post",
        ),
        # Mastodon
        (STATUS | {"content": "<p>so<br />very</p><p>good &lt;b&gt;</p>"}, "so\nvery\ngood <b>"),
        (STATUS | {"content": "<p></p>"}, "skipped empty"),
        (STATUS | {"text": None}, GOOD),
        ({"stream": ["user"], "event": "notification", "payload": "{}"}, "skipped not_a_post"),
        ({"event": "update", "payload": '{"uri":'}, "error invalid_json"),
        # Reddit
        ({"kind": "t3", "data": {"title": "So good", "selftext": "a &gt; b"}}, "So good\na > b"),
        ({"kind": "t3", "data": {"title": GOOD, "selftext": ""}}, GOOD),
        ({"kind": "t3", "data": {"title": GOOD, "selftext": "[removed]"}}, GOOD),
        ({"kind": "t1", "data": {"body": "[deleted]"}}, "skipped deletion"),
        ({"kind": "more", "data": {"count": 3}}, "skipped not_a_post"),
        ({"kind": "Listing", "data": {"children": []}}, "error no_text"),
        # Envelopes
        ({"schema": {"type": "string"}, "payload": GOOD}, GOOD),
        ({"schema": None, "payload": None}, "skipped tombstone"),
        ({"op": "u", "before": {"text": BAD}, "after": {"text": GOOD}}, GOOD),
        ({"op": "c", "after": json.dumps({"text": GOOD})}, GOOD),
        ({"op": "c", "after": {"body": GOOD}}, "error no_text"),
    ],
)
def test_outcome(value, expected):
    assert summary(one(value)) == expected


def test_any_shape_inside_an_envelope_is_read_as_it_is_bare():
    shapes = [case_value(case) for case in CASES if (case.get("value") or "").startswith("{")]
    bare = [value for value in shapes if b'"payload"' not in value and b"\n" not in value]
    assert run([b'{"schema":{},"payload":%s}' % value for value in bare]) == run(bare)


def test_a_post_is_scored_whatever_its_other_fields_are_called():
    names = "data kind content payload delete commit did op after before event uri reblog schema"
    names += " limit errors includes matching_rules Text extended_tweet retweeted_status full_text"
    others = [None, True, 3, 2**70, 0.5, [], [1, [{}]], {}, {"text": 1}, {"a": {"b": []}}]
    posts = [
        {name: other, "id": "1", "text": GOOD}
        for name in names.split()
        for other in others + ([] if name == "full_text" else ["d", "t1"])
    ]
    # The notice makes the parser look for every field.
    lines = run([{"limit": {}}, *posts])[1:]
    assert lines == [one({"id": "1", "text": GOOD})] * len(posts)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((digits, digits) for digits in ("0", "-5", str(2**64 - 1), str(2**64), str(-(10**40)))),
        ("7.0", "7"),
        (r'"a\"b\u0000é"', 'a"b\0é'),
        *((unusable, ORIGIN_ID) for unusable in ('""', "null", "true", "{}", "[1]", "1e999")),
    ],
)
def test_id(written, expected):
    assert one(f'{{"id":{written},"text":"good"}}')["id"] == expected


def test_retweets_are_scored_from_the_original_or_skipped():
    assert [summary(line) for line in run(RETWEETS)] == [GOOD] * len(RETWEETS)
    lines = run([*RETWEETS, STATUS, {"Text": GOOD, "Retweet": False}], skip_retweets=True)
    assert [summary(line) for line in lines] == ["skipped retweet"] * len(RETWEETS) + [GOOD] * 2


def test_a_retweet_takes_no_original_from_its_neighbour():
    assert [summary(line) for line in run([{"data": V2_RETWEET}, RETWEETS[1]])] == ["RT cut", GOOD]


def test_limits():
    padded = b'{"text":"good","pad":"%s"}'
    room = 2**20 - len(padded % b"")
    values = {
        padded % (b"x" * room): "good",
        padded % (b"x" * (room + 1)): "error too_large",
        "é" * 100_000: "é" * 100_000,
        "e" * 100_001: "error text_too_long",
        '{"text":"good","a":' + "[" * 50 + "]" * 50 + "}": "good",
        '{"text":"good","a":' + "[" * 200_000 + "]" * 200_000 + "}": "error too_deep",
        "[" * 200_000: "error too_deep",
        json.dumps({"text": "good", "id": "1" * 40_000}): "error too_large",
        json.dumps({"text": "good", "matching_rules": [{"tag": "t"}] * 9000}): "error too_large",
    }
    assert [summary(line) for line in run(values, language_gate=False)] == list(values.values())


def test_deletions_become_tombstones_only_with_text():
    values = [
        {"delete": {"status": {"id": 10, "id_str": "11"}}},
        {"data": {"delete": {"tweet": {"id": "12"}}}},
        EVENT | {"commit": COMMIT | {"operation": "delete"}},
        {"kind": "t1", "data": {"name": "t1_b", "body": "[removed]"}},
        {"payload": {"op": "d", "before": {"id": 7}, "after": None}},
        None,
        None,
        {"event": "delete", "payload": "30"},
        EVENT | {"commit": COMMIT | {"operation": "delete", "collection": "app.bsky.feed.like"}},
    ]
    keys = [None] * 5 + [{"schema": {}, "payload": {"Id": 99}}, "user7", None, None]
    outcomes = pipeline().process(batch(values, keys))
    post = b"at://did:plc:a/app.bsky.feed.post/k"
    assert outcomes.deletions.to_list() == [b"11", b"12", post, b"t1_b", b"7", b"99"]
    assert outcomes.deletion_rows.tolist() == list(range(6))
    assert not len(pipeline(include_text=False).process(batch(values, keys)).deletions)


@pytest.mark.parametrize("shape", messages.SHAPES)
def test_the_benchmark_messages_are_read(shape):
    text = "fish & chips <3 isn't bad 😍"
    lines = [line for line in run(messages.make(shape, [text], 130)) if "type" in line]
    assert len(lines) >= {"jetstream": 15, "mixed": 115}.get(shape, 130)
    assert {line["text"].removeprefix("@shop ") for line in lines} == {text}
    timed = [line["timestamp"] for line in lines if line["timestamp"] != RECORD_TIME]
    assert all(0 <= time - messages.START_MS < 2000 for time in timed)
    assert timed or shape == "plain-text"
