"""What labels add to a base model's logits: a new mix of what it knows, and weights for words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from stream_sentiment.columns import Floats, Ints, Mask
from stream_sentiment.training.calibration import softmax
from stream_sentiment.training.descent import Stopping, fit_linear

WORD_COST = 3.0
CORRECTION_WEIGHT = 1.0
MIX_PENALTY = 10.0
INTERCEPT_PENALTY = 1.0
SELECTION_PENALTY = 0.1
# A handful of coefficients gains nothing from more rows than this.
DENSE_ROWS = 20_000
STOPPING = Stopping(tolerance=0.02, passes=20)


class Adjustment(NamedTuple):
    mix: Floats  # [summaries, 3]
    words: Floats  # [columns, 3]
    bias: Floats  # [3]


@dataclass(frozen=True, slots=True)
class Evidence:
    """One row for each labelled post."""

    logits: Floats  # the base model's; -inf for a class that it does not have
    summaries: Floats  # a few standardised sums over the base model's weights
    words: csr_array
    labels: Ints
    corrections: Mask

    def adjusted(self, adjustment: Adjustment, rows: Ints) -> Floats:
        mix, words, bias = adjustment
        added = self.summaries[rows] @ mix + self.words[rows] @ words + bias
        logits: Floats = self.logits[rows] + added
        return logits

    def fit(self, included: Mask) -> Adjustment:
        """The mix comes first, as it needs few labels; words then explain what it leaves."""
        sampled = included & ~self.corrections
        design = np.column_stack([self.summaries, np.ones(len(included))])
        penalties = np.append(np.full(self.summaries.shape[1], MIX_PENALTY), INTERCEPT_PENALTY)
        mix = _fit_dense(design[sampled], self.labels[sampled], self.logits[sampled], penalties)
        offsets = self.logits + design @ mix
        targets = np.eye(3)[self.labels]

        def with_words(weights: Floats) -> Adjustment:
            costs = WORD_COST * weights
            words, bias = fit_linear(self.words, targets, costs, offsets, stopping=STOPPING)
            return Adjustment(mix[:-1], words, bias + mix[-1])

        adjustment = with_words(sampled * 1.0)
        rows = np.flatnonzero(included & self.corrections)
        if len(rows):
            offsets[rows] += self._selection(rows, self.adjusted(adjustment, rows))
            adjustment = with_words(included * np.where(sampled, 1, CORRECTION_WEIGHT))
        return adjustment

    def _selection(self, rows: Ints, current: Floats) -> Floats:
        """Offsets that account for a post being here because a model got it wrong.

        Taken as a sample, corrections teach that the model is always wrong. These offsets soak
        that up, with any leaning toward one class, and are left out of the finished model. The
        model that was corrected is either the base or one much like `current`.
        """
        said = [np.eye(3)[logits.argmax(axis=1)] for logits in (self.logits[rows], current)]
        design = np.column_stack(said)
        penalties = np.full(design.shape[1], SELECTION_PENALTY)
        return design @ _fit_dense(design, self.labels[rows], current, penalties)


def _fit_dense(design: Floats, labels: Ints, offsets: Floats, penalties: Floats) -> Floats:
    """Softmax regression on a few columns, each with an L2 penalty of its own."""
    rows = np.random.default_rng(0).permutation(len(labels))[:DENSE_ROWS]
    design, targets, offsets = design[rows], np.eye(3)[labels[rows]], offsets[rows]

    def loss(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(-1, 3)
        probabilities = softmax(offsets + design @ coefficients)
        pull = penalties[:, None] * coefficients
        surprise = -np.log((probabilities * targets).sum(axis=1) + 1e-300).sum()
        slope = design.T @ (probabilities - targets) + pull
        return surprise + (pull * coefficients).sum() / 2, slope.ravel()

    found = minimize(loss, np.zeros(design.shape[1] * 3), jac=True, method="L-BFGS-B")
    return np.asarray(found.x).reshape(-1, 3)
