"""Reddit's comments (`t1`) and submissions (`t3`)."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.markup import without_entities
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.strings import joined, rewritten
from stream_sentiment.feeds.values import Values

PATHS = ("kind", *(f"data.{name}" for name in ("name", "created_utc", "body", "title", "selftext")))
MARKS = ("kind",)

_GONE = (b"[removed]", b"[deleted]", b"[deleted by user]", b"[ Removed by Reddit ]")


def matches(messages: Values) -> Mask:
    kinds = messages["kind"].equal(b"t1", b"t2", b"t3", b"t4", b"t5", b"t6", b"more")
    return kinds & messages["data"].are_objects()


def read(messages: Values, draft: Draft) -> None:
    things = messages["data"]
    written = messages["kind"].equal(b"t1", b"t3")
    draft.set_fate(things.where(~written), fates.NOT_A_POST)
    draft.set_id(things["name"])
    draft.set_time(things["created_utc"])

    lead, more = things["body"].otherwise(things["title"]), things["selftext"]
    gone = written & lead.equal(*_GONE)
    draft.set_fate(things.where(gone), fates.DELETION)
    both = written & ~gone & lead.are_strings() & more.are_strings() & ~more.equal(b"", *_GONE)
    draft.set_text(lead.where(written & ~gone & ~both), without_entities)
    if both.any():
        whole = joined(lead.where(both).strings(), b"\n", more.where(both).strings())
        draft.set_texts(things.rows[both], rewritten(whole, without_entities))
