"""Events of Mastodon's WebSocket, whose `payload` is a status as JSON inside a string."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.values import Values

PATHS = ("event", "stream", "payload")
MARKS = ("event",)


def matches(messages: Values) -> Mask:
    events = messages["event"]
    known = events.equal(b"update", b"delete", b"status.update") & messages["payload"].exist()
    return known | (events.are_strings() & messages["stream"].follow(("0",)).are_strings())


def read(messages: Values, draft: Draft) -> Values:
    draft.set_fate(messages, fates.NOT_A_POST)
    # A deletion has only the server's own id, from which the post's `uri` cannot be told.
    draft.set_fate(messages.where(messages["event"].equal(b"delete")), fates.DELETION)
    return messages["payload"].where(messages["event"].equal(b"update"))
