"""What the streams of Twitter and X send between posts."""

from stream_sentiment.columns import Mask
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.values import Values

_NOTICES = ("limit", "status_withheld", "user_withheld", "scrub_geo", "disconnect", "warning")
PATHS = ("delete.status.id", "delete.status.id_str", "errors", *_NOTICES)
MARKS = ("delete", "errors", *_NOTICES)


def matches(messages: Values) -> Mask:
    found = messages["delete"].are_objects() | messages["errors"].follow(("0",)).are_objects()
    for name in _NOTICES:
        if messages.have_any([name]):
            found |= messages[name].are_objects()
    # A notice has no id. A message with one is a post whose text has yet to be named.
    return found & ~messages["id"].exist()


def read(messages: Values, draft: Draft) -> None:
    draft.set_fate(messages, fates.NOT_A_POST)
    status = messages["delete"]["status"]
    deleted = status.where(status.are_objects())
    draft.set_fate(deleted, fates.DELETION)
    draft.set_id(deleted["id_str"].otherwise(deleted["id"]))
