"""Posts of X's v2 API, and the deletions of its compliance stream."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.markup import without_entities
from stream_sentiment.feeds.packed import STRING
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.shapes import plain
from stream_sentiment.feeds.values import Values

_POST = ("id", "text", "note_tweet.text")
PATHS = (
    *(f"{post}.{path}" for post in ("data", "includes.tweets.*") for path in _POST),
    "data.created_at",
    "data.referenced_tweets.*.type",
    "data.referenced_tweets.*.id",
    "data.delete.tweet.id",
)
MARKS = ("data",)


def matches(messages: Values) -> Mask:
    posts = messages["data"]
    return _full_text(posts).exist() | posts["delete"]["tweet"].are_objects()


def read(messages: Values, draft: Draft) -> None:
    posts = messages["data"]
    plain.identify(messages, draft)
    plain.identify(posts, draft)
    deleted = posts["delete"]["tweet"]
    draft.set_fate(deleted.where(deleted.are_objects()), fates.DELETION)
    draft.set_id(deleted["id"])

    references = posts["referenced_tweets"].items()
    retweets = references.where(references["type"].equal(b"retweeted"))
    draft.mark_retweets(retweets)
    texts = _full_text(posts)
    if len(retweets):
        included = messages["includes"]["tweets"].items()
        originals = _full_text(included).only(STRING)
        wanted = set(_rows_and_ids(retweets))
        chosen = [index for index, key in enumerate(_rows_and_ids(included)) if key in wanted]
        found = originals.places[chosen]
        owners = texts.rows.searchsorted(originals.rows[chosen])
        texts.places[owners[found > 0]] = found[found > 0]
    draft.set_text(texts, without_entities)


def _full_text(posts: Values) -> Values:
    return posts["note_tweet"]["text"].only(STRING).otherwise(posts["text"])


def _rows_and_ids(posts: Values) -> list[tuple[int, bytes | None]]:
    return list(zip(posts.rows.tolist(), posts["id"].names().to_list(), strict=True))
