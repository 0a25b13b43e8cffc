"""Posts as Kafka Connect's Twitter connector writes them."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds.markup import without_entities
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.shapes import plain
from stream_sentiment.feeds.values import Values

PATHS = ("Text", "Id", "CreatedAt", "Retweet")
MARKS = ("Text",)


def matches(messages: Values) -> Mask:
    return messages["Text"].are_strings()


def read(messages: Values, draft: Draft) -> None:
    plain.identify(messages, draft)
    draft.set_id(messages["Id"])
    draft.set_time(messages["CreatedAt"])
    draft.set_text(messages["Text"], without_entities)
    draft.mark_retweets(messages.where(messages["Retweet"].are_true()))
