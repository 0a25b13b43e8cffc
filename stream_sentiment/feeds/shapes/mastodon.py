"""Mastodon's statuses."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds.markup import without_html
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.shapes import plain
from stream_sentiment.feeds.values import Values

PATHS = ("content", "uri", "reblog.content")
MARKS = ("uri",)


def matches(messages: Values) -> Mask:
    written = messages["content"].are_strings() | messages["reblog"].are_objects()
    return written & messages["uri"].are_strings()


def read(messages: Values, draft: Draft) -> None:
    plain.identify(messages, draft)
    # `id` is unique only within one server.
    draft.set_id(messages["uri"])
    original = messages["reblog"]
    draft.set_text(original["content"].otherwise(messages["content"]), without_html)
    draft.mark_retweets(messages.where(original.are_objects()))
