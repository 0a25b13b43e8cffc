"""Debezium's change events: the row under `after` is read as a message in its turn."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.values import Values

PATHS = ("op", "after", "before")
MARKS = ("op",)


def matches(messages: Values) -> Mask:
    of_a_row = messages["after"].exist() | messages["before"].exist()
    return of_a_row & messages["op"].equal(b"c", b"u", b"r", b"d", b"t")


def read(messages: Values, draft: Draft) -> Values:
    draft.set_fate(messages, fates.NOT_A_POST)
    deleted = messages.where(messages["op"].equal(b"d"))
    draft.set_fate(deleted, fates.DELETION)
    draft.set_id(deleted["before"][draft.id_column])
    return messages["after"].where(messages["op"].equal(b"c", b"u", b"r"))
