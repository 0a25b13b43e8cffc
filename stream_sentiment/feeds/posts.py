"""What is known of each message of a batch once it has been read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stream_sentiment.columns import Bytes, Column, Ints
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.packed import BOOLEAN
from stream_sentiment.feeds.strings import Piece, overlaid, rewritten
from stream_sentiment.feeds.times import UNKNOWN, times_of
from stream_sentiment.feeds.values import Values


@dataclass(frozen=True, slots=True)
class Posts:
    """A row for each message. It is a post where its fate is POST; what it lacks is null.

    `times` are epoch milliseconds or UNKNOWN. A message may appear often in `tags`, or never.
    """

    fates: Bytes
    texts: Column
    ids: Column
    times: Ints
    tags: Sequence[Piece] = ()
    labels: Column | None = None


class Draft:
    """`Posts` in the making. What is set later wins, unless it is missing or unusable."""

    def __init__(self, count: int, skip_retweets: bool, id_column: str) -> None:
        self.id_column = id_column
        self.fates = np.full(count, fates.NO_TEXT, np.uint8)
        self.texts: list[Piece] = []
        self.ids: list[Piece] = []
        self._times = np.full(count, UNKNOWN)
        self._tags: list[Piece] = []
        self._labels: list[Piece] = []
        self._retweets: list[Ints] = []
        self._skip_retweets = skip_retweets

    def set_fate(self, messages: Values, fate: int) -> None:
        self.fates[messages.rows] = fate

    def set_texts(self, rows: Ints, texts: Column) -> None:
        if len(rows):
            self.fates[rows] = fates.POST
            self.texts.append((rows, texts))

    def set_text(self, values: Values, clean: Callable[[bytes], bytes] | None = None) -> None:
        strings = values.where(values.are_strings())
        if strings is not values:
            self.set_fate(values.where(values.exist()), fates.BAD_TEXT)
        texts = strings.strings()
        self.set_texts(strings.rows, rewritten(texts, clean) if clean else texts)

    def set_id(self, values: Values) -> None:
        usable = values.where(values.kinds() > BOOLEAN)
        if len(usable):
            self.ids.append((usable.rows, usable.names()))

    def set_time(self, values: Values) -> None:
        present = values.where(values.exist())
        if len(present):
            times = times_of(present)
            known = times != UNKNOWN
            self._times[present.rows[known]] = times[known]

    def set_label(self, values: Values) -> None:
        self._labels.append((values.rows, values.names()))

    def add_tags(self, values: Values) -> None:
        """Each value is a tag or an array of tags."""
        self._tags += [(tags.rows, tags.names()) for tags in (values, values.items()) if len(tags)]

    def mark_retweets(self, messages: Values) -> None:
        if self._skip_retweets:
            self._retweets.append(messages.rows)

    def finish(self) -> Posts:
        count = len(self.fates)
        for rows in self._retweets:
            self.fates[rows] = fates.RETWEET
        texts, ids = overlaid(count, self.texts), overlaid(count, self.ids)
        labels = overlaid(count, self._labels) if self._labels else None
        return Posts(self.fates, texts, ids, self._times, self._tags, labels)
