"""Accounts for every input offset, and recounts the distributions.

It imports nothing of the product: it knows the documented records, and reads them with
confluent-kafka.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import msgspec
import numpy as np

from tests.clients import read_batches
from tests.faults import traffic

LABELS = ["negative", "neutral", "positive"]
BINS = 20
WINDOW_MS = 60_000
# Scores are compared as whole numbers of this many parts, so that a bin's edge is exact.
PARTS = 1_000_000
READ_SECONDS = 1200
RESULT = np.dtype(
    [("number", "i8"), ("time", "i8"), ("score", "i4"), ("label", "i1"), ("tagged", "?")]
)


class Result(msgspec.Struct, gc=False):
    id: int
    label: str
    score: float
    model: str
    timestamp: int
    tags: tuple[str, ...]


@dataclass
class Output:
    """All that a deployment published. `results` has an array of `RESULT` for each model."""

    results: dict
    distributions: list
    dead_letters: list  # of (partition, offset, value)


@dataclass
class Verdict:
    records: int = 0
    scored: int = 0
    skipped: int = 0
    dead_lettered: int = 0
    # Deleted from the input before they were read, and reported as such.
    expired: int = 0
    lost: int = 0
    doubled: int = 0
    windows: int = 0
    problems: list = field(default_factory=list)


def read_output(broker, topic):
    def messages(suffix):
        batches = read_batches(broker, topic + suffix, seconds=READ_SECONDS)
        return (message for batch in batches for message in batch)

    decode = msgspec.json.Decoder(Result, strict=False).decode
    labels, parts = {name: code for code, name in enumerate(LABELS)}, defaultdict(list)
    for batch in read_batches(broker, topic, seconds=READ_SECONDS):
        rows = defaultdict(list)
        for post in [decode(message.value()) for message in batch]:
            score, tagged = round(post.score * PARTS), post.tags == (traffic.TAG,)
            rows[post.model].append((post.id, post.timestamp, score, labels[post.label], tagged))
        for model, some in rows.items():
            parts[model].append(np.array(some, RESULT))
    letters = []
    for message in messages(".dead-letters"):
        headers = dict(message.headers())
        place = (int(headers[f"stream-sentiment.{name}"]) for name in ("partition", "offset"))
        letters.append((*place, message.value()))
    return Output(
        {model: np.concatenate(arrays) for model, arrays in parts.items()},
        [msgspec.json.decode(message.value()) for message in messages(".distributions")],
        letters,
    )


def check(ledger, output, committed, expired=(), exactly_once=True):
    """`committed` is the group's offset for each partition. `expired` has (partition, first,
    last) for each range that a worker reported as deleted before it was read.
    """
    numbers = np.arange(len(ledger.offsets))
    broken = np.isin(numbers % traffic.CYCLE, list(traffic.BROKEN))
    skipped = np.isin(numbers % traffic.CYCLE, list(traffic.SKIPPED))
    results = np.concatenate([np.empty(0, RESULT), *output.results.values()])
    verdict = Verdict(len(numbers))
    if np.any((results["number"] < 0) | (results["number"] >= len(numbers))):
        verdict.problems.append("there are results for posts that were never sent")
        return verdict
    scored = np.bincount(results["number"], minlength=len(numbers))
    dead = _dead_letter_counts(ledger, output.dead_letters, verdict.problems)
    # A skip leaves no record: its one trace is that the group's offset has passed it.
    passed = np.zeros(len(numbers), bool)
    for partition in np.unique(ledger.partitions).tolist():
        here = ledger.partitions == partition
        passed[here] = ledger.offsets[here] < committed.get(partition, 0)
        if not np.array_equal(np.sort(ledger.offsets[here]), np.arange(here.sum())):
            verdict.problems.append(f"the ledger lacks offsets of partition {partition}")
    excused = np.zeros(len(numbers), bool)
    for partition, first, last in expired:
        within = (first <= ledger.offsets) & (ledger.offsets <= last)
        excused |= (ledger.partitions == partition) & within

    outcomes = scored + dead + (skipped & passed & ~excused)
    verdict.scored, verdict.dead_lettered = _count(scored), _count(dead)
    verdict.skipped = _count(skipped & (outcomes > 0))
    verdict.expired = _count((outcomes == 0) & excused)
    verdict.lost = _count((outcomes == 0) & ~excused)
    verdict.doubled = _count(outcomes > 1)
    for what, wrong in {
        "were lost": (outcomes == 0) & ~excused,
        "were doubled": (outcomes > 1) & exactly_once,
        "were never committed": ~passed,
        "had the wrong kind of outcome": (scored > 0) & (broken | skipped) | (dead > 0) & ~broken,
    }.items():
        if wrong.any():
            first = wrong.argmax()
            where = f"partition {ledger.partitions[first]}, offset {ledger.offsets[first]}"
            verdict.problems.append(f"{_count(wrong)} records {what}; the first at {where}")
    if strays := _count(~_belongs_to_its_post(results, ledger.start_ms)):
        verdict.problems.append(f"{strays} results do not fit the post whose id they carry")
    recount = _recount_exactly if exactly_once else _recount_at_least
    verdict.windows, differing = recount(output)
    if differing:
        verdict.problems.append(f"{len(differing)} windows differ from the recount: {differing[0]}")
    return verdict


def _count(flags):
    return int(np.count_nonzero(flags))


def _dead_letter_counts(ledger, letters, problems):
    counts = np.zeros(len(ledger.offsets), np.int64)
    places = ledger.partitions << 40 | ledger.offsets
    order = np.argsort(places)
    wanted = np.array([partition << 40 | offset for partition, offset, _ in letters], np.int64)
    numbers = order[np.searchsorted(places[order], wanted).clip(max=len(order) - 1)]
    for number, (partition, offset, value) in zip(numbers.tolist(), letters, strict=True):
        if value == traffic.value_of(number) and places[number] == partition << 40 | offset:
            counts[number] += 1
        else:
            problems.append(f"the dead letter for {partition}-{offset} is not that record")
    return counts


def _belongs_to_its_post(results, start_ms):
    texts = results["number"] % len(traffic.TEXTS)
    _, signs, tagged = (np.array(column)[texts] for column in zip(*traffic.TEXTS, strict=True))
    on_time = results["time"] == traffic.time_of(results["number"], start_ms)
    return on_time & (results["tagged"] == tagged) & (results["score"] * signs >= 0)


def _windows(results):
    """Each (window start, tag) with its results."""
    for tag, rows in ((None, results), (traffic.TAG, results[results["tagged"]])):
        rows = rows[np.argsort(rows["time"] // WINDOW_MS, kind="stable")]
        windows, firsts = np.unique(rows["time"] // WINDOW_MS, return_index=True)
        for window, inside in zip(windows.tolist(), np.split(rows, firsts[1:]), strict=False):
            yield (window * WINDOW_MS, tag), inside


def _recount_exactly(output):
    differences = defaultdict(lambda: np.zeros(2 + len(LABELS) + BINS, np.int64))
    for model, results in output.results.items():
        for window, rows in _windows(results):
            scores = rows["score"].astype(np.int64)
            bins = np.minimum((scores + PARTS) * BINS // (2 * PARTS), BINS - 1)
            labels = np.bincount(rows["label"], minlength=len(LABELS))
            histogram = np.bincount(bins, minlength=BINS)
            differences[*window, model] += [len(rows), scores.sum(), *labels, *histogram]
    for part in output.distributions:
        labels = [part["labels"][label] for label in LABELS]
        sums = [part["count"], round(part["score_sum"] * PARTS), *labels, *part["histogram"]]
        differences[part["window_start"], part["tag"], part["model"]] -= sums
    return len(differences), [
        (key, left.tolist()) for key, left in differences.items() if left.any()
    ]


def _recount_at_least(output):
    """A repeat may be counted again, and by another model; but no post may go uncounted."""
    results = np.concatenate([np.empty(0, RESULT), *output.results.values()])
    distinct = results[np.unique(results["number"], return_index=True)[1]]
    short = Counter({window: len(rows) for window, rows in _windows(distinct)})
    for part in output.distributions:
        short[part["window_start"], part["tag"]] -= part["count"]
    return len(short), list((+short).items())
