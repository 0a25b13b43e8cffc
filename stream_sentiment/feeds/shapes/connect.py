"""Kafka Connect's envelope, and others like it: `payload` is read as a message in its turn."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.shapes import plain
from stream_sentiment.feeds.values import Values

PATHS = ("schema.type", "payload")
MARKS = ("payload",)
# Where the key of a null value names the row or post that was deleted.
KEY_NAMES = ("id", "Id", "StatusId")


def matches(messages: Values) -> Mask:
    payloads = messages["payload"]
    return payloads.are_objects() | (payloads.exist() & messages["schema"].exist())


def read(messages: Values, draft: Draft) -> Values:
    plain.identify(messages, draft)
    return messages["payload"]
