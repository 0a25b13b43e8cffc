"""Fetched records to all that is written for them."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np

from stream_sentiment.broker import dead_letters
from stream_sentiment.broker.backlog import MAX_UNPACKED_BATCH, OffsetRange, Step
from stream_sentiment.broker.dead_letters import Letter, Original
from stream_sentiment.broker.encoding import BATCH_OVERHEAD
from stream_sentiment.broker.records import Records
from stream_sentiment.columns import Column, Ints
from stream_sentiment.pipeline.distribution import Distribution
from stream_sentiment.pipeline.messages import Messages
from stream_sentiment.pipeline.outcomes import Outcomes
from stream_sentiment.pipeline.process import Pipeline
from stream_sentiment.worker.review import Reviewer
from stream_sentiment.worker.settings import WorkerSettings

# The reasons for a dead letter that the pipeline cannot know of.
BATCH_TOO_LARGE, RESULT_TOO_LARGE = "batch_too_large", "result_too_large"
_BATCH_DETAIL = f"these offsets are one record batch, over {MAX_UNPACKED_BATCH >> 20} MiB unpacked"
_RESULT_DETAIL = "its result or distribution is over the max.message.bytes of that topic"


class Output(NamedTuple):
    topic: str
    keys: Column
    values: Column
    headers: Column | None = None


@dataclass(frozen=True, slots=True)
class Batch:
    step: Step
    outcomes: Outcomes
    outputs: list[Output]
    dead: Counter[str]
    reviewed: dict[str, int] = field(default_factory=dict)


class BatchBuilder:
    """No record that it builds is too large for its topic, so none can stop the worker."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._topics = settings.topics
        review = settings.review
        self._review = review and (review.topic, Reviewer(review.per_minute))

    def build(self, pipeline: Pipeline, step: Step, size_limit: Callable[[str], int]) -> Batch:
        topics, records = self._topics, step.records
        broken: list[tuple[Records, int, str, str]] = []
        while True:
            outcomes = pipeline.process(self._messages(records))
            unfit = self._unfit_rows(outcomes, size_limit)
            if not len(unfit):
                break
            # The distributions have counted them, so the others go through again.
            broken += [(records, row, RESULT_TOO_LARGE, _RESULT_DETAIL) for row in unfit.tolist()]
            records = records.take(np.delete(np.arange(len(records)), unfit))
        broken += [(records, dead.row, dead.reason, dead.detail) for dead in outcomes.dead]

        limit = size_limit(topics.dead_letters)
        letters = [self._letter(*record, limit) for record in broken]
        letters += [self._batch_letter(offsets, limit) for offsets in step.oversized]
        dead = Counter([reason for _, _, reason, _ in broken])
        dead.update(BATCH_TOO_LARGE for _ in step.oversized)
        outputs = [
            Output(topics.output, *_results_and_tombstones(outcomes)),
            *_output(topics.distributions, outcomes.distributions),
            *_output(topics.dead_letters, letters),
        ]
        if not self._review:
            return Batch(step, outcomes, outputs, dead)
        topic, reviewer = self._review
        # Where deletions erase results, they erase the post from this topic too.
        asked = [*reviewer.pick(outcomes), *((key, None) for key in outcomes.deletions.to_list())]
        room = size_limit(topic) - BATCH_OVERHEAD
        outputs += _output(topic, [pair for pair in asked if _size(pair) <= room])
        return Batch(step, outcomes, outputs, dead, dict(reviewer.picked))

    def _messages(self, records: Records) -> Messages:
        partitions = range(int(records.partitions.max(initial=0)) + 1)
        origins = [f"{self._topics.input}-{partition}-" for partition in partitions]
        # A producer may leave the timestamp out.
        times = np.where(records.timestamps < 0, int(time.time() * 1000), records.timestamps)
        return Messages(
            records.values, times, origins, records.partitions, records.offsets, records.keys
        )

    def _unfit_rows(self, outcomes: Outcomes, size_limit: Callable[[str], int]) -> Ints:
        room = size_limit(self._topics.output) - BATCH_OVERHEAD
        unfit = outcomes.ids.sizes() + outcomes.results.sizes() > room
        unfit_deletions = outcomes.deletion_rows[outcomes.deletions.sizes() > room]
        room = size_limit(self._topics.distributions) - BATCH_OVERHEAD
        for pair in outcomes.distributions:
            if _size(pair) > room:
                tag = msgspec.json.decode(pair[1], type=Distribution).tag
                results = outcomes.results.to_list()
                unfit |= [tag in msgspec.json.decode(result or b"")["tags"] for result in results]
        return np.concatenate([outcomes.scored[unfit], unfit_deletions])

    def _letter(self, records: Records, row: int, reason: str, detail: str, limit: int) -> Letter:
        original = Original(records.keys[row], records.values[row], records.header_pairs(row))
        place = self._topics.input, int(records.partitions[row]), int(records.offsets[row])
        return dead_letters.letter(original, dead_letters.notes(reason, detail, *place), limit)

    def _batch_letter(self, offsets: OffsetRange, limit: int) -> Letter:
        place = self._topics.input, offsets.partition, offsets.first
        notes = dead_letters.notes(BATCH_TOO_LARGE, _BATCH_DETAIL, *place)
        notes += [(dead_letters.LAST_OFFSET, b"%d" % offsets.last), (dead_letters.TRUNCATED, b"")]
        return dead_letters.letter(Original(None, None, []), notes, limit)


def _results_and_tombstones(outcomes: Outcomes) -> tuple[Column, Column]:
    if not len(outcomes.deletions):
        return outcomes.ids, outcomes.results
    # In input order: a post may be deleted and then made again under the same id.
    order = np.argsort(np.concatenate([outcomes.scored, outcomes.deletion_rows]))
    keys = Column.stack(outcomes.ids, outcomes.deletions)
    values = Column.stack(outcomes.results, Column.nulls(len(outcomes.deletions)))
    return keys.take(order), values.take(order)


def _output(topic: str, rows: Sequence[Sequence[bytes | None]]) -> list[Output]:
    return [Output(topic, *map(Column.of, zip(*rows, strict=True)))] if rows else []


def _size(fields: Sequence[bytes | None]) -> int:
    return sum(len(each or b"") for each in fields)
