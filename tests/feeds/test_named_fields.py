import pytest

from stream_sentiment.columns import Column
from stream_sentiment.errors import SettingsError
from stream_sentiment.feeds.paths import FieldPaths
from stream_sentiment.feeds.reader import FeedReader
from tests.pipeline.running import BAD, GOOD, as_bytes, batch, one, pipeline, run, summary

NAMED = {"text": "post.body", "id": "post.key", "time": "at", "tag": "brands"}
REVIEW = {"id": 1, "post": {"body": GOOD, "key": 5}, "at": 1470858003, "brands": ["b", "a", "b", 7]}


@pytest.mark.parametrize(
    "value", [REVIEW, {"schema": {}, "payload": REVIEW}, {"payload": {"op": "r", "after": REVIEW}}]
)
def test_named_fields_are_found_bare_and_in_envelopes(value):
    line = one(value, **NAMED)
    found = (line["text"], line["id"], line["timestamp"], line["tags"])
    assert found == (GOOD, "5", 1470858003000, ["7", "a", "b"])


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("body", {"body": GOOD, "text": BAD, "payload": {"id": 2, "body": BAD}}),
        ("data.body", {"data": {"body": GOOD}}),
        ("text.en", {"text": {"en": GOOD}}),
        ("payload", {"payload": GOOD}),
        ("payload.body", {"payload": {"body": GOOD}}),
        ("parts.1.body", {"parts": [{"body": BAD}, {"body": GOOD}]}),
        ("parts[0][1]", {"parts": [[BAD, GOOD]]}),
        ("parts.0", {"parts": {"0": GOOD}}),
        (r"post\.body", {"post.body": GOOD}),
        ("Größe des Texts", {"Größe des Texts": GOOD}),
    ],
)
def test_text_paths(path, value):
    line = one({"id": 1} | value, text=path)
    assert (line["text"], line["id"]) == (GOOD, "1")


@pytest.mark.parametrize("path", ["body", "after.body", "payload.after.body"])
def test_a_column_of_a_changed_row(path):
    change = {"op": "c", "after": {"id": 1, "key": 5, "body": GOOD}}
    deletion = {"op": "d", "before": change["after"]}
    values = [{"schema": {}, "payload": event} for event in (change, deletion)]
    lines = run(values, text=path, id=path.replace("body", "key"))
    assert [(summary(line), line["id"]) for line in lines] == [
        (GOOD, "5"),
        ("skipped deletion", "5"),
    ]


def test_a_named_text_replaces_the_plain_one_but_not_the_other_shapes():
    values = [{"text": BAD}, {"body": 5}, {"data": {"text": GOOD}}, {"limit": {"track": 1}}]
    expected = ["error no_text", "error text_not_a_string", GOOD, "skipped not_a_post"]
    assert [summary(line) for line in run(values, text="body")] == expected


def test_tags_from_every_item_of_an_array_and_from_rules():
    value = {"text": GOOD, "about": [{"name": "b"}, {"name": ""}, 3, {"name": ["c"]}]}
    value["matching_rules"] = [{"tag": "a"}, {"tag": None}, {"tag": "b"}]
    assert one(value, tag="about.*.name")["tags"] == ["a", "b", "c"]


def test_labels():
    values = [{"text": GOOD, "y": "positive"}, {"data": {"text": BAD}, "y": 0}, {"text": GOOD}]
    posts = FeedReader(FieldPaths(label="y")).read(Column.of([*map(as_bytes, values)]))
    assert posts.labels.to_list() == [b"positive", b"0", None]


@pytest.mark.parametrize("path", ["", "a..b", "a.", 'a"b', "posts.*.body", "a." * 40 + "a"])
def test_a_bad_path_is_refused(path):
    with pytest.raises(SettingsError, match="path"):
        FeedReader(FieldPaths(text=path))


def test_the_fields_of_messages_without_text_are_named():
    values = [{"n": 1, "headline": GOOD, "post": {"a.b": GOOD, "parts": [GOOD]}}, {"text": GOOD}]
    seen = pipeline().process(batch(values)).fields_seen
    assert seen == ["headline", r"post.a\.b", "post.parts.0"]
    assert [one(values[0], text=path)["text"] for path in seen] == [GOOD] * 3
