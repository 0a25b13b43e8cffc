"""Pick a few posts for people to label."""

import time
from collections import deque
from collections.abc import Callable

import msgspec
import numpy as np

from stream_sentiment.columns import Ints
from stream_sentiment.pipeline.outcomes import Outcomes

# A post is uncertain when its two likeliest labels are closer than this.
UNCERTAIN_MARGIN = 0.25
# Copies of one post are equally uncertain, and one label serves them all.
TEXTS_REMEMBERED = 1000
LOOKS_PER_PICK = 20


class Request(msgspec.Struct):
    """A record of the labels topic, but for its label. A guess would sway whoever fills it in."""

    id: str
    text: str
    sample: str
    label: None = None


class Reviewer:
    """Picks at most `per_minute` posts a minute: half at random, half the least certain.

    An allowance that is not used is saved up for one minute. `picked` counts the last batch's.
    """

    def __init__(
        self,
        per_minute: float,
        clock: Callable[[], float] = time.monotonic,
        seed: int | None = None,
    ) -> None:
        self.picked = {"random": 0, "uncertain": 0}
        self._per_second = per_minute / 2 / 60
        self._most = max(per_minute / 2, 1)
        self._allowance = dict.fromkeys(self.picked, self._most)
        self._clock = clock
        self._last = clock()
        self._chance = np.random.default_rng(seed)
        self._asked: deque[int] = deque(maxlen=TEXTS_REMEMBERED)

    def pick(self, outcomes: Outcomes) -> list[tuple[bytes, bytes]]:
        """The keys and values to write to the review topic."""
        now = self._clock()
        earned, self._last = (now - self._last) * self._per_second, now
        for sample, allowance in self._allowance.items():
            self._allowance[sample] = min(allowance + earned, self._most)

        # The random ones come first, so that nothing about a post changes its chance.
        posts = len(outcomes.ids)
        wanted = min(int(self._allowance["random"]), posts)
        random = self._chance.choice(posts, wanted, replace=False)
        uncertain = self._least_certain(outcomes, int(self._allowance["uncertain"]), random)

        records = []
        for sample, rows in (("random", random.tolist()), ("uncertain", uncertain)):
            self._allowance[sample] -= len(rows)
            self.picked[sample] = len(rows)
            for row in rows:
                key, text = outcomes.ids[row] or b"", outcomes.texts[row] or b""
                request = Request(
                    key.decode(errors="replace"), text.decode(errors="replace"), sample
                )
                records.append((key, msgspec.json.encode(request)))
        return records

    def _least_certain(self, outcomes: Outcomes, wanted: int, taken: Ints) -> list[int]:
        if not wanted:
            return []
        ranked = np.sort(outcomes.scores.probabilities, axis=1)
        margins = ranked[:, -1] - ranked[:, -2]
        margins[taken] = 1
        unsure = np.flatnonzero((margins < UNCERTAIN_MARGIN) & (outcomes.scores.words > 0))
        _, first_of_its_score = np.unique(margins[unsure], return_index=True)
        rows: list[int] = []
        for row in unsure[first_of_its_score[: wanted * LOOKS_PER_PICK]].tolist():
            text = hash(outcomes.texts[row])
            if len(rows) < wanted and text not in self._asked:
                self._asked.append(text)
                rows.append(row)
        return rows
