"""Counts a batch's results by window and tag."""

import os
from dataclasses import dataclass

import msgspec
import numpy as np

from stream_sentiment.columns import Ints
from stream_sentiment.compiled import kernel
from stream_sentiment.pipeline.distribution import BINS, Distribution, LabelCounts, Tally
from stream_sentiment.pipeline.tags import Tags
from stream_sentiment.pipeline.verdicts import BIN_WIDTH, ONE, SCORE

# The columns of a row of sums: three labels, the score in millionths, and the bins.
_SCORE_SUM, _FIRST_BIN = 3, 4
_encode = msgspec.json.Encoder().encode


@dataclass(frozen=True, slots=True)
class Counts:
    """A row of `sums` for each window and tag that has posts. `codes` index `tags`."""

    window_ms: int
    windows: Ints
    codes: Ints
    tags: list[str | None]
    sums: Ints

    def distributions(self, model: str) -> list[tuple[bytes, bytes]]:
        # Random, since no worker knows what another has written, or itself before a restart.
        batch = os.urandom(16).hex().encode()
        records: list[tuple[bytes, bytes]] = []
        for window, code, sums in zip(
            self.windows.tolist(), self.codes.tolist(), self.sums.tolist(), strict=True
        ):
            tally = _tally(sums)
            distribution = Distribution(
                *(window * self.window_ms, self.window_ms, self.tags[code], model, tally.count),
                *(LabelCounts(*tally.labels), tally.score_sum, tally.histogram),
            )
            records.append((b"%s-%d" % (batch, len(records)), _encode(distribution)))
        return records

    def tallies(self) -> dict[str | None, Tally]:
        codes, groups = _ranked(self.codes)
        totals = np.zeros((len(codes), self.sums.shape[1]), np.int64)
        np.add.at(totals, groups, self.sums)
        rows = zip(codes.tolist(), totals.tolist(), strict=True)
        return {self.tags[code]: _tally(sums) for code, sums in rows}


def count(labels: Ints, millionths: Ints, timestamps: Ints, tags: Tags, window_ms: int) -> Counts:
    names: list[str | None] = [None, *tags.names]
    windows, groups = _ranked(timestamps // window_ms)
    posts, codes = np.arange(len(labels)), np.zeros(len(windows), np.int64)
    if len(tags.posts):
        tagged = groups[tags.posts] * len(names) + tags.codes + 1
        keys, groups = _ranked(np.concatenate([groups * len(names), tagged]))
        posts = np.concatenate([posts, tags.posts])
        windows, codes = windows[keys // len(names)], keys % len(names)
    sums = np.zeros((len(windows), _FIRST_BIN + BINS), np.int64)
    _add(sums, groups, posts, labels, millionths)
    return Counts(window_ms, windows, codes, names, sums)


def _tally(sums: list[int]) -> Tally:
    labels = sums[:_SCORE_SUM]
    return Tally(sum(labels), labels, sums[_SCORE_SUM] / ONE, sums[_FIRST_BIN:])


def _ranked(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, ascending, and each key's index among them."""
    if not len(keys):
        return keys, keys
    least = int(keys.min())
    span = int(keys.max()) - least
    if not span:
        return keys[:1], np.zeros(len(keys), np.int64)
    if span > 8 * len(keys) + 1024:
        return np.unique(keys, return_inverse=True)
    # Keys close together, as a live feed's windows are, need no sorting.
    present = np.bincount(keys - least) > 0
    return present.nonzero()[0] + least, (present.cumsum() - 1)[keys - least]


@kernel
def _add(sums: Ints, groups: Ints, posts: Ints, labels: Ints, millionths: Ints) -> None:
    """Add post `posts[i]` to row `groups[i]` of `sums`."""
    for index in range(len(posts)):
        group, post = groups[index], posts[index]
        score = millionths[post, SCORE]
        sums[group, labels[post]] += 1
        sums[group, _SCORE_SUM] += score
        sums[group, _FIRST_BIN + max(0, min((score + ONE) // BIN_WIDTH, BINS - 1))] += 1
