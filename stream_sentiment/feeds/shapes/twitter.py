"""Posts of Twitter's v1.1 API."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds.markup import without_entities
from stream_sentiment.feeds.packed import STRING
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.shapes import plain
from stream_sentiment.feeds.values import Values

_TEXTS = ("text", "full_text", "extended_tweet.full_text")
PATHS = ("id_str", *_TEXTS, *(f"retweeted_status.{path}" for path in _TEXTS))
MARKS = ("id_str", "full_text", "extended_tweet", "retweeted_status")


def matches(messages: Values) -> Mask:
    return (
        messages["id_str"].are_strings()
        | messages["full_text"].are_strings()
        | messages["extended_tweet"].are_objects()
        | messages["retweeted_status"].are_objects()
    )


def read(messages: Values, draft: Draft) -> None:
    plain.identify(messages, draft)
    # `id` may have been rounded on its way here.
    draft.set_id(messages["id_str"])
    # A retweet's own text is cut, even where `truncated` is false.
    original = messages["retweeted_status"]
    text = _full_text(original).only(STRING).otherwise(_full_text(messages))
    draft.set_text(text, without_entities)
    draft.mark_retweets(messages.where(original.are_objects()))


def _full_text(tweets: Values) -> Values:
    extended = tweets["extended_tweet"]["full_text"].only(STRING)
    return extended.otherwise(tweets["full_text"].only(STRING)).otherwise(tweets["text"])
