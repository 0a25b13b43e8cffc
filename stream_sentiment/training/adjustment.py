"""What labels add to a base model's logits: a new mix of what it knows, and weights for words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from stream_sentiment.columns import Floats, Ints, Mask
from stream_sentiment.training.calibration import softmax
from stream_sentiment.training.descent import Stopping, fit_linear

# Chosen with `benchmarks.adaptation --validate`, and on validation sets of other kinds of post.
WORD_COST = 1.0
CORRECTION_WEIGHT = 6.0
MIX_PENALTY = 30.0
SMOOTHING = 2.0
BAYES_FOLDS = 5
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
    prints: Ints  # the same for all copies of a post

    def adjusted(self, adjustment: Adjustment, rows: Ints) -> Floats:
        mix, words, bias = adjustment
        added = self.summaries[rows] @ mix + self.words[rows] @ words + bias
        logits: Floats = self.logits[rows] + added
        return logits

    def fit(self, included: Mask) -> Adjustment:
        """The mix comes first, as it needs few labels; words then explain what it leaves."""
        sampled = included & ~self.corrections
        ratios, votes = self._naive_bayes(sampled)
        mean, spread = votes.mean(axis=0), np.sqrt(votes.var(axis=0) + 0.1)
        design = np.column_stack([(votes - mean) / spread, self.summaries, np.ones(len(included))])
        penalties = np.append(np.full(design.shape[1] - 1, MIX_PENALTY), INTERCEPT_PENALTY)
        mix = _fit_dense(design[sampled], self.labels[sampled], self.logits[sampled], penalties)
        offsets = self.logits + design @ mix
        targets, trust = np.eye(3)[self.labels], mix[:3] / spread[:, None]

        def with_words(weights: Floats) -> Adjustment:
            costs = WORD_COST * weights
            words, bias = fit_linear(self.words, targets, costs, offsets, stopping=STOPPING)
            return Adjustment(mix[3:-1], words + ratios @ trust, bias + mix[-1] - mean @ trust)

        adjustment = with_words(sampled.astype(np.float64))
        rows = np.flatnonzero(included & self.corrections)
        if len(rows):
            offsets[rows] += self._selection(rows, self.adjusted(adjustment, rows))
            adjustment = with_words(np.where(sampled, 1.0, included * CORRECTION_WEIGHT))
        return adjustment

    def _naive_bayes(self, included: Mask) -> tuple[Floats, Floats]:
        """Each column's log-count ratios, and each row's sum of those that others' labels give.

        Counting learns from a word's first sightings, where regression has hardly begun. Since no
        row's sum rests on its own label, the mix can tell how far to trust the counts.
        """
        words, rows = self.words, np.flatnonzero(included)
        folds = np.where(included, (self.prints >> 16) % BAYES_FOLDS, BAYES_FOLDS)
        cells = (3 * folds + self.labels)[rows].astype(np.int32), rows.astype(np.int32)
        members = csr_array((np.ones(len(rows), np.float32), cells), (3 * BAYES_FOLDS, len(folds)))
        present = csr_array((np.ones_like(words.data), words.indices, words.indptr), words.shape)
        counts = (members @ present).toarray().reshape(BAYES_FOLDS, 3, -1)
        total, votes = counts.sum(axis=0), np.empty((len(folds), 3))
        for fold, own in enumerate([*counts, 0]):
            others = total - own
            sizes = others.sum(axis=1, keepdims=True) + 1
            ratios = np.log1p(others / (SMOOTHING * sizes / sizes.sum()))
            ratios = (ratios - ratios.mean(axis=0)).T
            rows = np.flatnonzero(folds == fold)
            votes[rows] = words[rows] @ ratios
        return ratios, votes

    def _selection(self, rows: Ints, current: Floats) -> Floats:
        """Offsets that account for a post being here because a model got it wrong.

        Taken as a sample, corrections teach that the model is always wrong. These offsets soak
        that up, with any leaning toward one class, and are left out of the finished model. The
        model that was corrected is either the base or one much like `current`.
        """
        said = [np.eye(3)[logits.argmax(axis=1)] for logits in (self.logits[rows], current)]
        design = np.column_stack(said)
        penalties = np.full(design.shape[1], SELECTION_PENALTY)
        offsets: Floats = design @ _fit_dense(design, self.labels[rows], current, penalties)
        return offsets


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
