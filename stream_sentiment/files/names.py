"""The usual names of columns and JSON fields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from stream_sentiment.errors import InputError
from stream_sentiment.files.wording import listed


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """One form for `Tweet Text`, `tweet_text` and `tweetText`."""
    return re.sub(r"[\s_\-]+", "", name).casefold()


@dataclass(frozen=True, slots=True)
class Role:
    """What a column is for, and its usual names, best first."""

    name: str
    usual: str

    def find(self, names: Sequence[str], named: str | None = None) -> int | None:
        """The position of the name that the user gave, or else of the best usual one."""
        if named in names:
            return names.index(named)
        present = [folded(name) for name in names]
        for wanted in [named] if named else self.usual.split():
            if folded(wanted) in present:
                return present.index(folded(wanted))
        return None

    def require(self, names: Sequence[str], named: str | None, source: str) -> int:
        position = self.find(names, named)
        if position is None:
            raise self.missing(names, named, source)
        alike = names if named in names else [folded(name) for name in names]
        if alike.count(alike[position]) > 1:
            raise InputError(f"{source} has two columns named {names[position]!r}. Rename one")
        return position

    def optional(self, names: Sequence[str], named: str | None, source: str) -> int | None:
        """A column that need not be there, unless the user named it."""
        return self.require(names, named, source) if named else self.find(names)

    def missing(self, names: Sequence[str], named: str | None, source: str) -> InputError:
        wanted = f"field {named!r}" if named else f"{self.name} field with a usual name"
        return InputError(
            f"{source} has no {wanted}; it has {listed([name for name in names if name])}. "
            f"Name the one with the {self.name} with --{self.name}-field"
        )


TEXT = Role(
    "text",
    "full_text text tweet_text tweet review_text review review_body comment_text comment "
    "sentiment_text original_tweet post_text sentence content body message post phrase feedback "
    "document texts tweets reviews comments sentences messages clean_text headline",
)
LABEL = Role(
    "label",
    "label sentiment sentiment_label airline_sentiment polarity class target labels gold_label "
    "category rating stars",
)
ID = Role("id", "id_str id tweet_id post_id text_id review_id comment_id message_id item_id uri")
TIME = Role("time", "created_at timestamp")
TAG = Role("tag", "")
SAMPLE = Role("sample", "sample")
# What a spreadsheet's last row says, if it only sums the others.
TOTALS = frozenset({"total", "totals", "grandtotal", "sum"})
