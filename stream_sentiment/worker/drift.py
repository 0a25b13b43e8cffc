"""How far recent posts are from what the model was made for."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from stream_sentiment.columns import Ints
from stream_sentiment.model.manifest import HISTOGRAM_BINS
from stream_sentiment.model.table import Model
from stream_sentiment.pipeline.outcomes import Outcomes

# "Recent" is the last five minutes, and as much more as a quiet feed needs for enough posts.
RECENT_SECONDS = 300
RECENT_POSTS = 2000
FEWEST_POSTS = 200
SLICE_SECONDS = 10


@dataclass(slots=True)
class _Counts:
    since: float
    posts: int = 0
    words: int = 0
    unknown_words: int = 0
    histogram: Ints = field(default_factory=lambda: np.zeros(HISTOGRAM_BINS, np.int64))

    def add(self, other: "_Counts", sign: int = 1) -> None:
        self.posts += sign * other.posts
        self.words += sign * other.words
        self.unknown_words += sign * other.unknown_words
        self.histogram += sign * other.histogram


class Drift:
    """For one model: make a new one after a swap. Both figures are NaN until there are posts."""

    def __init__(self, model: Model, clock: Callable[[], float] = time.monotonic) -> None:
        self._reference = np.array(model.manifest.reference_histogram)
        self._clock = clock
        self._slices = deque([_Counts(clock())])
        self._recent = _Counts(clock())

    def add(self, outcomes: Outcomes) -> None:
        if not len(outcomes.scored):
            return
        now, scores, slices = self._clock(), outcomes.scores, self._slices
        words, unknown = int(scores.words.sum()), int(scores.unknown_words.sum())
        histogram = np.asarray(outcomes.tallies[None].histogram)
        batch = _Counts(now, len(outcomes.scored), words, unknown, histogram)
        if now - slices[-1].since >= SLICE_SECONDS:
            slices.append(_Counts(now))
        slices[-1].add(batch)
        self._recent.add(batch)
        while (
            now - slices[0].since > RECENT_SECONDS
            and self._recent.posts - slices[0].posts >= RECENT_POSTS
        ):
            self._recent.add(slices.popleft(), -1)

    @property
    def unknown_word_ratio(self) -> float:
        recent = self._recent
        if recent.posts < FEWEST_POSTS or not recent.words:
            return math.nan
        return recent.unknown_words / recent.words

    @property
    def score_distance(self) -> float:
        """Total variation: the share of posts that would have to move to another bin of scores."""
        recent = self._recent
        if recent.posts < FEWEST_POSTS or not self._reference.any():
            return math.nan
        expected = self._reference / self._reference.sum()
        return float(np.abs(recent.histogram / recent.posts - expected).sum() / 2)
