"""A Prometheus histogram that takes a whole batch at once."""

from collections.abc import Iterator, Sequence

import numpy as np
from prometheus_client import CollectorRegistry
from prometheus_client.core import HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from stream_sentiment.columns import Floats, Ints


class BatchHistogram(Collector):
    """One thread adds; any may collect."""

    def __init__(
        self, name: str, meaning: str, bounds: Sequence[float], registry: CollectorRegistry
    ) -> None:
        self._name, self._meaning = name, meaning
        self._bounds = np.array([*bounds, np.inf])
        # Replaced as one, so that a scrape never sees half an update.
        self._state: tuple[Ints, float] = np.zeros(len(self._bounds), np.int64), 0.0
        registry.register(self)

    def observe(self, values: Floats) -> None:
        buckets = np.searchsorted(self._bounds, values)
        self.add(np.bincount(buckets, minlength=len(self._bounds)), float(values.sum()))

    def add(self, counts: Ints, total: float) -> None:
        """Values that are already binned: one count for each bound, and one for those above."""
        self._state = self._state[0] + counts, self._state[1] + total

    def collect(self) -> Iterator[Metric]:
        counts, total = self._state
        bounds = map(floatToGoString, self._bounds.tolist())
        buckets = list(zip(bounds, counts.cumsum().tolist(), strict=True))
        family = HistogramMetricFamily(self._name, self._meaning, buckets)
        # The library leaves these two out when a bound is negative.
        family.add_sample(f"{self._name}_count", {}, int(counts.sum()))
        family.add_sample(f"{self._name}_sum", {}, total)
        yield family
