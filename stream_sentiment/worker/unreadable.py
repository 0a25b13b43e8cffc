"""Notices a worker that dead-letters nearly everything: its settings do not fit its topic."""

import logging
from collections import Counter

from stream_sentiment.worker.batch import Batch

log = logging.getLogger(__name__)

# Judged on at least this many records, of which at least this share were dead-lettered.
ENOUGH_RECORDS = 20
NEARLY_ALL = 0.9
FIELDS_SHOWN = 20


class UnreadableInput:
    def __init__(self, dead_letter_topic: str) -> None:
        self._topic = dead_letter_topic
        self._unreadable = False
        self._records = 0
        self._reasons: Counter[str] = Counter()
        self._fields: set[str] = set()

    def add(self, batch: Batch) -> bool:
        """Whether the input is unreadable. It is said once, when that begins."""
        self._records += len(batch.step.records) + len(batch.step.oversized)
        if batch.dead:
            self._reasons.update(batch.dead)
            self._fields.update(batch.outcomes.fields_seen)
        if self._records >= ENOUGH_RECORDS:
            unreadable = self._reasons.total() >= NEARLY_ALL * self._records
            if unreadable and not self._unreadable:
                self._explain()
            self._unreadable = unreadable
            self._records, self._reasons, self._fields = 0, Counter(), set()
        return self._unreadable

    def _explain(self) -> None:
        ((reason, _),) = self._reasons.most_common(1)
        if self._fields:
            fields = ", ".join(sorted(self._fields)[:FIELDS_SHOWN])
            cure = f"The messages have the fields {fields}: name the text's with --text-field"
        else:
            cure = "Check --input-topic and what its producer writes"
        log.error(
            "%d of the last %d records went to %s, mostly as %s. %s, then replay them",
            *(self._reasons.total(), self._records, self._topic, reason, cure),
        )
