"""What each algorithm on the fast features is given to fit."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from stream_sentiment.columns import Floats, Ints, Mask


@dataclass(frozen=True, slots=True)
class Problem:
    matrix: csr_array
    labels: Ints
    included: Mask  # the other rows are held out
    balanced: bool  # whether each class counts the same, however many posts it has

    @property
    def targets(self) -> Floats:
        """[n, 3]: 1 for a row's class; all 0 for a row that is held out."""
        return np.eye(3)[self.labels] * self.included[:, None]

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.labels[self.included], minlength=3)

    @property
    def row_weights(self) -> Floats:
        """Their mean over the included rows is 1."""
        if not self.balanced:
            return self.included.astype(np.float64)
        counts = self.class_counts
        each = counts.sum() / np.count_nonzero(counts) / np.maximum(counts, 1)
        weights: Floats = each[self.labels] * self.included
        return weights

    @property
    def offsets(self) -> Floats:
        """[n, 3]: rules out a class that has no post."""
        return np.tile(np.where(self.class_counts > 0, 0.0, -np.inf), (len(self.labels), 1))
