"""The worker's metrics, fed with what was committed."""

import time
from collections.abc import Mapping, Sequence

import numpy as np

from stream_sentiment.feeds import fates
from stream_sentiment.model.follow import Follower
from stream_sentiment.model.table import LABELS, Model
from stream_sentiment.pipeline.distribution import Tally
from stream_sentiment.service.metrics import ALL_POSTS, MAX_TAGS, OTHER_TAGS, WorkerMetrics
from stream_sentiment.terminal import printable
from stream_sentiment.worker.batch import BATCH_TOO_LARGE, RESULT_TOO_LARGE, Batch
from stream_sentiment.worker.drift import Drift
from stream_sentiment.worker.settings import WorkerSettings
from stream_sentiment.worker.shadow import Shadow
from stream_sentiment.worker.unreadable import UnreadableInput

MAX_TAG_CHARACTERS = 100


class Accounts:
    def __init__(
        self, metrics: WorkerMetrics, settings: WorkerSettings, model: Model, shadow: Shadow | None
    ) -> None:
        self._metrics = metrics
        self._shadow = shadow
        self._unreadable = UnreadableInput(settings.topics.dead_letters)
        self._tags: dict[str | None, _TagCounters] = {}
        self._lag: Mapping[int, int] = {}
        self._reloads = self._reload_failures = 0
        self.serving(model)
        metrics.store_up.set(1)
        metrics.unknown_words.set_function(lambda: self._drift.unknown_word_ratio)
        metrics.score_distance.set_function(lambda: self._drift.score_distance)
        # A series that first appears above zero shows no increase, so known ones start at zero.
        broken = [reason for reason, _ in fates.BROKEN.values()]
        for outcome, reasons in (
            ("scored", [""]),
            ("skipped", fates.SKIPPED.values()),
            ("dead_lettered", [*broken, BATCH_TOO_LARGE, RESULT_TOO_LARGE]),
        ):
            for reason in reasons:
                metrics.records.labels(outcome, reason)
        for tag in (None, *(rule.tag for rule in settings.pipeline.tracked)):
            self._counters_of(tag)

    def serving(self, model: Model) -> None:
        self._drift = Drift(model)
        self._metrics.model.clear()
        self._metrics.model.labels(model.name).set(1)

    def following(self, follower: Follower) -> None:
        reloads, failures = follower.reloads, follower.failures
        self._metrics.reloads.inc(reloads - self._reloads)
        self._metrics.reload_failures.inc(failures - self._reload_failures)
        self._metrics.store_up.set(follower.healthy)
        self._reloads, self._reload_failures = reloads, failures

    def lagging(self, lag: Mapping[int, int]) -> None:
        for partition in self._lag.keys() - lag.keys():
            self._metrics.lag.remove(partition)
        for partition, offsets in lag.items():
            if self._lag.get(partition) != offsets:
                self._metrics.lag.labels(partition).set(offsets)
        self._lag = lag

    def committed(self, batches: Sequence[Batch], seconds: float) -> None:
        metrics, now_ms = self._metrics, time.time() * 1000
        for batch in batches:
            self._count(batch)
            times = batch.step.records.timestamps
            metrics.record_age.observe(np.maximum(now_ms - times[times >= 0], 0) / 1000)
        metrics.commits.inc()
        metrics.batch_records.observe(sum(len(batch.step.records) for batch in batches))
        metrics.batch_seconds.observe(seconds)

    def _count(self, batch: Batch) -> None:
        metrics, outcomes = self._metrics, batch.outcomes
        scored = len(outcomes.scored)
        for tag, tally in outcomes.tallies.items():
            self._counters_of(tag).add(tally)
            if tag is None:
                metrics.score.add(np.array([*tally.histogram, 0]), tally.score_sum)
        for reason, rows in outcomes.skipped.items():
            metrics.records.labels("skipped", reason).inc(len(rows))
        for reason, count in batch.dead.items():
            metrics.records.labels("dead_lettered", reason).inc(count)
        metrics.records.labels("scored", "").inc(scored)
        metrics.expired.inc(batch.step.expired)
        for sample, count in batch.reviewed.items():
            metrics.review_posts.labels(sample).inc(count)
        if self._shadow:
            same = self._shadow.agreements(outcomes)
            metrics.shadow_posts.labels("same").inc(same)
            metrics.shadow_posts.labels("different").inc(scored - same)
        self._drift.add(outcomes)
        metrics.misconfigured.set(self._unreadable.add(batch))

    def _counters_of(self, tag: str | None) -> "_TagCounters":
        if tag is not None:
            tag = printable(tag[:MAX_TAG_CHARACTERS]) or OTHER_TAGS
            if tag not in self._tags and len(self._tags) > MAX_TAGS:
                tag = OTHER_TAGS
        if tag not in self._tags:
            self._tags[tag] = _TagCounters(self._metrics, tag or ALL_POSTS)
        return self._tags[tag]


class _TagCounters:
    def __init__(self, metrics: WorkerMetrics, tag: str) -> None:
        self._posts = [metrics.posts.labels(label, tag) for label in LABELS]
        self._positivity = metrics.positivity.labels(tag)

    def add(self, tally: Tally) -> None:
        for counter, count in zip(self._posts, tally.labels, strict=True):
            counter.inc(count)
        self._positivity.inc(max(tally.score_sum + tally.count, 0) / 2)
