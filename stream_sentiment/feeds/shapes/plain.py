"""Plain JSON: `text`, `id`, and `created_at` or `timestamp`. Other shapes fall back on it."""

from stream_sentiment.feeds.posts import Draft
from stream_sentiment.feeds.values import Values

PATHS = ("id", "text", "created_at", "timestamp")


def identify(messages: Values, draft: Draft) -> None:
    if messages.have_any(["id"]):
        draft.set_id(messages["id"])
    for name in ("timestamp", "created_at"):
        if messages.have_any([name]):
            draft.set_time(messages[name])
