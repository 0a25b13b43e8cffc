"""Every metric, declared once. The docs, the dashboard and the alerts are checked against this."""

from collections.abc import Sequence

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

from stream_sentiment.pipeline.distribution import BINS
from stream_sentiment.service.histograms import BatchHistogram

PREFIX = "stream_sentiment_"
# Values of the `tag` label that are no tag: all posts, and the tags past the limit.
ALL_POSTS, OTHER_TAGS = "", "other"
MAX_TAGS = 200


def new_registry() -> CollectorRegistry:
    """With the process's own CPU, memory and start time."""
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    return registry


class _Declarations:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(PREFIX + name, meaning, labels, registry=self._registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(PREFIX + name, meaning, labels, registry=self._registry)

    def _histogram(self, name: str, meaning: str, bounds: Sequence[float]) -> Histogram:
        return Histogram(PREFIX + name, meaning, buckets=bounds, registry=self._registry)

    def _batch_histogram(self, name: str, meaning: str, bounds: Sequence[float]) -> BatchHistogram:
        return BatchHistogram(PREFIX + name, meaning, bounds, self._registry)


class WorkerMetrics(_Declarations):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.records = self._counter(
            "records_total",
            "Input records, by outcome (scored, skipped or dead_lettered) and its reason.",
            *("outcome", "reason"),
        )
        self.posts = self._counter(
            "posts_total",
            "Scored posts by label. The empty tag counts every post once; a post also counts under"
            f" each of its tags, and tags past the first {MAX_TAGS} count under `{OTHER_TAGS}`.",
            *("label", "tag"),
        )
        self.positivity = self._counter(
            "positivity_total",
            "Sum of (score + 1) / 2 by tag, as a counter cannot fall. The mean score is twice its"
            " rate over that of the posts, minus one.",
            "tag",
        )
        self.score = self._batch_histogram(
            "score",
            "Scores of all posts, in the bins of the distribution records: a score that equals a"
            " bound counts in the bucket above it.",
            [round(2 * step / BINS - 1, 6) for step in range(1, BINS + 1)],
        )
        self.batch_records = self._histogram(
            "batch_records", "Input records in one commit.", [1, 10, 100, 1e3, 1e4, 1e5, 1e6]
        )
        self.batch_seconds = self._histogram(
            "batch_seconds",
            "Time from the first records of a commit being in hand to its end.",
            [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
        )
        self.record_age = self._batch_histogram(
            "record_age_seconds",
            "Time from an input record's Kafka timestamp to the commit of its outcome.",
            [0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600, 86400],
        )
        self.lag = self._gauge(
            "lag_records",
            "Offsets not yet read, for each input partition that this worker holds. Transaction"
            " markers count too.",
            "partition",
        )
        self.expired = self._counter(
            "expired_records_total", "Input offsets that retention deleted before they were read."
        )
        self.commits = self._counter("commits_total", "Commits of input offsets.")
        self.commit_failures = self._counter(
            "commit_failures_total", "Batches that failed to commit, and are read again."
        )
        self.reconnects = self._counter(
            "reconnects_total", "Times that Kafka failed the worker, and it started over."
        )
        self.ready = self._gauge(
            "worker_ready", "1 while the worker is in its group, and its last commit did not fail."
        )
        self.last_loop = self._gauge(
            "last_loop_timestamp_seconds", "When the worker's loop last came round."
        )
        self.misconfigured = self._gauge(
            "input_unreadable", "1 while nearly all recent records are dead-lettered."
        )
        self.model = self._gauge("model_info", "1 for the model in service.", "model")
        self.reloads = self._counter("model_reloads_total", "Models swapped in from the store.")
        self.reload_failures = self._counter(
            "model_reload_failures_total", "Failures to read the store or its promoted model."
        )
        self.store_up = self._gauge(
            "model_store_up", "0 while the store or its promoted model cannot be read."
        )
        self.unknown_words = self._gauge(
            "drift_unknown_word_ratio",
            "Share of the words in recent posts that the model does not know. NaN until there are"
            " enough posts.",
        )
        self.score_distance = self._gauge(
            "drift_score_distance",
            "Distance of recent scores from the model's reference distribution, from 0 to 1. NaN"
            " until there are enough posts.",
        )
        self.shadow_posts = self._counter(
            "shadow_posts_total",
            "Posts that the shadow model scored, by whether its label is the same or different.",
            "agreement",
        )
        self.review_posts = self._counter(
            "review_posts_total", "Posts sent for review, by how they were picked.", "sample"
        )


class TrainerMetrics(_Declarations):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.refreshes = self._counter(
            "trainer_refreshes_total",
            "Refreshes, by how they ended: promoted, refused, waiting, unchanged or failed.",
            "outcome",
        )
        self.refresh_seconds = self._histogram(
            "trainer_refresh_seconds",
            "Time of a refresh that trained a candidate.",
            [1, 2.5, 5, 10, 30, 60, 120, 300, 600],
        )
        self.interval = self._gauge("trainer_interval_seconds", "The time between refreshes.")
        self.last_success = self._gauge(
            "trainer_last_success_timestamp_seconds", "When a refresh last ended without an error."
        )
        self.labels = self._gauge(
            "trainer_labels", "Labels in force, by how their posts were picked.", "sample"
        )
        self.broken_labels = self._counter(
            "trainer_broken_labels_total",
            "Records of the labels topic, and rows of files, that were no usable label.",
            "reason",
        )
        self.held_out = self._gauge(
            "trainer_held_out_labels", "Random labels on which the gate last compared two models."
        )
        self.accuracy = self._gauge(
            "trainer_held_out_accuracy_ratio",
            "Accuracy of the candidate and of the promoted model at the last comparison.",
            "model",
        )
        self.waiting = self._gauge(
            "trainer_candidate_waiting", "1 while the latest candidate waits for `models promote`."
        )
