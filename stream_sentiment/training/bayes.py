"""Multinomial naive Bayes, and the feature scaling that the other algorithms borrow from it."""

import numpy as np
from scipy.sparse import csr_array

from stream_sentiment.columns import Floats
from stream_sentiment.training.descent import Linear
from stream_sentiment.training.problem import Problem

SMOOTHING = 1.0
_LEAST_SCALE = 0.5


def log_likelihoods(counts: Floats, smoothing: float) -> Floats:
    """log P(feature | class), from counts of [features, classes]. A feature not seen gets 0."""
    seen = counts.any(axis=1, keepdims=True)
    totals = counts.sum(axis=0) + smoothing * max(int(seen.sum()), 1)
    likelihoods: Floats = np.log((counts + smoothing) / totals) * seen
    return likelihoods


def fit_bayes(problem: Problem) -> Linear:
    weighted = problem.targets * problem.row_weights[:, None]
    posts = weighted.sum(axis=0)
    priors = np.log(posts / posts.sum(), where=posts > 0, out=np.zeros(3))
    return Linear(log_likelihoods(problem.matrix.T @ weighted, SMOOTHING), priors)


def scaled_by_evidence(matrix: csr_array, targets: Floats) -> tuple[csr_array, Floats]:
    """The matrix with each column times its scale, and those scales as [features, 1].

    A scale grows with how unevenly the feature is spread over the classes (Wang and Manning's
    log-count ratio), so the penalty holds telling features back less.
    """
    present = csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), shape=matrix.shape)
    counts = present.T @ targets[:, targets.any(axis=0)]
    by_class = np.ascontiguousarray(log_likelihoods(counts, SMOOTHING).T)
    scales = _LEAST_SCALE + np.ptp(by_class, axis=0)
    present.data = (matrix.data * scales[matrix.indices]).astype(np.float32)
    return present, scales[:, None]
