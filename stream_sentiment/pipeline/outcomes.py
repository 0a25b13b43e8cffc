"""What came of a batch of messages."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stream_sentiment.columns import Bytes, Column, Floats, Ints
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.posts import Posts
from stream_sentiment.feeds.reader import FeedReader
from stream_sentiment.feeds.strings import joined, overlaid, spelled
from stream_sentiment.feeds.survey import string_fields
from stream_sentiment.feeds.times import UNKNOWN
from stream_sentiment.model.table import Model, Scores
from stream_sentiment.pipeline import counting, tags
from stream_sentiment.pipeline.distribution import Tally
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.results import encode_results
from stream_sentiment.pipeline.settings import PipelineSettings
from stream_sentiment.pipeline.tracking import Tracker
from stream_sentiment.pipeline.verdicts import ONE, SCORE, Verdicts


class DeadLetter(NamedTuple):
    row: int
    reason: str
    detail: str


@dataclass(frozen=True)
class Outcomes:
    """Every row of the batch is in exactly one of `scored`, `skipped` and `dead`.

    `fates`, `all_ids` and `all_texts` have an entry for each row; the other columns and arrays have
    one for each of `scored`. Each is made when first read, so a caller pays only for what it uses.
    """

    model: Model
    settings: PipelineSettings
    messages: Messages
    posts: Posts
    scored: Ints
    _verdicts: Verdicts
    _reader: FeedReader
    _tracker: Tracker | None

    @property
    def fates(self) -> Bytes:
        return self.posts.fates

    @cached_property
    def ids(self) -> Column:
        return self.ids_of(self.scored)

    @cached_property
    def all_ids(self) -> Column:
        return self.ids_of(np.arange(len(self.messages)))

    @property
    def all_texts(self) -> Column:
        """Null where a message has none."""
        return self.posts.texts

    @cached_property
    def texts(self) -> Column:
        return self.posts.texts.take(self.scored)

    @cached_property
    def timestamps(self) -> Ints:
        own = self.posts.times[self.scored]
        return np.where(own == UNKNOWN, self.messages.timestamps[self.scored], own)

    @cached_property
    def labels(self) -> Ints:
        return self._verdicts.labels[self._kept]

    @property
    def probabilities(self) -> Floats:
        """As published, which is rounded."""
        return self._millionths[:, :SCORE] / float(ONE)

    @property
    def score(self) -> Floats:
        return self._millionths[:, SCORE] / float(ONE)

    @cached_property
    def scores(self) -> Scores:
        """All that the model gave, not rounded."""
        return self._verdicts.scores.take(self._kept)

    @cached_property
    def tags(self) -> tags.Tags:
        return tags.collect(self.posts.tags, self.scored, self.texts, self._tracker)

    @cached_property
    def results(self) -> Column:
        texts = self.texts if self.settings.include_text else None
        figures = (self.labels, self._millionths, self.timestamps)
        return encode_results(self.model.name, self.ids, *figures, self.tags, texts)

    @cached_property
    def distributions(self) -> list[tuple[bytes, bytes]]:
        """The key and the JSON of a record for each window and tag."""
        return self._counts.distributions(self.model.name)

    @cached_property
    def tallies(self) -> dict[str | None, Tally]:
        return self._counts.tallies()

    @cached_property
    def skipped(self) -> dict[str, Ints]:
        seen = np.bincount(self.fates).nonzero()[0].tolist()
        return {
            fates.SKIPPED[fate]: (self.fates == fate).nonzero()[0]
            for fate in seen
            if fate in fates.SKIPPED
        }

    @cached_property
    def dead(self) -> list[DeadLetter]:
        rows = (self.fates >= min(fates.BROKEN)).nonzero()[0]
        broken = zip(rows.tolist(), self.fates[rows].tolist(), strict=True)
        return [DeadLetter(row, *fates.BROKEN[fate]) for row, fate in broken]

    @property
    def deletions(self) -> Column:
        """The ids whose results are to be erased. Only results that hold text need to be."""
        return self._deleted[1]

    @property
    def deletion_rows(self) -> Ints:
        return self._deleted[0]

    @cached_property
    def fields_seen(self) -> list[str]:
        """Paths of strings in the messages that had no text. They are the sender's words."""
        lacking = (self.fates == fates.NO_TEXT) | (self.fates == fates.BAD_TEXT)
        return string_fields(self.messages.values.take(lacking)) if lacking.any() else []

    def ids_of(self, rows: Ints) -> Column:
        ids, messages = self.posts.ids.take(rows), self.messages
        lacking = (ids.starts < 0).nonzero()[0]
        if not len(lacking):
            return ids
        origins = Column.of_texts(messages.origins).take(messages.origin_rows[rows[lacking]])
        made = joined(origins, spelled(messages.offsets[rows[lacking]].tolist()))
        if len(lacking) == len(rows):
            return made
        return overlaid(len(rows), [(np.arange(len(rows)), joined(ids)), (lacking, made)])

    @cached_property
    def _kept(self) -> Ints | slice:
        """Which of the verdicts are those of scored posts."""
        judged = self._verdicts.fates
        return slice(None) if len(judged) == len(self.scored) else (judged == 0).nonzero()[0]

    @cached_property
    def _millionths(self) -> Ints:
        kept, millionths = self._kept, self._verdicts.millionths
        return millionths if isinstance(kept, slice) else millionths.take(kept, axis=0)

    @cached_property
    def _counts(self) -> counting.Counts:
        figures = (self.labels, self._millionths, self.timestamps)
        return counting.count(*figures, self.tags, self.settings.window_ms)

    @cached_property
    def _deleted(self) -> tuple[Ints, Column]:
        if not self.settings.include_text:
            return self.scored[:0], self.ids.take(slice(0))
        named = (self.fates == fates.DELETION).nonzero()[0]
        pieces = [(named, self.posts.ids.take(named))]
        nulls = (self.fates == fates.TOMBSTONE).nonzero()[0]
        if len(nulls) and self.messages.keys is not None:
            pieces.append((nulls, self._reader.ids_in_keys(self.messages.keys.take(nulls))))
        ids = overlaid(len(self.messages), pieces)
        sizes = ids.sizes()
        rows = ((sizes > 0) & (sizes <= fates.MAX_ID_AND_TAG_BYTES)).nonzero()[0]
        return rows, ids.take(rows)
