"""Distribution records, read from Kafka and summed per window and tag."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from stream_sentiment.broker.records import Records
from stream_sentiment.columns import Column, Floats, Ints
from stream_sentiment.model.table import LABELS
from stream_sentiment.pipeline.distribution import BINS, Distribution

# Everything that adds up is one vector, laid out thus.
COUNT, SCORE_SUM = 0, 1
LABEL_COUNTS = slice(2, 2 + len(LABELS))
HISTOGRAM = slice(LABEL_COUNTS.stop, LABEL_COUNTS.stop + BINS)
WIDTH = HISTOGRAM.stop

MINUTE_MS = 60_000
# A post from a clock that runs fast is written before its window starts.
CLOCK_SKEW_MS = 10 * MINUTE_MS
# The years 1 to 9999, which a date can show.
_DATES_MS = range(-62_135_500_000_000, 253_402_200_000_000)
_RESULT = np.frombuffer(b'{"type":"result"', np.uint8)
_decode = msgspec.json.Decoder(Distribution).decode


class Window(NamedTuple):
    start_ms: int
    length_ms: int
    tag: str | None


@dataclass
class Summer:
    """Sums each batch of records, and counts what it had to leave out."""

    tags: frozenset[str] = frozenset()
    unreadable: int = 0
    # Posts scored in the span that was asked for, but dated before it or in the future.
    earlier: int = 0
    ahead: int = 0

    def sum(self, records: Records, since_ms: int | None) -> dict[Window, Floats]:
        rows = _not_results(records.values)
        written = records.timestamps[rows].tolist()
        sums: dict[Window, Floats] = {}
        for value, written_ms in zip(records.values.take(rows).to_list(), written, strict=True):
            parsed = _parse(value or b"")
            if parsed is None:
                self.unreadable += 1
                continue
            window, totals = parsed
            if self.tags and window.tag not in self.tags:
                continue
            posts = int(totals[COUNT]) if self.tags or window.tag is None else 0
            if since_ms is None or since_ms <= window.start_ms <= written_ms + CLOCK_SKEW_MS:
                sums[window] = sums.get(window, 0) + totals
            elif window.start_ms >= since_ms:
                self.ahead += posts
            elif written_ms >= since_ms + MINUTE_MS:
                self.earlier += posts
        return sums

    def notes(self) -> list[str]:
        notes = []
        if self.earlier:
            notes.append(
                f"Left out {self.earlier:,} posts scored in this time but dated before it:"
                " --since all includes them."
            )
        if self.ahead:
            notes.append(
                f"Left out {self.ahead:,} posts dated in the future: --since all includes them."
            )
        if self.unreadable:
            notes.append(f"Left out {self.unreadable:,} records that are not distributions.")
        return notes


def _not_results(values: Column) -> Ints:
    """Results and their tombstones may share the topic, and far outnumber distributions."""
    sizes = values.ends - values.starts
    long = np.flatnonzero(sizes >= len(_RESULT))
    heads = values.data[values.starts[long, None] + np.arange(len(_RESULT))]
    keep = values.starts >= 0
    keep[long[(heads == _RESULT).all(axis=1)]] = False
    return np.flatnonzero(keep)


def _parse(value: bytes) -> tuple[Window, Floats] | None:
    try:
        record = _decode(value)
    except (ValueError, RecursionError):
        return None
    counts = [getattr(record.labels, label) for label in LABELS] + list(record.histogram)
    sound = (
        len(record.histogram) == BINS
        and 0 < record.count < 2**53
        and 0 <= min(counts) <= max(counts) <= record.count
        and record.window_start in _DATES_MS
        and 0 < record.window_ms < _DATES_MS.stop
    )
    if not sound:
        return None
    totals = np.array([record.count, record.score_sum, *counts], np.float64)
    return Window(record.window_start, record.window_ms, record.tag), totals
