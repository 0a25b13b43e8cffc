"""The trainer's loop: refresh, report, wait."""

import logging
import time
from collections import Counter
from dataclasses import dataclass, field

from stream_sentiment.broker.failures import TemporaryError
from stream_sentiment.errors import InputError, ModelError
from stream_sentiment.model.store import Store
from stream_sentiment.service.health import Service
from stream_sentiment.service.metrics import TrainerMetrics
from stream_sentiment.trainer.messages import REASONS
from stream_sentiment.trainer.refresh import refresh
from stream_sentiment.trainer.sources import FILE_ROW, Collector, Sources
from stream_sentiment.training.gate import GateSettings
from stream_sentiment.training.samples import SAMPLES

log = logging.getLogger(__name__)

OUTCOMES = ("promoted", "refused", "waiting", "unchanged", "failed")
RETRY_SECONDS = 15
# /healthz fails when one refresh has taken this long.
PATIENCE_SECONDS = 30 * 60


@dataclass(frozen=True, slots=True)
class TrainerSettings:
    store: str
    sources: Sources
    interval: float = 300
    base: str | None = None
    gate: GateSettings = field(default_factory=GateSettings)


class Trainer:
    """Makes the store if there is none, or raises `ModelError`."""

    def __init__(self, settings: TrainerSettings, metrics: TrainerMetrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._store = Store.create(settings.store)
        self._collector = Collector(
            settings.sources,
            self._store,
            lambda reason, count: metrics.broken_labels.labels(reason).inc(count),
        )
        metrics.interval.set(settings.interval)
        for outcome in OUTCOMES:
            metrics.refreshes.labels(outcome)
        for reason in (*REASONS, FILE_ROW):
            metrics.broken_labels.labels(reason)
        self._idle = False

    def run(self, service: Service) -> None:
        """Refresh until told to stop. Only a refusal by Kafka, or a bad start, is raised."""
        started = False
        while not service.stopping.is_set():
            pause = self._settings.interval
            try:
                self.refresh()
                started = True
                service.set_ready(True)
            except (TemporaryError, InputError, ModelError, OSError) as error:
                if not started and not isinstance(error, TemporaryError):
                    raise
                pause = min(pause, RETRY_SECONDS)
                log.error("the refresh failed; trying again in %g s: %s", pause, error)
                self._metrics.refreshes.labels("failed").inc()
                service.set_ready(False)
            due = time.monotonic() + pause
            service.beat()
            while (left := due - time.monotonic()) > 0 and not service.stopping.wait(min(left, 1)):
                service.beat()

    def refresh(self) -> str:
        """One round. Returns its outcome, and raises what stops it."""
        settings, metrics = self._settings, self._metrics
        began = time.monotonic()
        labels = self._collector.collect()
        counts = Counter(labels.samples)
        for sample in SAMPLES:
            metrics.labels.labels(sample).set(counts[sample])

        verdict = refresh(self._store, labels, settings.base, settings.gate)
        if verdict is None:
            level = logging.DEBUG if self._idle else logging.INFO
            log.log(level, "nothing new to learn from (labels in force: %d)", counts.total())
        else:
            metrics.refresh_seconds.observe(time.monotonic() - began)
            metrics.held_out.set(verdict.held_out)
            for model, accuracy in verdict.accuracies().items():
                metrics.accuracy.labels(model).set(accuracy)
        self._idle = verdict is None

        outcome = verdict.outcome if verdict else "unchanged"
        metrics.refreshes.labels(outcome).inc()
        metrics.waiting.set(self._store.index().candidate_waits())
        metrics.last_success.set_to_current_time()
        return outcome
