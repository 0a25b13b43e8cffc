"""Events of Bluesky's Jetstream. The newer wire format has a commit's fields under `payload`."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.strings import joined
from stream_sentiment.feeds.values import Values

_COMMIT = ("operation", "collection", "rkey", "record.text")
PATHS = ("did", "time_us", *(f"commit.{path}" for path in _COMMIT))
WRAPPED_PATHS = ("$type", "time", *_COMMIT)
MARKS = ("did", "$type")
# Any message with these fields matches.
EVENT = {"did": str, "time_us": int}

_POSTS = b"app.bsky.feed.post"


def matches(messages: Values) -> Mask:
    event = messages["time_us"].exist() | messages["commit"].exist() | messages["rkey"].exist()
    found = event & messages["did"].are_strings()
    if messages.have_any(["$type"]):
        found |= messages["$type"].begin_with(b"network.bsky.jetstream.")
    return found


def read(messages: Values, draft: Draft) -> None:
    draft.set_fate(messages, fates.NOT_A_POST)
    commits = messages["commit"].otherwise(messages)
    of_posts = commits["collection"].equal(_POSTS)
    messages, commits = messages.where(of_posts), commits.where(of_posts)
    if not len(messages):
        return
    named = messages["did"].are_strings() & commits["rkey"].are_strings()
    author, key = messages["did"].where(named), commits["rkey"].where(named)
    draft.ids.append(
        (key.rows, joined(b"at://", author.strings(), b"/%s/" % _POSTS, key.strings()))
    )
    # The record's own `createdAt` is whatever its client claimed.
    draft.set_time(messages["time_us"].otherwise(messages["time"]))
    draft.set_fate(commits.where(commits["operation"].equal(b"delete")), fates.DELETION)
    created = commits.where(commits["operation"].equal(b"create"))
    draft.set_fate(created, fates.EMPTY)
    draft.set_text(created["record"]["text"])
