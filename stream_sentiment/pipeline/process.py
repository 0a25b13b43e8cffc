"""The one way from raw messages to outcomes. It knows nothing of Kafka, files or metrics."""

import copy

import numpy as np

from stream_sentiment.columns import Column
from stream_sentiment.feeds import fates
from stream_sentiment.feeds.posts import Posts
from stream_sentiment.feeds.reader import FeedReader
from stream_sentiment.feeds.strings import overlaid
from stream_sentiment.feeds.times import UNKNOWN, times_in
from stream_sentiment.model.table import Model
from stream_sentiment.pipeline.lines import json_lines
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.outcomes import Outcomes
from stream_sentiment.pipeline.settings import PipelineSettings
from stream_sentiment.pipeline.tracking import Tracker
from stream_sentiment.pipeline.verdicts import Verdicts, judge

_DEFAULTS = PipelineSettings()
_SAMPLES = (b'{"id":1,"text":"a","timestamp":1}', b'{"kind":"t1","data":{"body":"a"}}', b"a")


class Pipeline:
    """Keeps nothing from one batch to the next. No message makes it raise."""

    def __init__(self, model: Model, settings: PipelineSettings = _DEFAULTS) -> None:
        self.model, self.settings = model, settings
        self._reader = FeedReader(settings.fields, settings.skip_retweets)
        self._tracker = Tracker(settings.tracked) if settings.tracked else None

    def with_model(self, model: Model) -> "Pipeline":
        pipeline = copy.copy(self)
        pipeline.model = model
        return pipeline

    def warm_up(self) -> None:
        """Compile every kernel or load it from the cache, so that no real batch waits for that."""
        outcomes = self.process(Messages.numbered(Column.of(_SAMPLES), 0))
        json_lines(outcomes)
        _ = outcomes.distributions
        if self._tracker:
            self._tracker.find(outcomes.texts)

    def process(self, messages: Messages) -> Outcomes:
        return self._score(messages, self._reader.read(messages.values))

    def process_texts(
        self,
        messages: Messages,
        ids: Column | None = None,
        times: Column | None = None,
        tags: Column | None = None,
    ) -> Outcomes:
        """For values that are the texts themselves, in UTF-8, such as the cells of a table."""
        count = len(messages)
        if ids is None:
            ids = Column.nulls(count)
        else:
            named = (ids.sizes() > 0).nonzero()[0]
            ids = overlaid(count, [(named, ids.take(named))])
        posts = Posts(
            np.zeros(count, np.uint8),
            messages.values,
            ids,
            np.full(count, UNKNOWN) if times is None else times_in(times),
            [] if tags is None else [(np.arange(count), tags)],
        )
        return self._score(messages, posts)

    def judge(self, texts: Column) -> Verdicts:
        """Only the step from UTF-8 texts to figures, for callers that need no records."""
        return judge(self.model, texts, self.settings.language_gate)

    def _score(self, messages: Messages, posts: Posts) -> Outcomes:
        _refuse_oversized(posts)
        rows = (posts.fates == fates.POST).nonzero()[0]
        verdicts = self.judge(posts.texts.take(rows))
        posts.fates[rows] = verdicts.fates
        scored = rows[verdicts.fates == fates.POST]
        return Outcomes(
            self.model,
            self.settings,
            messages,
            posts,
            scored,
            verdicts,
            self._reader,
            self._tracker,
        )


def _refuse_oversized(posts: Posts) -> None:
    sizes = posts.ids.sizes()
    for rows, names in posts.tags:
        np.add.at(sizes, rows, names.sizes() + len('"",'))
    posts.fates[sizes > fates.MAX_ID_AND_TAG_BYTES] = fates.TOO_LARGE
